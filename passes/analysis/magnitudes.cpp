#include "passes/analysis/magnitudes.h"

#include <algorithm>
#include <cmath>

#include "passes/support/queries.h"

namespace paracc::passes {
namespace {

// The runtime refuses a larger size.
constexpr double largest_size = 0x1p40;
constexpr int most_rounds = 16;
// No loop gets further in any time that its user would wait.
constexpr double most_iterations = 0x1p56;

Magnitude of_type(Type type) {
  const double count = std::ldexp(1.0, is_integer(type) ? 8 * bytes_of(type) : 65);
  return is_integer(type) && !is_signed_integer(type) ? Magnitude{0, count - 1}
                                                      : Magnitude{-count / 2, (count / 2) - 1};
}

Magnitude covering(std::initializer_list<double> values) {
  return {std::min(values), std::max(values)};
}

Magnitude times(Magnitude left, Magnitude right) {
  return covering({left.lowest * right.lowest, left.lowest * right.highest,
                   left.highest * right.lowest, left.highest * right.highest});
}

Magnitude either_sign(Magnitude value) { return times(value, {-1, 1}); }

}  // namespace

Magnitudes::Magnitudes(const Stmt& code) {
  for (int round = 0; has_grown_ && round < most_rounds; ++round) {
    has_grown_ = false;
    learn(code);
  }
  if (!has_grown_) return;
  known_.clear();
  loops_.clear();
}

void Magnitudes::learn(const Stmt& stmt) {
  if (const auto* local = stmt->as<Declare>(); local != nullptr && !local->values.empty())
    include(local->symbol, of(local->values[0]));
  if (const auto* store = stmt->as<Store>()) include(store->target->symbol, of(store->value));
  if (const auto* atomic = stmt->as<Atomic>(); atomic != nullptr && atomic->result)
    include(atomic->result, of_type(atomic->result->type));
  if (const auto* call = stmt->as<Invoke>(); call != nullptr && call->result)
    include(call->result, of_type(call->result->type));
  if (const auto* loop = stmt->as<For>()) learn_index(*loop);
  if (const auto* loop = stmt->as<While>()) return learn_while(*loop);
  for_each_child(stmt, [&](const Stmt& child) { learn(child); });
}

void Magnitudes::learn_index(const For& loop) {
  const auto [begin, end, step] =
      loops_[loop.index] = {of(loop.begin), of(loop.end), of(loop.step)};
  const Magnitude way = times(step, {0, most_iterations});
  include(loop.index,
          {std::max(std::min(begin.lowest, end.lowest), begin.lowest + way.lowest),
           std::min(std::max(begin.highest, end.highest), begin.highest + way.highest)});
}

// In `for (s = 1; s < N; s *= 2)`, the condition holds until the step.
void Magnitudes::learn_while(const While& loop) {
  const SymbolMap<double> outer = ceilings_;
  const Expr& test = loop.condition;
  const std::vector<Stmt> statements = statements_of(block({loop.body, loop.step}));
  const auto* step = statements.empty() ? nullptr : statements.back()->as<Store>();
  if (step != nullptr && (test->is(Op::Less) || test->is(Op::LessEqual)) &&
      same(test->operands[0], step->target) && !step->target->symbol->is_matrix() &&
      !uses_of(block({statements.begin(), statements.end() - 1}))
           .written.contains(step->target->symbol)) {
    ceilings_[step->target->symbol] = of(test->operands[1]).highest;
  }
  for (const Stmt& stmt : statements) learn(stmt);
  ceilings_ = outer;
}

void Magnitudes::include(const Symbol& scalar, Magnitude value) {
  if (scalar->is_matrix() || !is_integer(scalar->type)) return;
  if (scalar->role != Role::Variable) {
    known_[scalar] = value;
    return;
  }
  const auto [entry, is_new] = known_.try_emplace(scalar, value);
  Magnitude& known = entry->second;
  const Magnitude before = known;
  // What grows goes at once to a few times a size, and then to any value.
  const auto widened = [&](double size) {
    if (size <= 0) return 0.0;
    return size <= 4 * largest_size ? 4 * largest_size : 0x1p64;
  };
  if (value.lowest < known.lowest) known.lowest = -widened(-value.lowest);
  if (value.highest > known.highest) known.highest = widened(value.highest);
  has_grown_ |= is_new || known != before;
}

Magnitude Magnitudes::of(const Expr& expr) const {
  const Magnitude any = of_type(expr->type);
  if (!is_integer(expr->type)) return any;
  if (expr->is_read()) {
    if (expr->symbol->role == Role::Size) return {0, largest_size};
    const Magnitude known = known_.contains(expr->symbol) ? known_.at(expr->symbol) : any;
    const double ceiling =
        ceilings_.contains(expr->symbol) ? ceilings_.at(expr->symbol) : any.highest;
    return {std::max(known.lowest, any.lowest), std::min(known.highest, ceiling)};
  }
  const Magnitude found = expr->is_literal() ? covering({static_cast<double>(expr->value.integer)})
                                             : of_operation(expr);
  if (any.lowest <= found.lowest && found.highest <= any.highest) return found;
  // Signed arithmetic never wraps.
  if (!is_signed_integer(expr->type) || expr->is(Op::Cast)) return any;
  return {std::max(found.lowest, any.lowest), std::min(found.highest, any.highest)};
}

LoopMagnitudes Magnitudes::of(const For& loop) const {
  if (loops_.contains(loop.index)) return loops_.at(loop.index);
  return {of(loop.begin), of(loop.end), of(loop.step)};
}

Magnitude Magnitudes::of_operation(const Expr& expr) const {
  if (expr->kind != ExprKind::Apply) return of_type(expr->type);
  const Magnitude left = of(expr->operands[expr->is(Op::Select) ? 1 : 0]);
  if (expr->is(Op::Cast)) {
    // The way through an unsigned long and back changes no value.
    const Expr& source = expr->operands[0];
    const bool returns =
        expr->type == Type::Long && source->type == Type::ULong && source->is(Op::Cast);
    return returns ? of(source->operands[0]) : left;
  }
  if (expr->is(Op::Negate)) return times(left, {-1, -1});
  if (expr->is(Op::Abs)) return {0, either_sign(left).highest};
  if (expr->operands.size() < 2) return of_type(expr->type);
  const Magnitude right = of(expr->operands.back());
  switch (expr->op) {
    case Op::Add: return {left.lowest + right.lowest, left.highest + right.highest};
    case Op::Subtract: return {left.lowest - right.highest, left.highest - right.lowest};
    case Op::Multiply: return times(left, right);
    case Op::Divide: return times(left, {right.lowest < 0 ? -1.0 : 0.0, 1});
    case Op::Remainder:
      return left.lowest < 0 ? either_sign(right) : Magnitude{0, either_sign(right).highest};
    case Op::ShiftRight: return times(left, {0, 1});
    case Op::ShiftLeft: return times(left, {1, std::exp2(std::clamp(right.highest, 0.0, 64.0))});
    case Op::BitAnd: return right.lowest >= 0 ? Magnitude{0, right.highest} : of_type(expr->type);
    case Op::Min:
      return {std::min(left.lowest, right.lowest), std::min(left.highest, right.highest)};
    case Op::Max:
      return {std::max(left.lowest, right.lowest), std::max(left.highest, right.highest)};
    case Op::Select: return covering({left.lowest, left.highest, right.lowest, right.highest});
    case Op::Clamp: {
      const Magnitude low = of(expr->operands[1]);
      return covering({low.lowest, low.highest, right.lowest, right.highest});
    }
    default: return of_type(expr->type);
  }
}

}  // namespace paracc::passes
