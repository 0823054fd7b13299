file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
paracc_library(ir SOURCES ${sources} USES fmt::fmt)
