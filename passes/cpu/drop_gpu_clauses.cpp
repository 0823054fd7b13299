// Directives are written for a GPU. The CPU keeps those that say what a result must be, or which
// sizes matter, and schedules the rest for itself.
#include "passes/passes.h"
#include "passes/support/clauses.h"
#include "passes/support/queries.h"

namespace paracc::passes {

void drop_gpu_clauses(Function& kernel, Context& /*context*/) {
  kernel.body = rewrite(kernel.body, [](const Stmt& stmt) {
    if (!has_directives(stmt)) return stmt;
    std::vector<Clause> kept;
    for (const opi::Directive& line : opi::directives_of(*header_of(stmt))) {
      for (const Clause& clause : line.clauses) {
        const bool is_ordered =
            clause.kind == ClauseKind::Reduce && clause.order == opi::ReduceOrder::Ordered;
        const bool is_general =
            clause.kind == ClauseKind::Sequential || clause.kind == ClauseKind::Specialize;
        if (is_ordered || (is_general && !line.condition)) kept.push_back(clause);
      }
    }
    return kept.empty() ? without_directives(stmt) : with_clauses(without_directives(stmt), kept);
  });
}

}  // namespace paracc::passes
