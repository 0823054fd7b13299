paracc_unit_tests(codegen SOURCES writer_test.cpp USES paracc_codegen)

foreach(check warnings macros)
  add_test(NAME codegen.nvcc_${check}
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/nvcc_${check}.sh ${PROJECT_BINARY_DIR})
  set_tests_properties(codegen.nvcc_${check} PROPERTIES SKIP_RETURN_CODE 77)
endforeach()

paracc_python_test(codegen.quality -m pytest -q -rs ${CMAKE_CURRENT_SOURCE_DIR}/test_quality.py)
