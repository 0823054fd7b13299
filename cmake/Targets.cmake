# Settings that every target of the project shares.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
# A library outside the system's folders, such as Clang's, is still found after installation.
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
# -O3 takes longer to build, and makes paracc no faster.
string(REPLACE -O3 -O2 CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")
if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
elseif(NOT CMAKE_BUILD_TYPE)
  # The build type is the outer project's to choose.
  string(APPEND CMAKE_CXX_FLAGS " ${CMAKE_CXX_FLAGS_RELEASE}")
endif()

# The environment of environment.yml comes before the system, whose libraries would not match it.
if(EXISTS "$ENV{CONDA_PREFIX}/lib/libantlr4-runtime.a")
  list(PREPEND CMAKE_PREFIX_PATH "$ENV{CONDA_PREFIX}")
endif()

find_program(PARACC_CCACHE ccache)
if(PARACC_CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  # With relative paths, a second checkout finds the objects of the first.
  # The other settings spare a run of the preprocessor, and allow for a precompiled header.
  set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} CCACHE_DEPEND=1
    CCACHE_SLOPPINESS=pch_defines,time_macros CCACHE_PCH_EXTSUM=1 ${PARACC_CCACHE})
endif()

find_package(fmt REQUIRED)

# Designated initialisers that leave members at their defaults are this project's style.
add_library(paracc_warnings INTERFACE)
target_compile_options(paracc_warnings INTERFACE
  -Wall -Wextra -Wno-missing-field-initializers $<$<BOOL:${PARACC_WERROR}>:-Werror>)

# GCC 12 sees overlapping copies in std::string's operator+ that are not there (its bug 105329).
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  target_compile_options(paracc_warnings INTERFACE -Wno-restrict)
endif()

include(${CMAKE_CURRENT_LIST_DIR}/CommonHeaders.cmake)

# paracc_library(FOLDER SOURCES ... USES ...): the one target of a compiler folder.
function(paracc_library folder)
  cmake_parse_arguments(arg "" "" "SOURCES;USES" ${ARGN})
  add_library(paracc_${folder} STATIC ${arg_SOURCES})
  target_include_directories(paracc_${folder} PUBLIC ${PROJECT_SOURCE_DIR})
  target_link_libraries(paracc_${folder} PUBLIC ${arg_USES} PRIVATE paracc_warnings)
  if(TARGET paracc_common_headers)
    target_precompile_headers(paracc_${folder} REUSE_FROM paracc_common_headers)
    add_dependencies(paracc_${folder} paracc_common_checksum)
  endif()
endfunction()
