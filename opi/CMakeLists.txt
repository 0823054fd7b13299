file(GLOB sources CONFIGURE_DEPENDS *.cpp)
paracc_library(opi SOURCES ${sources} USES paracc_ir)
target_link_libraries(paracc_opi PRIVATE paracc_grammar)
