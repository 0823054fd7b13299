#pragma once

#include "passes/support/build.h"

namespace paracc::passes {

// The `out` matrices of which every call writes every element, so that a caller need not clear
// them.
SymbolSet wholly_written_outputs(const Function& kernel);

}  // namespace paracc::passes
