paracc_unit_tests(frontend SOURCES reading.cpp directives.cpp files.cpp limits.cpp
  USES paracc_frontend)
paracc_python_test(diagnostics_registry ${CMAKE_CURRENT_SOURCE_DIR}/registry.py)
