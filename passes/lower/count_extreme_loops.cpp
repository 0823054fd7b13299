// An index that takes longer steps than 1 may pass the end of a long where it should stop, and
// OpenMP subtracts a loop's bounds before it compares them.
#include "passes/passes.h"
#include "passes/support/queries.h"

namespace paracc::passes {
namespace {

Stmt made_safe(const Stmt& stmt) {
  if (stmt->as<For>() == nullptr) return stmt;
  For loop = *stmt->as<For>();
  if (!loop.may_be_extreme || counts_from_zero(loop)) return stmt;
  std::vector<Stmt> statements;
  const bool rises = is_constant(loop.step, 1);
  if (!rises && !is_constant(loop.step, -1)) {
    loop = counted_from_zero(std::move(loop), statements);
  } else if (loop.parallelism) {
    loop.end = rises ? maximum(loop.end, loop.begin) : minimum(loop.end, loop.begin);
  }
  statements.push_back(make(std::move(loop), stmt->range));
  return block(statements);
}

}  // namespace

void count_extreme_loops(Function& kernel, Context& /*context*/) {
  kernel.body = rewrite(kernel.body, made_safe);
}

}  // namespace paracc::passes
