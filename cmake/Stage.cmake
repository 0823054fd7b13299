# Completes bin/, include/ and lib/ of the build folder, which then work as an installed tree does.

set(PARACC_CLANG_READER)
if(TARGET paracc_clang_reader)
  set(PARACC_CLANG_READER paracc_clang_reader)
endif()
add_custom_target(paracc_product)
add_dependencies(paracc_product paracc parac_headers ${PARACC_CLANG_READER})

set(tree ${PROJECT_BINARY_DIR})
file(MAKE_DIRECTORY ${tree}/bin ${tree}/lib/paracc/include)
foreach(name cc c++)
  file(CREATE_LINK paracc ${tree}/bin/paracc-${name} SYMBOLIC)
endforeach()
# include/ may be shared with other software, which `paracc cc` must not put on the include path.
foreach(name parac dlpack)
  file(CREATE_LINK ../../../include/${name} ${tree}/lib/paracc/include/${name} SYMBOLIC)
endforeach()

# As in driver/cc/linking.cpp, the user's own symbols bind as they would without the simulator.
set(sim_libraries ${PARAC_SIM_LINK_FLAGS})
list(REMOVE_ITEM sim_libraries -Wl,-Bsymbolic)
list(JOIN sim_libraries " " sim_flags)

set(templates ${CMAKE_CURRENT_LIST_DIR}/package)
configure_file(${templates}/paracc.mk ${tree}/lib/paracc/paracc.mk COPYONLY)
foreach(name parac parac-sim parac-cpu parac-gpu)
  configure_file(${templates}/${name}.pc.in ${tree}/lib/pkgconfig/${name}.pc @ONLY)
endforeach()
set(package ${tree}/lib/cmake/ParaC)
configure_file(${templates}/ParaCConfig.cmake.in ${package}/ParaCConfig.cmake @ONLY)
configure_file(${templates}/ParaCLibrary.cmake ${package}/ParaCLibrary.cmake COPYONLY)
include(CMakePackageConfigHelpers)
write_basic_package_version_file(${package}/ParaCConfigVersion.cmake
  COMPATIBILITY SameMinorVersion)
