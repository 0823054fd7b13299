find_package(PkgConfig REQUIRED)
pkg_check_modules(isl REQUIRED IMPORTED_TARGET isl>=0.25)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
paracc_library(passes SOURCES ${sources} USES paracc_ir paracc_opi)
target_link_libraries(paracc_passes PRIVATE PkgConfig::isl)
