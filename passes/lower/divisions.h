// What the passes that keep division off the device share.
#pragma once

#include "passes/support/queries.h"

namespace paracc::passes {

// CUDA limits the bytes of a launch's parameters.
constexpr size_t most_added_parameters = 64;

// nvcc makes any division by a literal a multiplication.
inline bool is_real_division(const Expr& expr) {
  return is_integer_division(expr) && !expr->operands[1]->is_literal();
}

// Whether the node is the same for every thread if its operands are, and needs no device.
inline bool is_launch_constant(const Expr& node, const SymbolSet& fixed) {
  if (node->is_read()) return !node->symbol->is_matrix() && fixed.contains(node->symbol);
  return node->is_literal() || (node->kind == ExprKind::Apply && !node->operands.empty());
}

}  // namespace paracc::passes
