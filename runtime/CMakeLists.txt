# What generated code links to. It needs neither a CUDA toolkit nor the compiler.

find_file(PARAC_DLPACK_HEADER dlpack/dlpack.h REQUIRED)

# bin/, include/ and lib/ of the build folder work together wherever they are moved.
set(PARAC_STAGED_INCLUDE_DIR ${PROJECT_BINARY_DIR}/include CACHE INTERNAL "The public headers")
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

set(staged)
macro(stage_header from to)
  add_custom_command(OUTPUT ${PARAC_STAGED_INCLUDE_DIR}/${to}
    COMMAND ${CMAKE_COMMAND} -E copy ${from} ${PARAC_STAGED_INCLUDE_DIR}/${to}
    DEPENDS ${from} COMMENT "" VERBATIM)
  list(APPEND staged ${PARAC_STAGED_INCLUDE_DIR}/${to})
endmacro()
macro(stage_folder from to)
  file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE ${from} ${from}/*.h ${from}/*.cuh
    ${from}/*.parac)
  foreach(header ${headers})
    stage_header(${from}/${header} ${to}/${header})
  endforeach()
endmacro()
stage_header(${PARAC_DLPACK_HEADER} dlpack/dlpack.h)
stage_folder(${CMAKE_CURRENT_SOURCE_DIR}/include/parac parac)
stage_folder(${CMAKE_CURRENT_SOURCE_DIR}/sim/include parac/sim)
add_custom_target(parac_headers ALL DEPENDS ${staged})

file(GLOB sources CONFIGURE_DEPENDS core/*.cpp data/*.cpp)
add_library(parac STATIC ${sources})
set_target_properties(parac PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_include_directories(parac PUBLIC include ${PARAC_STAGED_INCLUDE_DIR}
  PRIVATE ${PROJECT_SOURCE_DIR})
find_package(Boost REQUIRED CONFIG)
target_link_libraries(parac PRIVATE paracc_warnings Boost::headers)
add_dependencies(parac parac_headers)

add_subdirectory(sim)
add_subdirectory(storage)
