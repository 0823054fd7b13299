set(wrapped open access pread pwrite fallocate flock fsync rename)
list(TRANSFORM wrapped PREPEND LINKER:--wrap=)

set(sources checkpoint_test.cpp crash_test.cpp transfer_test.cpp fixture.cpp)
if(TARGET parac_cufile_header)
  list(APPEND sources cufile_test.cpp)
  add_library(stand_in_cufile SHARED stand_in_cufile.cpp)
  target_link_libraries(stand_in_cufile PUBLIC parac_cufile_header PRIVATE paracc_warnings)
  set_target_properties(stand_in_cufile PROPERTIES OUTPUT_NAME cufile SOVERSION 0)
  add_library(stand_in_cuda SHARED ../driver/stand_in_driver.c)
  set_target_properties(stand_in_cuda PROPERTIES OUTPUT_NAME cuda SOVERSION 1)
  set(stand_in stand_in_cufile)
endif()

paracc_unit_tests(storage SOURCES ${sources} USES parac_storage ${stand_in} ${CMAKE_DL_LIBS})
target_include_directories(storage_tests PRIVATE ${PROJECT_SOURCE_DIR})
target_link_options(storage_tests PRIVATE ${wrapped})
set_target_properties(storage_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0
  UNITY_BUILD_CODE_BEFORE_INCLUDE "// NOLINTNEXTLINE(bugprone-suspicious-include)")
target_compile_definitions(storage_tests PRIVATE
  FORMAT_1_FILE="${CMAKE_CURRENT_SOURCE_DIR}/format_1.safetensors")
if(stand_in)
  add_dependencies(storage_tests stand_in_cuda)
endif()

foreach(program recode streams)
  add_executable(${program})
  parac_sim_sources(${program} ${program}.cu)
  target_link_libraries(${program} PRIVATE parac_storage)
endforeach()
add_test(NAME storage.streams COMMAND streams)

paracc_pytest_modules(storage)
