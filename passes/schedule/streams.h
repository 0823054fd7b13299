#pragma once

#include "passes/analysis/accesses.h"

namespace paracc::passes {

// An element of a matrix in global memory that moves to the next one in each iteration of a loop,
// and that each iteration is sure to touch.
struct Stream {
  Expr element;
  bool is_loaded = false;
  bool is_stored = false;
};

struct Streams {
  std::vector<Stream> found;
  bool are_all = true;  // whether no other access moves with the loop
};

// Matrices that `root` declares may not be in global memory, so they have none.
Streams streams_of(const For& loop, const Stmt& root);

}  // namespace paracc::passes
