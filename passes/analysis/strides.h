#pragma once

#include "passes/analysis/facts.h"

namespace paracc::passes {

// The index, and the scalars of `code` whose values depend on it.
SymbolSet derived_from(const Symbol& index, const Stmt& code);

// A measure of the memory traffic of `code` if neighbouring lanes take neighbouring values of
// `index`. It is lowest for the index that runs along the contiguous dimension.
// `scope` holds the code, and all that is computed from the index.
double lane_cost(const Facts& facts, const Stmt& code, const Symbol& index, const Stmt& scope);

}  // namespace paracc::passes
