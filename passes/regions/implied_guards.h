#pragma once

#include "passes/regions/region_data.h"

namespace paracc::passes {

// For finding accesses, not for running. Where something other than data decides that a jump skips
// a statement, or that a loop never starts, the statement is put under an `if` that says so.
Stmt with_implied_guards(const Stmt& code, const RegionData& data);

}  // namespace paracc::passes
