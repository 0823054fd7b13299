# The one LLVM that the reader of C, the simulator's plugin and the simulator's compiler come from.

# That of a prefix such as conda's comes first, even if only the system's has the version in its name.
set(names llvm-config-19 llvm-config)
find_program(PARACC_LLVM_CONFIG NAMES ${names} NO_SYSTEM_ENVIRONMENT_PATH NO_CMAKE_SYSTEM_PATH)
find_program(PARACC_LLVM_CONFIG NAMES ${names} REQUIRED)
foreach(item version includedir libdir bindir)
  execute_process(COMMAND ${PARACC_LLVM_CONFIG} --${item} OUTPUT_VARIABLE llvm_${item}
    OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
endforeach()
if(NOT llvm_version MATCHES "^19\\.")
  message(FATAL_ERROR "paracc needs Clang and LLVM 19, not ${llvm_version}")
endif()
