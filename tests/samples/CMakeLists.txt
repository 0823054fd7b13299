paracc_python_test(samples -m pytest -q -rs ${CMAKE_CURRENT_SOURCE_DIR}/test_samples.py)
