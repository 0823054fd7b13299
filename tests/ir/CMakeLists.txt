file(GLOB sources CONFIGURE_DEPENDS *.cpp)
paracc_unit_tests(ir SOURCES ${sources} USES paracc_ir)
