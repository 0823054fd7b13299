// Cuts an outer loop into parts, for the passes that give each part a result of its own.
#pragma once

#include "passes/support/queries.h"

namespace paracc::passes {

// A thread should have this many iterations to repay the combining of its part's result.
constexpr int64_t iterations_a_thread = 8;

// The loops of the band that are cut as one. Vectors need the rows left as they are.
std::vector<Stmt> levels_to_cut(const Stmt& loop);

// Chunk number `part` of `loop`, when it is cut into `parts` runs of adjacent iterations whose
// length is a multiple of `granule`.
Stmt chunk_of(For loop, SourceRange range, const Symbol& part, const Expr& parts, int64_t granule);

// `wanted`, but from 1 to `most`. Its declaration, if it needs one, goes to `into`.
Expr count_parts(const Expr& wanted, int64_t most, std::vector<Stmt>& into);

struct Parts {
  Expr count;
  int64_t granule = 1;  // a part's length is a multiple of this
  Symbol index = new_index("part");
  std::vector<Stmt> before;  // in each part
  std::vector<Stmt> after;
  Parallelism parallelism;  // across parts
};

// A loop over the parts, each of which runs its chunk of `loop`.
For loop_over(const Parts& parts, For loop, SourceRange range);

}  // namespace paracc::passes
