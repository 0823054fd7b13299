#include "ir/conditions.h"

#include <algorithm>

namespace paracc::ir {
namespace {

Op opposite(Op comparison) {
  switch (comparison) {
    case Op::Less: return Op::GreaterEqual;
    case Op::LessEqual: return Op::Greater;
    case Op::Greater: return Op::LessEqual;
    case Op::GreaterEqual: return Op::Less;
    case Op::Equal: return Op::NotEqual;
    default: return Op::Equal;
  }
}

}  // namespace

bool is_nonnegative(const Expr& expr, const SymbolSet& known) {
  if (!is_integer(expr->type)) return false;
  if (!is_signed_integer(expr->type)) return true;
  if (expr->is_literal()) return expr->value.integer >= 0;
  if (expr->is_read()) return expr->symbol->role == Role::Size || known.contains(expr->symbol);
  if (expr->kind != ExprKind::Apply) return false;
  const auto holds = [&](const Expr& operand) { return is_nonnegative(operand, known); };
  switch (expr->op) {
    case Op::Cast:
      return holds_every_value(expr->type, expr->operands[0]->type) && holds(expr->operands[0]);
    case Op::Max:
    case Op::BitAnd: return std::ranges::any_of(expr->operands, holds);
    case Op::Remainder:
    case Op::ShiftRight: return holds(expr->operands[0]);
    case Op::Add:
    case Op::Multiply:
    case Op::Divide:
    case Op::Min:
    case Op::ThreadIndex:
    case Op::BlockIndex:
    case Op::BlockCount: return std::ranges::all_of(expr->operands, holds);
    default: return false;
  }
}

bool is_nonnegative(const Expr& expr) { return is_nonnegative(expr, {}); }

bool is_positive(const Expr& expr) {
  if (expr->is(Op::Max)) return std::ranges::any_of(expr->operands, is_positive);
  if (expr->is(Op::Min)) return std::ranges::all_of(expr->operands, is_positive);
  if (expr->is(Op::Clamp)) return is_positive(expr->operands[1]) && is_positive(expr->operands[2]);
  if (expr->is(Op::Cast))
    return holds_every_value(expr->type, expr->operands[0]->type) && is_positive(expr->operands[0]);
  return expr->is_literal() && is_integer(expr->type) && expr->value.integer > 0;
}

Expr negation(const Expr& condition) {
  if (condition->is(Op::Not)) return condition->operands[0];
  if (condition->is_literal()) {
    return literal(Type::Bool, {.integer = 1 - condition->value.integer}, condition->range);
  }
  if (condition->kind == ExprKind::Apply && is_comparison(condition->op) &&
      is_integer(condition->operands[0]->type)) {
    return apply(opposite(condition->op), Type::Bool, condition->operands, condition->range);
  }
  return apply(Op::Not, Type::Bool, {condition}, condition->range);
}

}  // namespace paracc::ir
