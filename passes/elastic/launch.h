// Applies `team(elastic)`: the launcher's choice of a version, and the code of one thread in each.
#pragma once

#include "passes/elastic/sweeps.h"

namespace paracc::passes {

// The launches do nothing unless the `guard` holds, which only the device can evaluate.
Stmt elastic_launches(const Facts& facts, const Stmt& loop, const Expr& guard, int architecture);

}  // namespace paracc::passes
