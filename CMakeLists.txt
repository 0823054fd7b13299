cmake_minimum_required(VERSION 3.22)
project(paracc VERSION 0.1.0 LANGUAGES C CXX)

option(PARACC_WERROR "Treat compiler warnings as errors" OFF)
option(PARACC_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})

include(cmake/Targets.cmake)

add_subdirectory(ir)
add_subdirectory(grammar)
add_subdirectory(opi)
add_subdirectory(frontend)
add_subdirectory(passes)
add_subdirectory(codegen)
add_subdirectory(runtime)
add_subdirectory(driver)

if(PARACC_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
