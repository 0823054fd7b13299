find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_path(PARACC_XXHASH_INCLUDE xxhash.h REQUIRED)

set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)
configure_file(build_settings.h.in ${generated}/driver/build_settings.h @ONLY)

file(GLOB sources CONFIGURE_DEPENDS *.cpp cc/*.cpp check/*.cpp profile/*.cpp tune/*.cpp)
list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
paracc_library(driver SOURCES ${sources}
  USES paracc_frontend paracc_passes paracc_codegen parac_storage parac ${CMAKE_DL_LIBS})
target_link_libraries(paracc_driver PRIVATE nlohmann_json::nlohmann_json)
target_include_directories(paracc_driver PUBLIC ${generated})
target_include_directories(paracc_driver SYSTEM PRIVATE ${PARACC_XXHASH_INCLUDE})

file(GLOB command_lines CONFIGURE_DEPENDS cli/*.cpp)
add_executable(paracc main.cpp ${command_lines})
target_link_libraries(paracc PRIVATE paracc_driver paracc_warnings CLI11::CLI11)
set_target_properties(paracc PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
# CLI11 is slow to optimise, and runs once.
target_compile_options(paracc PRIVATE -O0)
# `paracc run` builds kernels against the simulator.
add_dependencies(paracc parac_sim parac_sim_plugin)

# The reader of C calls into paracc. The runtime stays hidden, or a loaded kernel would use ours.
set_target_properties(paracc PROPERTIES ENABLE_EXPORTS ON)
target_link_options(paracc PRIVATE LINKER:--exclude-libs,libparac.a:libparac_storage.a)
if(TARGET paracc_clang_reader)
  add_dependencies(paracc paracc_clang_reader)
endif()
