# The component `wheel`: what the Python package needs, on a machine with only a C++ compiler.

set(part COMPONENT wheel EXCLUDE_FROM_ALL)
# Unlike the newer kind of path, this one also serves the libraries' own needs.
set_property(TARGET paracc APPEND PROPERTY INSTALL_RPATH "$ORIGIN/../lib/paracc")
target_link_options(paracc PRIVATE LINKER:--disable-new-dtags)

install(TARGETS paracc RUNTIME DESTINATION bin ${part})
install(TARGETS parac parac_sim parac_storage ARCHIVE DESTINATION lib ${part})
install(TARGETS parac_sim_plugin LIBRARY DESTINATION lib/paracc ${part})
install(DIRECTORY ${PROJECT_BINARY_DIR}/include/ DESTINATION include ${part})
install(FILES ${PROJECT_BINARY_DIR}/lib/paracc/paracc.mk DESTINATION lib/paracc ${part})
# A wheel holds no links, so each library is a file with the name that the loader asks for.
install(CODE [[
  file(GET_RUNTIME_DEPENDENCIES EXECUTABLES "$<TARGET_FILE:paracc>" RESOLVED_DEPENDENCIES_VAR found
    PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|m|dl|rt|pthread|gcc_s|stdc\\+\\+)\\.so")
  file(MAKE_DIRECTORY "${CMAKE_INSTALL_PREFIX}/lib/paracc")
  foreach(library ${found})
    get_filename_component(name "${library}" NAME)
    file(COPY_FILE "${library}" "${CMAKE_INSTALL_PREFIX}/lib/paracc/${name}")
  endforeach()
]] ${part})
