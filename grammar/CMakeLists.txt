find_program(PARACC_ANTLR antlr4 REQUIRED)
find_path(PARACC_ANTLR_INCLUDE antlr4-runtime.h PATH_SUFFIXES antlr4-runtime REQUIRED)
# The static library lets paracc be copied to a machine that has no ANTLR.
find_library(PARACC_ANTLR_RUNTIME NAMES libantlr4-runtime.a antlr4-runtime NAMES_PER_DIR REQUIRED)
find_package(Threads REQUIRED)

# ANTLR 4.10 changed the form of a parser's tables, and added this header to read them.
execute_process(COMMAND ${PARACC_ANTLR} OUTPUT_VARIABLE banner ERROR_VARIABLE banner)
if(NOT banner MATCHES "Version ([0-9]+\\.[0-9.]+)")
  message(FATAL_ERROR "${PARACC_ANTLR} does not run; it needs Java. It printed:\n${banner}")
endif()
set(generator_version ${CMAKE_MATCH_1})
set(generator_side "before 4.10")
if(generator_version VERSION_GREATER_EQUAL 4.10)
  set(generator_side "4.10 or later")
endif()
set(runtime_side "before 4.10")
if(EXISTS ${PARACC_ANTLR_INCLUDE}/atn/SerializedATNView.h)
  set(runtime_side "4.10 or later")
endif()
set(generator ${PARACC_ANTLR})
if(generator_version VERSION_LESS 4.10 AND NOT generator_side STREQUAL runtime_side)
  # Ubuntu 24.04 packages runtime 4.10 with an older generator, so ANTLR's own is fetched.
  find_package(Java REQUIRED COMPONENTS Runtime)
  set(jar ${CMAKE_CURRENT_BINARY_DIR}/antlr-4.10.1-complete.jar)
  message(NOTICE "Using the ANTLR 4.10.1 generator from antlr.org, to match the installed runtime.")
  file(DOWNLOAD https://www.antlr.org/download/antlr-4.10.1-complete.jar ${jar} TLS_VERIFY ON
    EXPECTED_HASH SHA256=41949d41f20d31d5b8277187735dd755108df52b38db6c865108d3382040f918)
  set(generator ${Java_JAVA_EXECUTABLE} -jar ${jar})
elseif(NOT generator_side STREQUAL runtime_side)
  message(FATAL_ERROR
    "The ANTLR generator ${PARACC_ANTLR} is version ${generator_version}, but the C++ runtime in "
    "${PARACC_ANTLR_INCLUDE} is ${runtime_side}. Both must be on the same side of 4.10. Name "
    "another generator with -DPARACC_ANTLR=PATH, or build in the environment of environment.yml.")
endif()

set(grammars Tokens.g4 ParaC.g4 Opi.g4)
set(generated_root ${CMAKE_CURRENT_BINARY_DIR}/generated)
set(generated ${generated_root}/grammar)
set(generated_sources ${generated}/Tokens.cpp ${generated}/ParaC.cpp ${generated}/Opi.cpp)
add_custom_command(
  OUTPUT ${generated_sources} ${generated}/Tokens.h ${generated}/ParaC.h ${generated}/Opi.h
  COMMAND ${generator} -Dlanguage=Cpp -Werror -no-listener -no-visitor -package paracc::grammar
          -o ${generated} -lib ${generated} ${grammars}
  DEPENDS ${grammars}
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  COMMENT "Generating the parsers"
  VERBATIM)
file(MAKE_DIRECTORY ${generated})
set_source_files_properties(${generated_sources} PROPERTIES COMPILE_OPTIONS "-w;-fno-char8_t")

paracc_library(grammar SOURCES feed.cpp tokenize.cpp ${generated_sources}
  USES ${PARACC_ANTLR_RUNTIME} Threads::Threads)
# It has other flags than the rest, and no fmt.
set_target_properties(paracc_grammar PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)
target_include_directories(paracc_grammar SYSTEM PUBLIC ${generated_root} ${PARACC_ANTLR_INCLUDE})
