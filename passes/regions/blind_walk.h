#pragma once

#include "passes/regions/region_data.h"

namespace paracc::passes {

// For the kernel's body with more statements in it. Null if that would lose a test that may keep an
// index in bounds.
Stmt blind_to_data(const Stmt& code, const Function& kernel, const RegionData& data);

}  // namespace paracc::passes
