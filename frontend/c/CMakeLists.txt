# The reader of C and C++. It is the only part that links to Clang, and paracc loads it on demand.

find_library(PARACC_CLANG_LIBRARY NAMES clang-cpp libclang-cpp.so.19.1 REQUIRED
  PATHS ${llvm_libdir} NO_DEFAULT_PATH)
find_library(PARACC_LLVM_LIBRARY NAMES LLVM-19 LLVM REQUIRED PATHS ${llvm_libdir} NO_DEFAULT_PATH)
list(GET CMAKE_C_IMPLICIT_INCLUDE_DIRECTORIES 0 compiler_includes)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(paracc_clang_reader MODULE ${sources})
# Clang's headers take ten times as long to compile as any of these files, so they are read once.
set_target_properties(paracc_clang_reader PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0
  UNITY_BUILD_CODE_BEFORE_INCLUDE "// NOLINTNEXTLINE(bugprone-suspicious-include)"
  PREFIX "" OUTPUT_NAME clang_reader LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/paracc
  INSTALL_RPATH_USE_LINK_PATH ON)
target_compile_options(paracc_clang_reader PRIVATE -O0)
target_compile_definitions(paracc_clang_reader PRIVATE
  PARACC_CLANG_PROGRAM="${llvm_bindir}/clang"
  PARACC_CLANG_RESOURCES="${llvm_libdir}/clang/19"
  # For headers that only the user's compiler has, such as omp.h.
  PARACC_C_INCLUDES="${compiler_includes}")
target_include_directories(paracc_clang_reader PRIVATE ${PROJECT_SOURCE_DIR})
target_include_directories(paracc_clang_reader SYSTEM PRIVATE ${llvm_includedir})
# The IR and the directives are those of paracc itself, which exports them.
target_link_libraries(paracc_clang_reader PRIVATE paracc_warnings fmt::fmt
  ${PARACC_CLANG_LIBRARY} ${PARACC_LLVM_LIBRARY})
