// The clauses of `#pragma opi data` and `update`.
#pragma once

#include "frontend/c/unit.h"

namespace paracc::frontend::c {

// Reports what is wrong with them.
std::vector<ir::Section> read_sections(const Pragma& pragma, const clang::FunctionDecl* function,
                                       Unit& unit);

}  // namespace paracc::frontend::c
