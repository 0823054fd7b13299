file(GLOB sources CONFIGURE_DEPENDS *.cpp)
paracc_library(frontend SOURCES ${sources} USES paracc_ir paracc_opi)
target_link_libraries(paracc_frontend PRIVATE paracc_grammar)

option(PARACC_CLANG "Read C and C++, which needs Clang's libraries" ON)
if(PARACC_CLANG)
  add_subdirectory(c)
endif()
