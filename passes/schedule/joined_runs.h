// Shares out evenly a nest that joins runs whose lengths come from data, as in
// `for (t in T, i in begin[t]:end[t]) y[n++] = x[i];`.
#pragma once

#include "passes/support/build.h"

namespace paracc::passes {

// For a block's common code. The block lists where some runs start, and then each thread searches
// that list for the run of its iteration. Null for any other statement.
Stmt with_runs_joined(const Stmt& stmt);

}  // namespace paracc::passes
