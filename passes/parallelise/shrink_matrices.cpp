// Moves a local matrix into the only loop that uses it, without the axis that the loop's index
// selects. After fusion that often leaves a scalar where there was a whole temporary.
#include <algorithm>
#include <utility>

#include "passes/passes.h"
#include "passes/support/clauses.h"
#include "passes/support/queries.h"

namespace paracc::passes {
namespace {

std::optional<size_t> selected_axis(const Stmt& loop, const Symbol& matrix) {
  std::set<size_t> axes;
  for (size_t axis = 0; axis < matrix->extents.size(); ++axis) axes.insert(axis);
  walk_exprs(loop, [&](const Expr& expr) {
    if (expr->symbol != matrix) return;
    std::erase_if(
        axes, [&](size_t axis) { return expr->operands[axis]->symbol != loop->as<For>()->index; });
  });
  const bool has_atomic = contains(loop, [&](const Stmt& stmt) {
    return stmt->as<Atomic>() != nullptr && stmt->as<Atomic>()->target->symbol == matrix;
  });
  if (axes.empty() || has_atomic) return std::nullopt;
  return *axes.begin();
}

Stmt with_slice_inside(const Stmt& loop, const Stmt& declaration, size_t axis) {
  const Symbol& matrix = declaration->as<Declare>()->symbol;
  const auto without_axis = [&](std::vector<Expr> all) {
    all.erase(all.begin() + static_cast<ptrdiff_t>(axis));
    return all;
  };
  const Symbol slice = new_variable(matrix->name, matrix->type, without_axis(matrix->extents));
  const Stmt body = rewrite_exprs(loop->as<For>()->body, [&](const Expr& expr) {
    return expr->symbol == matrix ? read(slice, without_axis(expr->operands), expr->range) : expr;
  });
  return nested({loop}, block({declare(slice, nullptr, declaration->range), body}));
}

Stmt visit(const Stmt& sequence, const SymbolSet& named_by_directives) {
  std::vector<Stmt> statements = statements_of(sequence);
  SymbolMap<size_t> declarations;
  SymbolMap<std::vector<size_t>> users;
  for (size_t position = 0; position < statements.size(); ++position) {
    const auto* declaration = statements[position]->as<Declare>();
    if (!declarations.empty()) {
      for (const Symbol& symbol : uses_of(statements[position]).free())
        users[symbol].push_back(position);
    }
    if (declaration != nullptr && declaration->symbol->is_matrix() && declaration->values.empty()) {
      declarations[declaration->symbol] = position;
    }
  }
  for (const auto& [matrix, position] : declarations) {
    if (users[matrix].size() != 1 || named_by_directives.contains(matrix)) continue;
    Stmt& loop = statements[users[matrix][0]];
    if (loop->as<For>() == nullptr || has_directives(loop)) continue;
    if (const std::optional<size_t> axis = selected_axis(loop, matrix)) {
      loop = with_slice_inside(loop, std::exchange(statements[position], block()), *axis);
    }
  }
  for (Stmt& stmt : statements) {
    if (find_clause(stmt, ClauseKind::Collapse) != nullptr) continue;
    stmt = map_children(stmt, [&](const Stmt& child) { return visit(child, named_by_directives); });
  }
  return block(statements);
}

}  // namespace

void shrink_matrices(Function& kernel, Context& context) {
  SymbolSet named;
  for (const Clause& clause : clauses_within(kernel.body))
    named.insert(clause.symbols.begin(), clause.symbols.end());
  kernel.body = visit(kernel.body, named);
  simplify(kernel, context);
}

}  // namespace paracc::passes
