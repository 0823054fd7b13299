// Finds the functions of the main file that directives bear on, and outlines each.
#pragma once

#include "frontend/c/unit.h"

namespace paracc::frontend::c {

void read_functions(Unit& unit, ir::HostFile& file);

}  // namespace paracc::frontend::c
