find_package(Catch2 REQUIRED)
include(${PROJECT_SOURCE_DIR}/cmake/Python.cmake)

add_library(paracc_test_main STATIC main.cpp)
target_link_libraries(paracc_test_main PUBLIC Catch2::Catch2)
if(Catch2_VERSION VERSION_GREATER_EQUAL 3)
  target_include_directories(paracc_test_main SYSTEM PUBLIC catch2_v3)
  target_link_libraries(paracc_test_main PUBLIC Catch2::Catch2WithMain)
endif()

# paracc_unit_tests(NAME SOURCES ... USES ...): one Catch2 program that links only what it names.
function(paracc_unit_tests name)
  cmake_parse_arguments(arg "" "" "SOURCES;USES" ${ARGN})
  add_executable(${name}_tests ${arg_SOURCES})
  target_link_libraries(${name}_tests PRIVATE paracc_test_main paracc_warnings ${arg_USES})
  # Catch2's own code is slow to optimise, and the tests spend their time elsewhere.
  target_compile_options(${name}_tests PRIVATE -O0)
  add_test(NAME ${name} COMMAND ${name}_tests)
endfunction()
target_compile_options(paracc_test_main PRIVATE -O0)

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite ${suites})
  get_filename_component(folder ${suite} DIRECTORY)
  add_subdirectory(${folder})
endforeach()
