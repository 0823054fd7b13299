// What decides whether a region reaches a statement.
#pragma once

#include "passes/support/build.h"

namespace paracc::passes {

// The matrices, the variables other than counters, and each scalar that those decide, by its value
// or by whether it is assigned. To learn them, the host would have to do the region's work.
SymbolSet data_of(const Stmt& code);

// For finding accesses, not for running. Where something other than data decides that a jump skips
// a statement, or that a loop never starts, the statement is put under an `if` that says so.
Stmt with_implied_guards(const Stmt& code);

}  // namespace paracc::passes
