# Each test is one process, since PyTorch is slow to import.
function(paracc_package_test name)
  add_test(NAME python/${name}
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/in_environment ${PROJECT_BINARY_DIR}/python
            -m pytest -q -rs ${ARGN}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(python/${name} PROPERTIES SKIP_RETURN_CODE 77 COST 150
    ENVIRONMENT "PARACC=${PROJECT_BINARY_DIR}/bin/paracc;PARACC_CACHE_DIR=${PROJECT_BINARY_DIR}/test-cache")
endfunction()

paracc_package_test(numpy test_loading.py test_numpy.py)
paracc_package_test(torch test_torch.py test_operators.py test_benchmark.py)
paracc_package_test(safetensors test_safetensors.py)
set_property(TEST python/safetensors APPEND PROPERTY ENVIRONMENT
  "RECODE=${PROJECT_BINARY_DIR}/tests/storage/recode")
paracc_package_test(wheel test_wheel.py)
# With the same flags, ccache has every object of the build that pip makes.
set_property(TEST python/wheel APPEND PROPERTY ENVIRONMENT "BUILD=${PROJECT_BINARY_DIR}"
  "CMAKE_FLAGS=-DCMAKE_BUILD_TYPE=${CMAKE_BUILD_TYPE} -DPARACC_WERROR=${PARACC_WERROR}")
