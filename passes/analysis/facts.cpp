#include "passes/analysis/facts.h"

#include <algorithm>

#include "passes/support/linear.h"
#include "passes/support/versions.h"

namespace paracc::passes {
namespace {

// Definitions can double in length at each step, so every search through them has a budget.
constexpr int search_budget = 400;

bool nothing(const Symbol& /*symbol*/) { return false; }

Expr expand(const Expr& expr, const Facts& facts, const SymbolTest& kept, int& budget) {
  if (expr->is_read() && !kept(expr->symbol) && budget > 0) {
    if (const Expr value = facts.definition(expr->symbol)) {
      walk(value, [&](const Expr&) { --budget; });
      return expand(value, facts, kept, budget);
    }
  }
  return fold(map_operands(
      expr, [&](const Expr& operand) { return expand(operand, facts, kept, budget); }));
}

// A bound is evaluated even where the program never gets to its division. Any value will do then.
Expr with_safe_divisors(const Expr& bound) {
  if (!bound || is_harmless(bound)) return bound;
  return rewrite(bound, [](const Expr& part) {
    if (!is_integer_division(part)) return part;
    const Expr& divisor = part->operands[1];
    const Expr one = integer(1, divisor->type);
    if (is_positive(divisor) || (divisor->is_literal() && !is_constant(divisor, 0))) return part;
    return binary(part->op, part->operands[0],
                  is_nonnegative(divisor)
                      ? maximum(divisor, one)
                      : choose(equal(divisor, integer(0, divisor->type)), one, divisor));
  });
}

// Interval arithmetic on symbolic ends.
class Bounder {
 public:
  Bounder(const Facts& facts, SymbolTest known) : facts_(facts), known_(std::move(known)) {}

  Expr bound(const Expr& original, bool upper) {
    if (--budget_ < 0 || !is_integer(original->type)) return nullptr;
    if (!is_signed_integer(original->type)) return bound_factor(original, upper);
    Expr expr = converted(Type::Long, expand(original, facts_, known_, budget_));
    if (is_known(expr)) return expr;
    Linear sum = linear_of(expr);
    // Bounding one term at a time would lose what cancels, as in min(N, first + 8) - first.
    for (Linear::Term& term : sum.terms) {
      if (is_known(term.factor) || !(term.factor->is(Op::Min) || term.factor->is(Op::Max)))
        continue;
      const Expr extreme = term.factor;
      term.factor = extreme->operands[0];
      const Expr first = bound(to_expr(sum, Type::Long), upper);
      term.factor = extreme->operands[1];
      const Expr second = bound(to_expr(sum, Type::Long), upper);
      return join(extreme->is(Op::Min) == (term.coefficient > 0), first, second, upper);
    }
    for (Linear::Term& term : sum.terms) {
      term.factor = bound_factor(term.factor, upper == (term.coefficient > 0));
      if (!term.factor) return nullptr;
    }
    return tidy(to_expr(sum, Type::Long));
  }

 private:
  bool is_known(const Expr& expr) const { return reads_only(expr, known_) && !reads_matrix(expr); }

  static Expr join(bool takes_lower, const Expr& first, const Expr& second, bool upper) {
    if (first && second) return takes_lower ? minimum(first, second) : maximum(first, second);
    if (takes_lower != upper) return nullptr;
    return first ? first : second;
  }

  bool never_negative(const Expr& expr) {
    if (is_nonnegative(expr)) return true;
    const Expr lowest = bound(expr, false);
    return lowest && is_nonnegative(lowest);
  }

  Expr bound_factor(const Expr& expr, bool upper) {
    if (is_known(expr)) return expr->type == Type::ULong ? nullptr : converted(Type::Long, expr);
    if (expr->is_read()) {
      if (const For* loop = facts_.loop_of(expr->symbol)) return bound_index(*loop, upper);
    } else if (expr->kind == ExprKind::Apply) {
      if (Expr found = bound_operation(expr, upper)) return found;
    }
    return !upper && is_nonnegative(expr) ? integer(0) : nullptr;
  }

  Expr bound_index(const For& loop, bool upper) {
    const bool rises = is_nonnegative(loop.step);
    if (!rises && !loop.step->is_literal()) return nullptr;
    const Expr end = upper == rises ? add(loop.end, small(rises ? -1 : 1)) : loop.begin;
    return is_stable(end) ? bound(end, upper) : nullptr;
  }

