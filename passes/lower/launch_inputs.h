#pragma once

#include "passes/support/build.h"

namespace paracc::passes {

// Makes each Launch self-contained. It gets its own copy of each table that it reads, and of each
// of the `device_scalars`, which no statement declares; those pass between launches in memory.
Stmt supply_launches(const Stmt& host_code, const SymbolSet& device_scalars);

}  // namespace paracc::passes
