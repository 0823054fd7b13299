// The clauses of `#pragma opi load` and `save`.
#pragma once

#include <span>

#include "frontend/c/unit.h"

namespace paracc::frontend::c {

// One with no list takes what the data regions around it list. Reports what is wrong.
ir::FileAccess read_file_access(const Pragma& pragma, std::span<const Pragma* const> data_regions,
                                const clang::FunctionDecl* function, Unit& unit);

}  // namespace paracc::frontend::c
