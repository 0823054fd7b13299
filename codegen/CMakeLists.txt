file(GLOB sources CONFIGURE_DEPENDS *.cpp)
paracc_library(codegen SOURCES ${sources} USES paracc_ir)
