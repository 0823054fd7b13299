# In the environment that has PyTorch, which the pages use.
add_test(NAME docs
  COMMAND ${PROJECT_SOURCE_DIR}/tests/python/in_environment ${PROJECT_BINARY_DIR}/python
          -B -m pytest -q -rs
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(docs PROPERTIES SKIP_RETURN_CODE 77 COST 100
  ENVIRONMENT "PARACC=${PROJECT_BINARY_DIR}/bin/paracc;PARACC_CACHE_DIR=${PROJECT_BINARY_DIR}/test-cache")
