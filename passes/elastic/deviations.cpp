#include "passes/elastic/deviations.h"

#include <algorithm>

#include "passes/analysis/formulas.h"

namespace paracc::passes {
namespace {

void add_factors(const Expr& expr, std::vector<Expr>& factors, int64_t& constant) {
  const bool keeps_value = expr->is(Op::Cast) &&
                           (expr->type >= Type::Float || bytes_of(expr->type) == 8) &&
                           (is_integer(expr->operands[0]->type) || is_floating(expr->type));
  if (keeps_value || expr->is(Op::Multiply)) {
    for (const Expr& operand : expr->operands) add_factors(operand, factors, constant);
  } else if (expr->is_literal() && same(expr, converted(expr->type, converted(Type::Int, expr)))) {
    constant = static_cast<int64_t>(static_cast<uint64_t>(constant) *
                                    converted(Type::Int, expr)->value.integer);
  } else {
    factors.push_back(expr);
  }
}

// Whether the value is the number of elements in a sweep, apart from rounding.
bool is_count(const Facts& facts, const Box& box, const Expr& value) {
  std::vector<Expr> found;
  std::vector<Expr> wanted;
  int64_t found_constant = 1;
  int64_t wanted_constant = 1;
  const Expr plain = facts.in_terms_of(value, is_given);
  add_factors(plain ? plain : value, found, found_constant);
  add_factors(multiply(volume_of(box.leading), volume_of(box.trailing)), wanted, wanted_constant);
  return found_constant == wanted_constant && std::ranges::is_permutation(found, wanted, same);
}

bool is_exactly(const Expr& expr, int64_t number) {
  return expr->is_literal() && is_floating(expr->type) &&
         expr->value.real == static_cast<double>(number);
}

bool is_mean(const Facts& facts, const Box& box, const Expr& value, const Symbol& all) {
  const auto is_sum = [&](const Expr& expr) {
    return expr->is(Op::Add) && is_exactly(expr->operands[0], 0) &&
           expr->operands[1]->symbol == all;
  };
  const auto is_weight = [&](const Expr& given) {
    const Expr plain = facts.in_terms_of(given, is_given);
    const Expr& expr = plain ? plain : given;
    return expr->is(Op::Divide) && is_exactly(expr->operands[0], 1) &&
           is_count(facts, box, expr->operands[1]);
  };
  if (!value->is(Op::Divide) && !value->is(Op::Multiply)) return false;
  const Expr& left = value->operands[0];
  const Expr& right = value->operands[1];
  if (value->is(Op::Divide)) return is_sum(left) && is_count(facts, box, right);
  return (is_sum(left) && is_weight(right)) || (is_weight(left) && is_sum(right));
}

// The value of `first` whose squared deviations are all that `second` sums, or null.
Expr deviating_value(const Facts& facts, const Box& box, const Sweep& first, const Sweep& second,
                     const Formulas& formulas) {
  if (second.totals.size() != 1 || second.totals[0].all->type < Type::Float ||
      writes_matrix(second.body))
    return nullptr;
  const Expr difference = squared_difference(term_of(second.body, second.totals[0].scalar));
  if (!difference) return nullptr;
  const std::vector<Expr>& sides = difference->operands;
  const SymbolSet changed = uses_of(block(second.before)).written;
  for (const Total& total : first.totals) {
    Expr value = term_of(first.body, total.scalar);
    if (!value || reads_any(value, changed)) continue;
    for (const size_t side : {0, 1}) {
      if (same(sides[side], value) && is_mean(facts, box, formulas.of(sides[1 - side]), total.all))
        return value;
    }
  }
  return nullptr;
}

}  // namespace

void merge_deviations(const Facts& facts, SweptNest& nest) {
  Formulas formulas;
  for (const Stmt& stmt : nest.constants) formulas.follow(stmt);
  std::vector<Sweep> kept;
  std::vector<Stmt> waiting;  // the scalar code that came before a sweep which is gone
  for (Sweep& sweep : nest.sweeps) {
    for (const Stmt& stmt : sweep.before) formulas.follow(stmt);
    sweep.before.insert(sweep.before.begin(), waiting.begin(), waiting.end());
    waiting.clear();
    const Expr value =
        kept.empty() ? nullptr : deviating_value(facts, nest.box, kept.back(), sweep, formulas);
    if (value) {
      kept.back().deviations.push_back({value, sweep.totals[0].all});
      waiting = sweep.before;
    } else {
      kept.push_back(sweep);
    }
  }
  nest.after.insert(nest.after.begin(), waiting.begin(), waiting.end());
  nest.sweeps = std::move(kept);
}

}  // namespace paracc::passes
