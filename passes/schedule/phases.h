#pragma once

#include "passes/analysis/facts.h"

namespace paracc::passes {

// Whether an iteration of the band can be shared by several blocks that meet only between
// launches: its body is a row of parallel loops, stores, and scalar code that can be repeated.
bool runs_in_phases(const std::vector<Stmt>& band);

// The band as one nest for each phase, in which a block takes one of `parts` parts of each loop.
// With `iterations` above 1, it does so for that many adjacent iterations of the band.
Stmt in_phases(const std::vector<Stmt>& band, const Expr& parts, int threads, int64_t iterations);

}  // namespace paracc::passes