  Expr bound_operation(const Expr& expr, bool upper) {
    const std::vector<Expr>& operands = expr->operands;
    if (expr->is(Op::Cast)) {
      const bool keeps_value = holds_every_value(expr->type, operands[0]->type);
      if (!keeps_value && !(upper && never_negative(operands[0]))) return nullptr;
      return bound_inside_cast(operands[0], upper);
    }
    if (expr->is(Op::Select)) {
      return join(!upper, bound(operands[1], upper), bound(operands[2], upper), upper);
    }
    if (expr->is(Op::Clamp)) {
      return bound(minimum(maximum(operands[0], operands[1]), operands[2]), upper);
    }
    if (operands.size() != 2) return nullptr;
    if ((expr->is(Op::Remainder) || expr->is(Op::BitAnd)) && upper && never_negative(operands[1])) {
      return bound(operands[1], true);
    }
    if (expr->is(Op::Divide) && constant_of(operands[1]).value_or(0) > 0) {
      const Expr dividend = bound(operands[0], upper);
      return dividend ? divide(dividend, converted(Type::Long, operands[1])) : nullptr;
    }
    if (!is_signed_integer(expr->type) || !never_negative(operands[0]) ||
        !never_negative(operands[1])) {
      return nullptr;
    }
    if (expr->is(Op::Multiply) && upper) {
      const Expr left = bound(operands[0], true);
      const Expr right = bound(operands[1], true);
      return left && right ? multiply(left, right) : nullptr;
    }
    if (!expr->is(Op::Multiply) && !expr->is(Op::Divide) && !expr->is(Op::ShiftRight))
      return nullptr;
    return upper ? bound(operands[0], true) : integer(0);
  }

  // Signed arithmetic never wraps, so an int expression has the bounds of its long twin.
  Expr bound_inside_cast(const Expr& expr, bool upper) {
    const bool widens =
        expr->is(Op::Add) || expr->is(Op::Subtract) || expr->is(Op::Min) || expr->is(Op::Max);
    if (expr->type == Type::Long) return bound(expr, upper);
    if (expr->type != Type::Int || !widens) return bound_factor(expr, upper);
    return bound(binary(expr->op, converted(Type::Long, expr->operands[0]), expr->operands[1]),
                 upper);
  }

  const Facts& facts_;
  SymbolTest known_;
  int budget_ = search_budget;
};

}  // namespace

Facts::Facts(const Function& kernel) {
  for (const Stmt& requirement : kernel.requirements) {
    assumptions_.push_back(requirement->as<Check>()->condition);
  }
  learn(kernel.body);
}

void Facts::learn(const Stmt& code) {
  learnt_.push_back(code);
  std::vector<Expr> conditions;
  learn(code, conditions);
}

void Facts::learn(const Stmt& stmt, std::vector<Expr>& conditions) {
  const auto* choice = stmt->as<If>();
  if (choice != nullptr && reads_only(choice->condition, is_given)) {
    conditions.push_back(choice->condition);
    learn(choice->then, conditions);
    conditions.back() = picks_version(stmt) ? boolean(true) : negation(choice->condition);
    learn(choice->otherwise, conditions);
    return conditions.pop_back();
  }
  if (const auto* loop = stmt->as<For>()) {
    loops_[loop->index] = loop;
    conditions_[loop->index] = conditions;
  }
  if (const Expr value = constant_declared_by(stmt); value && is_stable(value))
    definitions_[stmt->as<Declare>()->symbol] = value;
  for_each_child(stmt, [&](const Stmt& child) { learn(child, conditions); });
}

std::vector<Expr> Facts::conditions_around(const Stmt& stmt) const {
  const auto* loop = stmt->as<For>();
  return loop != nullptr && conditions_.contains(loop->index) ? conditions_.at(loop->index)
                                                              : std::vector<Expr>{};
}

Expr Facts::definition(const Symbol& symbol) const {
  const auto found = definitions_.find(symbol);
  return found == definitions_.end() ? nullptr : found->second;
}

const For* Facts::loop_of(const Symbol& index) const {
  const auto found = loops_.find(index);
  return found == loops_.end() ? nullptr : found->second;
}

Expr Facts::in_terms_of(const Expr& expr, const SymbolTest& known) const {
  int budget = search_budget;
  Expr result = expand(expr, *this, known, budget);
  return reads_only(result, known) && !reads_matrix(result) ? result : nullptr;
}

Expr Facts::upper_bound(const Expr& expr, const SymbolTest& known) const {
  return with_safe_divisors(Bounder(*this, known).bound(expr, true));
}

Expr Facts::lower_bound(const Expr& expr, const SymbolTest& known) const {
  return with_safe_divisors(Bounder(*this, known).bound(expr, false));
}

std::optional<int64_t> Facts::lowest(const Expr& expr) const {
  return constant_of(lower_bound(expr, nothing));
}

std::optional<int64_t> Facts::highest(const Expr& expr) const {
  return constant_of(upper_bound(expr, nothing));
}

Expr Facts::without_idle_limits(const Expr& expr) const {
  return rewrite(expr, [&](const Expr& part) {
    const bool is_limit = (part->is(Op::Min) || part->is(Op::Max)) && is_signed_integer(part->type);
    if (!is_limit || !part->operands[1]->is_literal()) return fold(part);
    const Expr& value = part->operands[0];
    const int64_t limit = part->operands[1]->value.integer;
    const bool is_idle = part->is(Op::Min) ? highest(value).value_or(INT64_MAX) <= limit
                                           : lowest(value).value_or(INT64_MIN) >= limit;
    return is_idle ? value : fold(part);
  });
}

Expr Facts::expanded(const Expr& expr) const {
  int budget = search_budget;
  return expand(expr, *this, nothing, budget);
}

}  // namespace paracc::passes
