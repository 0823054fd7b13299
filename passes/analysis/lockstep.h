#pragma once

#include "passes/support/build.h"

namespace paracc::passes {

// The indices of the loops inside `nest` that all its iterations reach equally often, by the same
// path. Only those can hold barriers when several iterations share a block.
SymbolSet reached_in_lockstep(const std::vector<Stmt>& nest);

}  // namespace paracc::passes
