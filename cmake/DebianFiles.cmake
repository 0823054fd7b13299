# Run by cpack on the files that it has gathered. dpkg would refuse a second /usr/include/dlpack.
if(CPACK_GENERATOR STREQUAL DEB)
  file(REMOVE_RECURSE ${CPACK_TEMPORARY_DIRECTORY}/usr/include/dlpack)
endif()
