// Counting the iterations of a range loop.
#pragma once

#include "passes/support/build.h"

namespace paracc::passes {

// With no longer a step, a loop that is to end near the end of a long never gets there.
constexpr int64_t short_step = 1 << 10;

// Never negative.
Expr trip_count(const For& loop);
std::vector<Expr> trip_counts(const std::vector<Stmt>& nest);
Expr has_iterations(const For& loop);
// The value of the index after `steps` iterations.
Expr index_after(const For& loop, const Expr& steps);
// Whether `index`, the value after `steps` iterations, is one that the loop takes.
Expr is_before_end(const For& loop, const Expr& index, const Expr& steps);
// For counting before limit-loops has judged the loop: it is extreme if its bounds read any long.
For with_any_bounds(For loop);
// Makes them values that can be read again, and `before` gets the constants for that.
void settle_bounds(For& loop, std::vector<Stmt>& before);
// The same loop over its turns, 0, 1, 2 and so on.
For counted_from_zero(For loop, std::vector<Stmt>& before);

}  // namespace paracc::passes
