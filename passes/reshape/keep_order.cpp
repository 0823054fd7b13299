// Applies `reduce(s: ordered)`: every loop that carries s runs in order, and the loop that asks
// for it rounds each product before adding it.
#include <algorithm>

#include "passes/analysis/dependence.h"
#include "passes/passes.h"
#include "passes/support/clauses.h"

namespace paracc::passes {
namespace {

bool is_ordered(const Clause& clause) {
  return clause.kind == ClauseKind::Reduce && clause.order == opi::ReduceOrder::Ordered;
}

Expr unfused(const Expr& expr) {
  if (!expr->is(Op::Multiply) || is_integer(expr->type)) return expr;
  return apply(Op::RoundedProduct, expr->type, expr->operands, expr->range);
}

class Keeper {
 public:
  Keeper(const Function& kernel, Diagnostics& diagnostics)
      : facts_(kernel), diagnostics_(diagnostics) {}

  // `requests` come from the loops around the statement.
  Stmt visit(const Stmt& stmt, std::vector<Clause> requests) {
    if (header_of(stmt) == nullptr)
      return map_children(stmt, [&](const Stmt& child) { return visit(child, requests); });
    std::vector<Clause> relevant = requests;
    std::ranges::copy_if(clauses_within(stmt), std::back_inserter(relevant), is_ordered);
    if (relevant.empty()) return stmt;
    const size_t inherited = requests.size();
    std::ranges::copy_if(clauses_of(stmt), std::back_inserter(requests), is_ordered);
    Stmt result = map_children(stmt, [&](const Stmt& child) { return visit(child, requests); });
    if (requests.size() > inherited) result = rewrite_exprs(result, unfused);
    const auto request = std::ranges::find_if(
        relevant, [&](const Clause& clause) { return carries(stmt, clause.symbols[0]); });
    if (request == relevant.end()) return result;
    if (has_team(stmt)) refuse(diagnostics_, *request, "a loop that adds to it has a team");
    return with_clauses(result, {sequential_clause()});
  }

 private:
  bool carries(const Stmt& stmt, const Symbol& symbol) const {
    const Uses uses = uses_of(stmt);
    if (stmt->as<For>() == nullptr || !uses.written.contains(symbol) ||
        uses.declared.contains(symbol))
      return false;
    return DependenceAnalysis(facts_, stmt).between_iterations(*stmt->as<For>(), symbol).legality !=
           Legality::Legal;
  }

  Facts facts_;
  Diagnostics& diagnostics_;
};

}  // namespace

void keep_order(Function& kernel, Context& context) {
  kernel.body = Keeper(kernel, context.diagnostics).visit(kernel.body, {});
}

}  // namespace paracc::passes
