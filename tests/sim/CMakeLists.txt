paracc_unit_tests(sim
  SOURCES faults_test.cpp host_test.cpp capture_test.cpp counts_test.cpp behaviour_test.cpp
          resources_test.cpp
  USES parac_sim)
target_include_directories(sim_tests PRIVATE ${PROJECT_SOURCE_DIR})
parac_sim_sources(sim_tests planted.cu counted.cu working.cu greedy.cu greedy_elsewhere.cu)

# Prints how fast the simulator is; docs/simulator.md has the figures.
add_executable(sim_speed EXCLUDE_FROM_ALL)
parac_sim_sources(sim_speed speed.cu)

add_executable(sim_process)
parac_sim_sources(sim_process process.cu)
add_test(NAME sim.process COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/process.sh $<TARGET_FILE:sim_process>)

add_test(NAME sim.real_cuda
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/real_cuda.sh ${PROJECT_SOURCE_DIR})
set_tests_properties(sim.real_cuda PROPERTIES SKIP_RETURN_CODE 77)
