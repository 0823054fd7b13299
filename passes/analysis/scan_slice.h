#pragma once

#include "passes/support/build.h"

namespace paracc::passes {

// The part of a loop's body that works out what one iteration adds to the running values, with
// no other effect. There is none if it needs the running values, or anything that the rest changes.
bool has_scan_slice(const Stmt& body, const std::vector<Reduction>& scans);
Stmt scan_slice(const Stmt& body, const std::vector<Reduction>& scans);

}  // namespace paracc::passes
