// Where prefetching pays. An iteration that sweeps a row several times waits for memory in its
// first sweep and leaves it idle in the others, so those ask for what comes next.
#pragma once

#include <map>

#include "passes/support/build.h"

namespace paracc::passes {

// For some sweeps, the elements to ask for at each value of the sweep's index.
using Lookahead = std::map<const StmtNode*, std::vector<Expr>>;

// Of the sweeps directly inside the loop.
Lookahead plan_lookahead(const For& loop);

}  // namespace paracc::passes
