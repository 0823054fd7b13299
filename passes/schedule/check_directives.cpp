// Refuses the clauses that no pass applies, and those that contradict each other.
#include <fmt/core.h>

#include "passes/passes.h"
#include "passes/support/clauses.h"
#include "passes/support/queries.h"

namespace paracc::passes {
namespace {

bool is_applied(const Clause& clause) {
  switch (clause.kind) {
    case ClauseKind::Team: return clause.team <= TeamKind::Block;
    case ClauseKind::Threads:
    case ClauseKind::Sequential:
    case ClauseKind::Collapse:
    case ClauseKind::Place: return true;
    default: return false;
  }
}

bool contradicts(const Clause& one, const Clause& other) {
  const bool has_same_subject = (one.kind == other.kind && one.symbols == other.symbols) ||
                                (says_who_runs(one) && says_who_runs(other));
  return has_same_subject && opi::to_text(one) != opi::to_text(other);
}

void check_collapse(const Stmt& stmt, const Clause& clause, Diagnostics& diagnostics) {
  const std::vector<Stmt> nest =
      stmt->as<For>() != nullptr ? rectangular_nest(stmt) : std::vector<Stmt>{};
  if (std::ssize(nest) < clause.numbers[0] ||
      escaping_jump(nest[clause.numbers[0] - 1]->as<For>()->body)) {
    diagnostics.report(
        DiagnosticId::IllegalDirective, clause.range,
        fmt::format("'{}' needs that many loops directly inside each other", opi::to_text(clause)),
        {{{},
          "their bounds may not depend on each other or on a matrix, and none may stop early"}});
    return;
  }
  for (int64_t level = 1; level < clause.numbers[0]; ++level) {
    if (!has_directives(nest[level])) continue;
    diagnostics.report(DiagnosticId::ImpossibleDirective, clause.range,
                       fmt::format("'{}' would merge away a loop that has directives of its own",
                                   opi::to_text(clause)),
                       {{nest[level]->range, "that loop is here"}});
  }
}

}  // namespace

void check_directives(Function& kernel, Context& context) {
  walk(kernel.body, [&](const Stmt& stmt) {
    if (!has_directives(stmt)) return;
    std::vector<Clause> unconditional;
    for (const opi::Directive& directive : opi::directives_of(*header_of(stmt))) {
      std::vector<Clause> own;
      std::vector<Clause>& earlier = directive.condition ? own : unconditional;
      for (const Clause& clause : directive.clauses) {
        if (!is_applied(clause)) {
          context.diagnostics.report(
              DiagnosticId::UnsupportedClause, clause.range,
              fmt::format("'{}' is not supported yet", opi::to_text(clause)));
        }
        if (clause.kind == ClauseKind::Collapse) check_collapse(stmt, clause, context.diagnostics);
        for (const Clause& other : earlier) {
          if (!contradicts(clause, other)) continue;
          context.diagnostics.report(
              DiagnosticId::ImpossibleDirective, clause.range,
              fmt::format("'{}' contradicts '{}'", opi::to_text(clause), opi::to_text(other)));
        }
        earlier.push_back(clause);
      }
    }
  });
}

}  // namespace paracc::passes
