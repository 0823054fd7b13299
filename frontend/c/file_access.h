// The clauses of `#pragma opi load` and `save`.
#pragma once

#include <span>

#include "frontend/c/unit.h"

namespace paracc::frontend::c {

struct DataRegion {
  const Pragma* pragma = nullptr;
  ir::Bounds* bounds = nullptr;  // gets those that a directive inside it needs
};

// One with no list takes what the data regions around it list. Reports what is wrong.
ir::FileAccess read_file_access(const Pragma& pragma, std::span<const DataRegion> data_regions,
                                const clang::FunctionDecl* function, Unit& unit);

}  // namespace paracc::frontend::c
