# Precompiles common_headers.h. GCC 12 then forgets its library's pragmas, and may warn of a copy in
# char_traits.h that is sound. Reword the line that it names.

# Clang's would hold paths and times, which ccache could not share between checkouts.
if(NOT CMAKE_CXX_COMPILER_ID STREQUAL GNU OR CMAKE_CONFIGURATION_TYPES
   OR CMAKE_DISABLE_PRECOMPILE_HEADERS)
  return()
endif()

# CMake would name the file by its absolute path, so it gets the list instead.
set(list_file ${CMAKE_CURRENT_LIST_DIR}/common_headers.h)
file(STRINGS ${list_file} headers REGEX "^#include")
list(TRANSFORM headers REPLACE "#include " "")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${list_file})
file(CONFIGURE OUTPUT common_headers.cpp CONTENT "")
add_library(paracc_common_headers OBJECT ${PROJECT_BINARY_DIR}/common_headers.cpp)
target_link_libraries(paracc_common_headers PRIVATE fmt::fmt paracc_warnings)
target_precompile_headers(paracc_common_headers PRIVATE ${headers})

# Without it, ccache reads all 90 MB for each file.
set(precompiled CMakeFiles/paracc_common_headers.dir/cmake_pch.hxx.gch)
add_custom_command(OUTPUT ${PROJECT_BINARY_DIR}/${precompiled}.sum
  COMMAND ${CMAKE_COMMAND} -E sha256sum ${precompiled} > ${precompiled}.sum
  DEPENDS paracc_common_headers ${PROJECT_BINARY_DIR}/${precompiled} VERBATIM)
add_custom_target(paracc_common_checksum DEPENDS ${PROJECT_BINARY_DIR}/${precompiled}.sum)
