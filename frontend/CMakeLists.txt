file(GLOB sources CONFIGURE_DEPENDS *.cpp)
paracc_library(frontend SOURCES ${sources} USES paracc_ir paracc_opi)
target_link_libraries(paracc_frontend PRIVATE paracc_grammar)
