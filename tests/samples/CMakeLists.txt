foreach(name samples batchnorm lessons benchmarks sort older_cards)
  paracc_python_test(${name} -m pytest -q -rs ${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.py)
endforeach()
# In one process, so that nvcc builds each sample once for both.
paracc_python_test(gpu_builds -m pytest -q -rs ${CMAKE_CURRENT_SOURCE_DIR}/test_machine_code.py
  ${CMAKE_CURRENT_SOURCE_DIR}/test_gpu_benchmark.py)
# The longest tests start first, so that no core is idle at the end.
set_tests_properties(benchmarks gpu_builds older_cards PROPERTIES COST 200)
