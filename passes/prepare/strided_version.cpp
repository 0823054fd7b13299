#include "passes/prepare/strided_version.h"

#include "passes/support/clauses.h"
#include "passes/support/substitute.h"

namespace paracc::passes {
namespace {

bool needs_adjacent_elements(const Clause& clause) {
  return clause.kind == ClauseKind::Vectorize ||
         (clause.kind == ClauseKind::Team && clause.team == TeamKind::Elastic);
}

}  // namespace

std::optional<Function> strided_version(const Function& kernel) {
  Function strided = kernel;
  Substitution renamed;
  for (Symbol& parameter : strided.parameters) {
    if (!parameter->denseness) continue;
    SymbolNode copy = *parameter;
    copy.uses_strides = true;
    Symbol& replacement = renamed.symbols[parameter];
    parameter = replacement = make_symbol(std::move(copy));
  }
  if (renamed.symbols.empty()) return std::nullopt;
  strided.body = rewrite(duplicate(kernel.body, std::move(renamed)), [](Stmt stmt) {
    while (take_clause(stmt, needs_adjacent_elements)) {
    }
    return stmt;
  });
  return strided;
}

Function with_strided_version(Function dense, const Function& strided) {
  Substitution restored;
  Expr is_dense = boolean(true);
  for (size_t position = 0; position < dense.parameters.size(); ++position) {
    const Symbol& parameter = dense.parameters[position];
    if (!parameter->denseness) continue;
    restored.symbols[strided.parameters[position]] = parameter;
    is_dense = both(is_dense, read(parameter->denseness));
  }
  dense.body = branch(is_dense, dense.body, substitute(strided.body, std::move(restored)));
  dense.workspace.insert(dense.workspace.end(), strided.workspace.begin(), strided.workspace.end());
  return dense;
}

}  // namespace paracc::passes
