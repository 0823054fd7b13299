// Warnings that need the whole of a kernel or a function.
#pragma once

#include "frontend/context.h"

namespace paracc::frontend {

// Of sums kept in a storage type, and of sizes that look like typos.
void warn_of_pitfalls(Context& context);

}  // namespace paracc::frontend
