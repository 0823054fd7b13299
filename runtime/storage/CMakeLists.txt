# Files and checkpoints. It is an archive of its own, so only programs that use it link it.

find_package(nlohmann_json REQUIRED)
find_package(Threads REQUIRED)
find_path(PARACC_XXHASH_INCLUDE xxhash.h REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(parac_storage STATIC ${sources})
set_target_properties(parac_storage PROPERTIES POSITION_INDEPENDENT_CODE ON UNITY_BUILD ON
  UNITY_BUILD_BATCH_SIZE 0
  UNITY_BUILD_CODE_BEFORE_INCLUDE "// NOLINTNEXTLINE(bugprone-suspicious-include)")
set_source_files_properties(directives.cpp gpudirect.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_include_directories(parac_storage PRIVATE ${PROJECT_SOURCE_DIR})
target_include_directories(parac_storage SYSTEM PRIVATE ${PARACC_XXHASH_INCLUDE})
target_link_libraries(parac_storage PUBLIC parac
  PRIVATE paracc_warnings Boost::headers nlohmann_json::nlohmann_json Threads::Threads
  ${CMAKE_DL_LIBS})

# Only the header of cuFile is needed here. The library is loaded at run time.
find_program(PARAC_NVCC_FOR_CUFILE nvcc)
get_filename_component(toolkit "${PARAC_NVCC_FOR_CUFILE}/../.." ABSOLUTE)
find_path(PARAC_CUFILE_INCLUDE cufile.h DOC "The folder of cufile.h and cuda.h, from CUDA 12.2 on"
  HINTS ${PROJECT_BINARY_DIR}/cufile/nvidia/cu13 ENV CUDA_HOME ${toolkit} /usr/local/cuda
  PATH_SUFFIXES include targets/x86_64-linux/include targets/sbsa-linux/include)
set(has_streams)
if(EXISTS ${PARAC_CUFILE_INCLUDE}/cuda.h)
  file(STRINGS ${PARAC_CUFILE_INCLUDE}/cufile.h has_streams REGEX cuFileReadAsync LIMIT_COUNT 1)
endif()
if(has_streams)
  add_library(parac_cufile_header INTERFACE)
  target_include_directories(parac_cufile_header SYSTEM INTERFACE ${PARAC_CUFILE_INCLUDE})
  set_source_files_properties(gpudirect.cpp PROPERTIES COMPILE_DEFINITIONS PARAC_HAS_CUFILE
    COMPILE_OPTIONS "-idirafter;${PARAC_CUFILE_INCLUDE}")
else()
  message(STATUS "There is no cufile.h, so storage will not use GPUDirect Storage")
endif()
