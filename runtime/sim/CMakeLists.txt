# The simulator, and the one place that says how to build a .cu file for it.

find_package(Boost REQUIRED CONFIG COMPONENTS context)
find_package(Threads REQUIRED)
find_program(PARAC_SIM_COMPILER NAMES clang++-19 ${llvm_bindir}/clang++ REQUIRED
  DOC "The Clang that builds .cu files for the simulator")

# LLVM's symbols are those of the Clang that loads it, which has no sanitizer.
add_library(parac_sim_plugin MODULE
  plugin/declare_kernels.cpp plugin/late_bounds.cpp plugin/shared_uses.cpp)
# LLVM's headers are most of the work, so they are read once.
set_target_properties(parac_sim_plugin PROPERTIES UNITY_BUILD ON
  UNITY_BUILD_CODE_BEFORE_INCLUDE "// NOLINTNEXTLINE(bugprone-suspicious-include)"
  PREFIX "" OUTPUT_NAME sim_plugin LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/paracc)
target_include_directories(parac_sim_plugin PRIVATE ${PROJECT_SOURCE_DIR})
target_include_directories(parac_sim_plugin SYSTEM PRIVATE ${llvm_includedir})
target_compile_options(parac_sim_plugin PRIVATE -O0 -fno-rtti -fno-sanitize=all)
target_link_options(parac_sim_plugin PRIVATE -fno-sanitize=all)
target_link_libraries(parac_sim_plugin PRIVATE paracc_warnings)

# To these, add the plugin, and the include folders of the stand-ins (PARAC_SIM_INCLUDE_DIR) and of
# the runtime.
set(flags
  -x c++ -std=c++20 -fPIC -fwrapv -fno-strict-aliasing -ffp-contract=off
  # Optimisation would split wide accesses and move blocks out of source order.
  -O0 -fno-omit-frame-pointer -gline-tables-only -gdwarf-4
  -ftrivial-auto-var-init=pattern
  # The sanitizers' instrumentation calls the hooks of hooks.cpp, in place of their libraries.
  -fsanitize=thread,array-bounds,integer-divide-by-zero -fno-sanitize-link-runtime
  -fsanitize-coverage=bb,no-prune,trace-pc
  -mllvm -tsan-instrument-read-before-write
  -mllvm -tsan-instrument-func-entry-exit=0
  -mllvm -tsan-instrument-atomics=0
  -mllvm -tsan-distinguish-volatile)
set(PARAC_SIM_COMPILE_FLAGS "${flags}" CACHE INTERNAL "Flags that compile a .cu file")
set(PARAC_SIM_INCLUDE_DIR ${CMAKE_CURRENT_SOURCE_DIR}/include CACHE INTERNAL "The stand-in headers")

# These follow the parac_sim archive. A shared object keeps its hooks to itself, and stays loaded
# because it handles signals.
get_target_property(boost_context Boost::context LOCATION)
get_filename_component(boost_folder ${boost_context} DIRECTORY)
set(PARAC_SIM_LINK_FLAGS
  "${boost_context};-Wl,-rpath,${boost_folder};-Wl,-Bsymbolic;-Wl,-z,nodelete;-pthread;-ldl"
  CACHE INTERNAL "Flags that link a program or shared object with the simulator")

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(parac_sim STATIC ${sources})
set_target_properties(parac_sim PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_include_directories(parac_sim PUBLIC include PRIVATE ${PROJECT_SOURCE_DIR})
# Without line tables of its own, the simulator is never named as the place of a fault.
# A hook passes on its own frame, which a tail call would free.
target_compile_options(parac_sim PRIVATE
  -O2 -g0 -fno-optimize-sibling-calls -fno-semantic-interposition)
target_link_libraries(parac_sim PRIVATE paracc_warnings Boost::context Threads::Threads
  ${CMAKE_DL_LIBS})

# parac_sim_sources(TARGET file.cu ...): builds the files for the simulator, as part of the target.
function(parac_sim_sources target)
  foreach(source ${ARGN})
    get_filename_component(path ${source} ABSOLUTE)
    get_filename_component(name ${source} NAME)
    set(object ${CMAKE_CURRENT_BINARY_DIR}/${target}_${name}.o)
    add_custom_command(OUTPUT ${object}
      COMMAND ${PARAC_SIM_COMPILER} ${PARAC_SIM_COMPILE_FLAGS} -I${PARAC_SIM_INCLUDE_DIR}
              -fplugin=$<TARGET_FILE:parac_sim_plugin>
              -fpass-plugin=$<TARGET_FILE:parac_sim_plugin>
              -I${PROJECT_SOURCE_DIR}/runtime/include -I${PROJECT_SOURCE_DIR}
              -I${CMAKE_CURRENT_BINARY_DIR}
              -MD -MF ${object}.d -c ${path} -o ${object}
      DEPENDS ${path} parac_sim_plugin DEPFILE ${object}.d VERBATIM)
    target_sources(${target} PRIVATE ${object})
  endforeach()
  set_target_properties(${target} PROPERTIES LINKER_LANGUAGE CXX)
  target_link_libraries(${target} PRIVATE parac_sim)
endfunction()
