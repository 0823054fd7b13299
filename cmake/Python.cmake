# Sets PARACC_PYTHON to a Python that can run the tests. The first one on PATH often cannot, since
# the system's packages serve only the system's Python.
if(NOT PARACC_PYTHON)
  foreach(candidate python3 /usr/bin/python3)
    execute_process(COMMAND ${candidate} -c "import numpy, pytest, sys; print(sys.executable)"
      RESULT_VARIABLE failed OUTPUT_VARIABLE found OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
    if(NOT failed)
      set(PARACC_PYTHON ${found} CACHE FILEPATH "A Python with NumPy and pytest" FORCE)
      break()
    endif()
  endforeach()
endif()
if(NOT PARACC_PYTHON)
  message(FATAL_ERROR "The tests need a Python with NumPy and pytest. Set PARACC_PYTHON to one, "
                      "or turn PARACC_TESTS off.")
endif()

# paracc_python_test(NAME ARGUMENTS...): runs Python, which exits with 77 to skip the test.
function(paracc_python_test name)
  add_test(NAME ${name} COMMAND ${PARACC_PYTHON} -B ${ARGN})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77
    ENVIRONMENT "PARACC=${PROJECT_BINARY_DIR}/bin/paracc;PARACC_CACHE_DIR=${PROJECT_BINARY_DIR}/test-cache")
endfunction()

# paracc_pytest_modules(PREFIX): a test PREFIX/NAME for each test_NAME.py of the current folder.
function(paracc_pytest_modules prefix)
  file(GLOB modules CONFIGURE_DEPENDS test_*.py)
  foreach(module ${modules})
    get_filename_component(name ${module} NAME_WE)
    string(REPLACE "test_" "${prefix}/" name ${name})
    paracc_python_test(${name} -m pytest -q -rs ${module})
  endforeach()
endfunction()
