// Makes functions of a loop's index of the integers that move with it.
#include <algorithm>

#include "ir/update.h"
#include "passes/regions/regions.h"
#include "passes/support/linear.h"
#include "passes/support/queries.h"

namespace paracc::passes {
namespace {

// Takes out each integer to which every iteration adds the same, as `*out++` does.
Stmt without_inductions(const Stmt& stmt) {
  if (stmt->as<For>() == nullptr) return stmt;
  For loop = *stmt->as<For>();
  const Uses uses = uses_of(stmt);
  const auto is_invariant = [&](const Expr& expr) {
    return is_harmless(expr) && !varies_in(expr, uses);
  };
  const int64_t step = constant_of(loop.step).value_or(0);
  if (step == 0 || escaping_jump(loop.body) || !is_invariant(loop.begin) || !is_invariant(loop.end))
    return stmt;
  const Expr travelled = tidy(step > 0 ? subtract(read(loop.index), loop.begin)
                                       : subtract(loop.begin, read(loop.index)));
  const Expr turn = divide(travelled, integer(std::abs(step)));

  std::vector<Stmt> before;
  std::vector<Stmt> after;
  std::vector<Stmt> body = statements_of(loop.body);
  for (Stmt& increment : body) {
    const std::optional<Update> update = match_update(increment);
    if (!update || increment->as<Store>() == nullptr || update->combiner != Combiner::Sum) continue;
    const Expr counter = update->target;
    const auto also_writes = [&](const Stmt& other) {
      return other != increment && uses_of(other).written.contains(counter->symbol);
    };
    if (!counter->operands.empty() || !is_integer(counter->type) || bytes_of(counter->type) < 4 ||
        uses.declared.contains(counter->symbol) || !is_invariant(update->operand) ||
        std::ranges::any_of(body, also_writes)) {
      continue;
    }
    const auto advanced = [&](const Expr& from, const Expr& turns) {
      return add(from, multiply(converted(counter->type, turns), update->operand));
    };
    const Expr first = bind_once(counter, counter->symbol->name + "_first", before);
    after.push_back(
        assign(counter, advanced(counter, trip_count(with_any_bounds(loop))), increment->range));
    increment = block();
    for (Stmt& other : body) {
      const Expr value = advanced(first, &other < &increment ? turn : add(turn, integer(1)));
      other = substitute(other, {.values = {{counter->symbol, value}}});
    }
  }
  if (after.empty()) return stmt;
  loop.body = block(body);
  return block({block(before), make(std::move(loop), stmt->range), block(after)});
}

}  // namespace

void close_inductions(Region& region) {
  region.kernel.body = rewrite(region.kernel.body, without_inductions);
}

}  // namespace paracc::passes
