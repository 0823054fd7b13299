// What the passes for the CPU ask of loops, and how they cut them up.
#pragma once

#include <span>

#include "passes/support/queries.h"

namespace paracc::passes {

// A matrix of up to this many elements is sure to be on the stack, where each lane can have its
// own.
constexpr int64_t most_lane_elements = 256;

// The most iterations of a tile.
constexpr int64_t widest_tile = 1024;

// A longer row would leave the cache between two sweeps.
constexpr int64_t longest_row = 1 << 17;

// A function such as exp.
inline bool is_costly(const Expr& expr) {
  return expr->kind == ExprKind::Apply && expr->op >= Op::Cbrt && expr->op <= Op::Lgamma;
}

// Its iterations share nothing that they write.
bool is_independent(const Stmt& stmt);

// A loop that is better unrolled than shared out.
bool is_brief(const Stmt& stmt);
bool has_long_loop(const Stmt& code);

// Offers each two successive loops of a block, with the statements between them, to be replaced.
Stmt with_neighbours_changed(const Stmt& code, const std::function<void(std::span<Stmt>)>& change);

// With a literal step and bounds that cost nothing to read, for which it may add to `before`.
For with_plain_bounds(For loop, std::vector<Stmt>& before);

// Wide tiles are few, so this makes them equal, and as many as give each thread the same share.
Expr even_width(const For& loop, std::vector<Stmt>& before);

// A loop with a step of 1, as one over tiles of `width` iterations. The last may be shorter.
struct Tiles {
  Tiles(const For& loop, const Expr& width);

  // `body` may read `first` and `count`.
  Stmt around(const Stmt& body, SourceRange range) const;
  // Runs a copy of the code for each of a tile's iterations, which `point` numbers from 0.
  Stmt each_point(const Symbol& point, const Stmt& code, SourceRange range) const;

  For whole;
  std::vector<Stmt> before;
  std::vector<Stmt> bounds;
  Symbol tile;
  Expr tiles;
  Expr first;
  Expr count;
};

}  // namespace paracc::passes
