#include "ir/expr.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>

#include "ir/function.h"

namespace paracc::ir {
namespace {

Expr share(ExprNode node) { return std::make_shared<const ExprNode>(std::move(node)); }

}  // namespace

const OpFacts& facts_of(Op op) {
  static constexpr std::array table = {
#define OPERATION(name, spelling, operands, form) OpFacts{spelling, operands, OpForm::form},
#include "ir/operations.def"
#undef OPERATION
  };
  return table.at(static_cast<size_t>(op));
}

Symbol make_symbol(SymbolNode node) {
  static std::atomic<uint64_t> last_id = 0;
  node.id = ++last_id;
  return std::make_shared<const SymbolNode>(std::move(node));
}

Expr literal(Type type, Value value, SourceRange range) {
  return share({.kind = ExprKind::Literal, .type = type, .range = range, .value = value});
}

Expr integer(int64_t number, Type type) {
  if (is_floating(type)) return literal(type, {.real = static_cast<double>(number)});
  return literal(type, {.integer = number});
}

Expr boolean(bool truth) { return integer(truth ? 1 : 0, Type::Bool); }

Expr read(Symbol symbol, std::vector<Expr> subscripts, SourceRange range) {
  const Type type = symbol->type;
  return share({.kind = ExprKind::Read,
                .type = type,
                .range = range,
                .symbol = std::move(symbol),
                .operands = std::move(subscripts)});
}

Expr apply(Op op, Type type, std::vector<Expr> operands, SourceRange range) {
  return share({.kind = ExprKind::Apply,
                .type = type,
                .range = range,
                .op = op,
                .operands = std::move(operands)});
}

Expr call(FunctionRef function, std::vector<Expr> arguments, SourceRange range) {
  const Type type = function->result;
  return share({.kind = ExprKind::Call,
                .type = type,
                .range = range,
                .function = std::move(function),
                .operands = std::move(arguments)});
}

Expr cast(Type type, Expr value) {
  if (value->type == type) return value;
  const SourceRange range = value->range;
  return apply(Op::Cast, type, {std::move(value)}, range);
}

Expr with_operands(const Expr& expr, std::vector<Expr> operands) {
  if (operands == expr->operands) return expr;
  ExprNode changed = *expr;
  changed.operands = std::move(operands);
  return share(std::move(changed));
}

bool same(const Expr& left, const Expr& right) {
  if (left == right) return true;
  return left->kind == right->kind && left->type == right->type && left->op == right->op &&
         std::bit_cast<uint64_t>(left->value) == std::bit_cast<uint64_t>(right->value) &&
         left->symbol == right->symbol && left->function == right->function &&
         std::ranges::equal(left->operands, right->operands, same);
}

}  // namespace paracc::ir
