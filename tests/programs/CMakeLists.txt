set(runner ${PROJECT_SOURCE_DIR}/tests/runner/run.py --paracc ${PROJECT_BINARY_DIR}/bin/paracc --jobs 1)

file(GLOB programs CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*.parac)
list(FILTER programs EXCLUDE REGEX ^cpu/)
foreach(program ${programs})
  string(REGEX REPLACE "\\.parac$" "" name ${program})
  paracc_python_test(programs/${name} ${runner} ${CMAKE_CURRENT_SOURCE_DIR}/${program})
  get_filename_component(topic ${program} DIRECTORY)
  list(APPEND topics ${topic})
endforeach()

list(REMOVE_DUPLICATES topics)
foreach(topic ${topics})
  paracc_python_test(nvcc/${topic} ${runner} --nvcc ${CMAKE_CURRENT_SOURCE_DIR}/${topic})
  set_tests_properties(nvcc/${topic} PROPERTIES COST 50)
endforeach()

# The other topics are about how a GPU is scheduled.
foreach(topic cpu indices language library reductions)
  paracc_python_test(cpu/${topic} ${runner} --device cpu ${CMAKE_CURRENT_SOURCE_DIR}/${topic})
  set_property(TEST cpu/${topic} APPEND PROPERTY ENVIRONMENT OMP_NUM_THREADS=3)
endforeach()

# The 64-bit versions, which calls of this size would not take.
paracc_python_test(programs/indices/as_fallback ${runner}
  ${CMAKE_CURRENT_SOURCE_DIR}/indices/arithmetic.parac)
set_property(TEST programs/indices/as_fallback APPEND PROPERTY ENVIRONMENT PARACC_INDEX_LIMIT=0)
