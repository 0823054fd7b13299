# The one LLVM that the reader of C, the simulator's plugin and the simulator's compiler come from.

find_program(PARACC_LLVM_CONFIG NAMES llvm-config-19 llvm-config REQUIRED)
foreach(item version includedir libdir bindir)
  execute_process(COMMAND ${PARACC_LLVM_CONFIG} --${item} OUTPUT_VARIABLE llvm_${item}
    OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
endforeach()
if(NOT llvm_version MATCHES "^19\\.")
  message(FATAL_ERROR "paracc needs Clang and LLVM 19, not ${llvm_version}")
endif()
