# Work that grows with the square of the length would give a ratio near 100.
paracc_python_test(scaling ${CMAKE_CURRENT_SOURCE_DIR}/scaling.py
  --paracc ${PROJECT_BINARY_DIR}/bin/paracc --nests 30 --most 12
  stencils reductions "C regions")
