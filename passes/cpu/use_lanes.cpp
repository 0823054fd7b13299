// Marks the innermost parallel loops for vectors. One that reduces keeps a partial result in each
// lane, and folds them at its end.
#include <algorithm>

#include "passes/cpu/lookahead.h"
#include "passes/cpu/loops.h"
#include "passes/passes.h"
#include "passes/support/clauses.h"
#include "passes/support/reductions.h"
#include "passes/support/substitute.h"

namespace paracc::passes {
namespace {

// Several vectors on any CPU, so that one addition need not wait for the last.
constexpr int64_t lanes = 32;
// Below this, as in many rows of a sparse matrix, to fill and fold the lanes costs more than it
// saves.
constexpr int64_t fewest_trips = 16;

bool resists_vectors(const Stmt& code) {
  return has_long_loop(code) || contains(code, [](const Stmt& stmt) {
           const auto* local = stmt->as<Declare>();
           const auto* loop = stmt->as<For>();
           return stmt->as<Atomic>() != nullptr ||
                  (loop != nullptr && loop->sharing.threaded_levels > 0) ||
                  (local != nullptr && local->values.empty() &&
                   constant_of(product(local->symbol->extents)).value_or(INT64_MAX) >
                       most_lane_elements);
         });
}

Stmt with_unrolled_loops(const Stmt& code) {
  return rewrite(code, [](const Stmt& stmt) {
    if (stmt->as<For>() == nullptr) return stmt;
    For loop = *stmt->as<For>();
    loop.unroll = constant_of(trip_count(loop)).value_or(0);
    return make(std::move(loop), stmt->range);
  });
}

Stmt with_lanes(For loop, SourceRange range) {
  loop.sharing.has_lanes = true;
  return make(std::move(loop), range);
}

Stmt over_lanes(const Symbol& lane, const Stmt& body, SourceRange range,
                std::vector<Expr> fetched = {}) {
  For loop = range_loop(lane, small(0), small(lanes), body);
  loop.sharing.fetched = std::move(fetched);
  return with_lanes(std::move(loop), range);
}

// Whole turns of all the lanes, and then the rest. Where there are partial results, that is one
// turn in which the lanes past the end are masked.
Stmt in_turns(const For& loop, const std::vector<Expr>& ahead, SourceRange range) {
  std::vector<Stmt> statements;
  SymbolMap<Symbol> partials;
  std::vector<Stmt> folds;
  for (const Reduction& reduction : loop.parallelism->reductions) {
    const Symbol& scalar = reduction.values[0];
    const Symbol& all = partials[scalar] =
        new_variable(scalar->name + "_lanes", scalar->type, {integer(lanes)});
    const Symbol lane = new_index("lane", Type::Int);
    statements.push_back(declare(all));
    statements.push_back(over_lanes(
        lane, assign(read(all, {read(lane)}), identity(reduction.combiner, scalar->type)), range));
    const Expr folded =
        apply(Op::FoldLanes, scalar->type,
              {read(all, {integer(0)}), small(static_cast<int>(reduction.combiner))});
    folds.push_back(accumulate(reduction.combiner, read(scalar), folded, range));
  }
  const auto turn = [&](const Expr& first, const Expr& count) {
    const Symbol lane = new_index("lane", Type::Int);
    const Expr at = read(lane);
    Substitution own;
    for (const auto& [scalar, all] : partials) own.values[scalar] = read(all, {at});
    const Symbol& index = own.symbols[loop.index] = new_constant(loop.index->name, Type::Long);
    const Stmt body = block({declare(index, add(first, multiply(at, loop.step))),
                             duplicate(loop.body, std::move(own))});
    if (count) return over_lanes(lane, branch(less(read(lane), count), body), range);
    std::vector<Expr> fetched = ahead;
    for (Expr& element : fetched) element = substitute(element, {.values = {{loop.index, first}}});
    return over_lanes(lane, body, range, std::move(fetched));
  };
  const std::string& name = loop.index->name;
  const Expr trips = trip_count(loop);
  const Expr rest =
      bind_once(converted(Type::Int, modulo(trips, integer(lanes))), name + "_rest", statements);
  const Expr end = bind_once(index_after(loop, subtract(trips, rest)), name + "_whole", statements);
  const Symbol first = new_index(name + "_first");
  For whole = range_loop(first, loop.begin, end, turn(read(first), nullptr));
  whole.step = multiply(loop.step, integer(lanes));
  For last = loop;
  last.begin = end;
  return block({block(statements), make(std::move(whole), range),
                partials.empty() ? with_lanes(std::move(last), range)
                                 : branch(less(small(0), rest), turn(end, rest)),
                block(folds)});
}

Stmt reducing(const For& loop, const std::vector<Expr>& ahead, SourceRange range) {
  Stmt plain = make(loop, range);
  // A C++ compiler may reorder these itself, and does a short loop better.
  const auto is_exact = [](const Reduction& each) { return is_integer(each.values[0]->type); };
  if (std::ranges::all_of(loop.parallelism->reductions, is_exact) && !writes_matrix(loop.body) &&
      ahead.empty())
    return plain;
  const Stmt turns = in_turns(loop, ahead, range);
  const Expr trips = trip_count(loop);
  return reads_only(trips, is_given) ? turns
                                     : branch(less(trips, integer(fewest_trips)), plain, turns);
}

Stmt visit(const Stmt& stmt, const Lookahead& lookahead) {
  if (!is_parallel(stmt) || resists_vectors(stmt->as<For>()->body) || is_brief(stmt)) {
    const Lookahead& inside =
        stmt->as<For>() != nullptr ? plan_lookahead(*stmt->as<For>()) : lookahead;
    return map_children(stmt, [&](const Stmt& child) { return visit(child, inside); });
  }
  std::vector<Stmt> statements;
  For loop = with_plain_bounds(*stmt->as<For>(), statements);
  const Parallelism& found = *loop.parallelism;
  const auto is_plain = [](const Reduction& reduction) { return !picks(reduction.combiner); };
  if (!found.scans.empty() || !found.shared_updates.empty() ||
      !std::ranges::all_of(found.reductions, is_plain) || escaping_jump(loop.body))
    return stmt;
  loop.body = with_unrolled_loops(loop.body);
  const auto planned = lookahead.find(stmt.get());
  const std::vector<Expr> ahead =
      planned != lookahead.end() ? planned->second : std::vector<Expr>();
  if (!found.reductions.empty()) {
    statements.push_back(reducing(loop, ahead, stmt->range));
  } else {
    statements.push_back(ahead.empty() ? with_lanes(loop, stmt->range)
                                       : in_turns(loop, ahead, stmt->range));
  }
  return block(statements);
}

}  // namespace

void use_lanes(Function& kernel, Context& /*context*/) {
  // What a loop reduces may now be an element, and no later pass asks.
  kernel.lowered = true;
  kernel.body = visit(kernel.body, {});
}

}  // namespace paracc::passes
