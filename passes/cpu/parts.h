// A loop that reduces, cut into parts that threads can take. Their results are combined in order.
#pragma once

#include "passes/support/build.h"

namespace paracc::passes {

struct PartedLoop {
  Expr is_possible;  // and worth the copies of matrices; else the loop should stay whole
  Stmt code;
};

// None if threads cannot share the loop. `work` is its cost, and `grain` that of a worthwhile part.
std::optional<PartedLoop> in_parts(const Stmt& loop, const Expr& work, int64_t grain);

}  // namespace paracc::passes
