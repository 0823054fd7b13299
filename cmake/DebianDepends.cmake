# Run by cpack. It adds the libraries that the binaries load to these.
if(CPACK_GENERATOR STREQUAL DEB)
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "binutils, g++, libdlpack-dev")
  foreach(file ${CPACK_PARACC_NEEDED_FILES})
    file(REAL_PATH ${file} real_file)
    execute_process(COMMAND dpkg-query --search ${real_file} OUTPUT_VARIABLE owner ERROR_QUIET)
    if(NOT owner MATCHES "^([^:]+):")
      message(FATAL_ERROR "A .deb cannot depend on ${file}, which is in no Debian package. "
                          "cpack -G TGZ makes only the tarball.")
    endif()
    string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS ", ${CMAKE_MATCH_1}")
  endforeach()
endif()
