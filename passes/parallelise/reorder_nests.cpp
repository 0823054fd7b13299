// Moves outward the loops of a nest that carry no dependence at all, and puts last among them the
// one that runs along the contiguous dimension. A nest that has directives keeps its order.
#include <algorithm>

#include "passes/analysis/strides.h"
#include "passes/analysis/verdict.h"
#include "passes/passes.h"
#include "passes/support/clauses.h"
#include "passes/support/reductions.h"

namespace paracc::passes {
namespace {

// Of the scalars that a nest changes, only plain reductions give the same result in any order.
bool scalars_allow_any_order(const DependenceAnalysis& analysis) {
  return std::ranges::all_of(analysis.accesses(), [](const auto& entry) {
    const auto& [symbol, accesses] = entry;
    if (symbol->is_matrix() || !any_writes(accesses)) return true;
    const std::optional<Combiner> combiner = common_combiner(accesses);
    return combiner && !picks(*combiner);
  });
}

bool carries_nothing(const DependenceAnalysis& analysis, const For& loop) {
  return std::ranges::all_of(analysis.accesses(), [&](const auto& entry) {
    const auto& [symbol, accesses] = entry;
    return !symbol->is_matrix() || !any_writes(accesses) ||
           analysis.between_iterations(loop, symbol).legality == Legality::Legal;
  });
}

// An inner loop's bounds move outward with it, and an outer loop's must be safe to repeat.
bool can_be_reordered(const std::vector<Stmt>& nest) {
  const For& outer = *nest.front()->as<For>();
  return nest.size() > 1 && is_harmless(outer.begin) && is_harmless(outer.end) &&
         outer.step->is_literal() && !escaping_jump(nest.back()->as<For>()->body) &&
         std::ranges::none_of(nest, [](const Stmt& loop) {
           return has_directives(loop) || loop->as<For>()->promised;
         });
}

void reorder(std::vector<Stmt>& nest, const Facts& facts) {
  const DependenceAnalysis analysis(facts, nest.front());
  if (!scalars_allow_any_order(analysis)) return;
  const Stmt body = nest.back()->as<For>()->body;
  const auto others = std::ranges::stable_partition(
      nest, [&](const Stmt& loop) { return carries_nothing(analysis, *loop->as<For>()); });
  const auto free_end = others.begin();
  if (free_end - nest.begin() < 2) return;
  const auto cost = [&](const Stmt& loop) {
    return lane_cost(facts, body, loop->as<For>()->index, body);
  };
  const auto cheapest = std::ranges::min_element(nest.begin(), free_end, {}, cost);
  if (cost(*cheapest) < cost(*(free_end - 1))) std::rotate(cheapest, cheapest + 1, free_end);
}

Stmt visit(const Stmt& stmt, const Facts& facts) {
  std::vector<Stmt> nest =
      stmt->as<For>() != nullptr ? rectangular_nest(stmt) : std::vector<Stmt>{};
  if (find_clause(stmt, ClauseKind::Collapse) != nullptr) return stmt;
  if (nest.empty() || !can_be_reordered(nest)) {
    return map_children(stmt, [&](const Stmt& child) { return visit(child, facts); });
  }
  const Stmt body = visit(body_of(nest), facts);
  reorder(nest, facts);
  return nested(nest, body);
}

}  // namespace

void reorder_nests(Function& kernel, Context& /*context*/) {
  kernel.body = visit(kernel.body, Facts(kernel));
}

}  // namespace paracc::passes
