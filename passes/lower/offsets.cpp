#include "passes/lower/offsets.h"

namespace paracc::passes {
namespace {

Expr definition_or_self(const Facts& facts, const Expr& expr) {
  const Expr definition = expr->is_read() ? facts.definition(expr->symbol) : nullptr;
  return definition ? definition : expr;
}

bool is_zero_clamped(const Expr& expr) {
  return expr->is(Op::Max) && is_constant(expr->operands[1], 0);
}

// Equal whenever the matrix has an element, so that no extent is below 1.
bool same_extent(const Expr& left, const Expr& right) {
  if (is_zero_clamped(left)) return same_extent(left->operands[0], right);
  if (is_zero_clamped(right)) return same_extent(left, right->operands[0]);
  if (left->is(Op::Multiply) && right->is(Op::Multiply)) {
    return same_extent(left->operands[0], right->operands[0]) &&
           same_extent(left->operands[1], right->operands[1]);
  }
  return same(left, right);
}

// `k`, if `outer` is k / span and `inner` is k % span; else null.
Expr rejoined(const Facts& facts, const Expr& outer, const Expr& inner, const Expr& span) {
  const Expr quotient = definition_or_self(facts, outer);
  const Expr remainder = definition_or_self(facts, inner);
  if (!quotient->is(Op::Divide) || !remainder->is(Op::Remainder)) return nullptr;
  const bool matches = same(quotient->operands[0], remainder->operands[0]) &&
                       same(quotient->operands[1], remainder->operands[1]) &&
                       same_extent(quotient->operands[1], span);
  return matches ? quotient->operands[0] : nullptr;
}

}  // namespace

Expr offset_of(const Facts& facts, const Expr& access) {
  const std::vector<Expr>& extents = access->symbol->extents;
  const std::vector<Expr>& subscripts = access->operands;
  if (access->symbol->uses_strides) {
    Expr sum = integer(0);
    for (size_t axis = 0; axis < subscripts.size(); ++axis)
      sum = add(sum, multiply(subscripts[axis], read(access->symbol->strides[axis])));
    return sum;
  }
  // Adjacent axes often come from one collapsed index, which then stands for them all.
  struct Axis {
    Expr subscript;
    Expr extent;
  };
  std::vector<Axis> axes;
  for (auto end = std::ssize(extents); end > 0;) {
    auto first = end - 1;
    Expr subscript = subscripts[first];
    const auto span = [&] { return product({extents.begin() + first, extents.begin() + end}); };
    for (; first > 0; --first) {
      const Expr whole = rejoined(facts, subscripts[first - 1], subscript, span());
      if (!whole) break;
      subscript = whole;
    }
    axes.insert(axes.begin(), {subscript, span()});
    end = first;
  }
  Expr offset = integer(0);
  for (const Axis& axis : axes) offset = add(multiply(offset, axis.extent), axis.subscript);
  return offset;
}

void flatten(Function& kernel) {
  const Facts facts(kernel);
  kernel.body = rewrite_exprs(kernel.body, [&](const Expr& expr) {
    return expr->is_read() && (expr->operands.size() > 1 || expr->symbol->uses_strides)
               ? read(expr->symbol, {offset_of(facts, expr)}, expr->range)
               : expr;
  });
  kernel.flat = true;
}

}  // namespace paracc::passes
