if(NOT PARACC_CLANG)
  return()
endif()
paracc_pytest_modules(c)
