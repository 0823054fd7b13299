// The versions of an elastic nest, and how the launcher sizes the teams of each.
//
// The matrices are seen as rows of vectors, and a strip of adjacent iterations as some of their
// columns. A thread's share of a strip is its items: the first in registers, the next in shared
// memory, and the rest read again.
#pragma once

#include "passes/elastic/sweeps.h"

namespace paracc::passes {

// What is fixed in one version.
struct Layout {
  Elastic team;
  Expr suits;  // the sizes that it is right for
  Expr is_aligned = boolean(true);
  Type index = Type::Int;  // of rows, columns and iterations
  int held = 1;            // items in registers
  int burst = 1;           // further ones whose loads are in flight at once
  SymbolSet kept;          // the matrices that stay on chip for a later sweep

  bool has_one_iteration() const { return team.strip == Strip::Row; }
  // The threads from one leader to the next, as in parac/elastic.cuh.
  int crew() const;
  int64_t scratch_words(bool reduces) const;
};

// In the order in which to try them. The last suits every call.
std::vector<Layout> layouts_of(const SweptNest& nest);

// The launcher's constants.
struct Plan {
  std::vector<Stmt> declarations;
  Expr iterations;
  Expr run;         // an iteration's adjacent elements
  Expr row_stride;  // in vectors. Offsets have its type, which wraps if it is narrow
  Expr together;    // iterations of a strip
  Expr columns;     // of a strip, in vectors; at least 1
  Expr strips;
  Sizing sizing;
  Expr blocks;
  Expr active;  // the threads of a block that have items
  Expr lanes;   // those of a team
  Expr fewest_items;
  Expr lanes_with_more;  // the first lanes, which have one item more
  Expr stashed;          // items in shared memory
  Expr meeting_words;    // in terms of sizes alone
};

Plan plan_for(const SweptNest& nest, const Layout& layout, int architecture);

// The most threads of a block. With half as many, two blocks share a multiprocessor.
constexpr int large_block = 512;

}  // namespace paracc::passes
