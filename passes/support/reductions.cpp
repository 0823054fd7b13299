#include "passes/support/reductions.h"

#include <limits>

#include "ir/diagnostic.h"

namespace paracc::passes {
namespace {

Expr extreme(Type type, bool highest) {
  if (is_floating(type)) {
    const double infinity = std::numeric_limits<double>::infinity();
    return literal(type, {.real = highest ? infinity : -infinity});
  }
  if (type == Type::Bool) return boolean(highest);
  const uint64_t ones = ~uint64_t{0} >> (64 - 8 * bytes_of(type));
  if (!is_signed_integer(type)) return integer(highest ? static_cast<int64_t>(ones) : 0, type);
  const auto largest = static_cast<int64_t>(ones >> 1);
  return integer(highest ? largest : -largest - 1, type);
}

Op operation_of(Combiner combiner) {
  switch (combiner) {
    case Combiner::Sum: return Op::Add;
    case Combiner::Product: return Op::Multiply;
    case Combiner::Min: return Op::Min;
    case Combiner::Max: return Op::Max;
    case Combiner::Fmin: return Op::Fmin;
    case Combiner::Fmax: return Op::Fmax;
    case Combiner::LogAddExp: return Op::LogAddExp;
    case Combiner::And: return Op::BitAnd;
    case Combiner::Or: return Op::BitOr;
    case Combiner::Xor: return Op::BitXor;
    case Combiner::Least: return Op::Less;
    case Combiner::Greatest: return Op::Greater;
    case Combiner::Replace: break;
  }
  throw InternalError("Replace is no operation");
}

}  // namespace

bool picks(Combiner combiner) { return combiner >= Combiner::Least; }

bool counts_repeats(Combiner combiner) {
  return combiner == Combiner::Sum || combiner == Combiner::Product || combiner == Combiner::Xor ||
         combiner == Combiner::LogAddExp;
}

bool rounds(Combiner combiner, Type type) { return counts_repeats(combiner) && is_floating(type); }

Expr identity(Combiner combiner, Type type) {
  switch (combiner) {
    case Combiner::Sum: return is_floating(type) ? literal(type, {.real = -0.0}) : integer(0, type);
    case Combiner::Product: return integer(1, type);
    case Combiner::Min:
    case Combiner::Least: return extreme(type, true);
    case Combiner::Max:
    case Combiner::LogAddExp:
    case Combiner::Greatest: return extreme(type, false);
    case Combiner::Fmin:
    case Combiner::Fmax: return literal(type, {.real = std::numeric_limits<double>::quiet_NaN()});
    case Combiner::And: return converted(type, integer(-1));
    default: return integer(0, type);
  }
}

Expr differs_from_identity(Combiner combiner, const Expr& value) {
  const Expr neutral = identity(combiner, value->type);
  if (combiner == Combiner::Fmin || combiner == Combiner::Fmax) return equal(value, value);
  Expr differs = binary(Op::NotEqual, value, neutral);
  if (combiner != Combiner::Sum || is_integer(value->type)) return differs;
  return either(differs, negation(apply(Op::SignBit, Type::Bool, {value})));
}

Expr combine(Combiner combiner, const Expr& old, const Expr& fresh) {
  if (picks(combiner)) return choose(binary(operation_of(combiner), fresh, old), fresh, old);
  return converted(old->type, binary(operation_of(combiner), old, fresh));
}

Stmt accumulate(Combiner combiner, const Expr& target, const Expr& operand, SourceRange range) {
  if (combiner == Combiner::Sum && operand->is(Op::Negate)) {
    return assign(target, subtract(target, operand->operands[0]), range);
  }
  return assign(target, combine(combiner, target, operand), range);
}

Stmt rewrite_updates(const Stmt& stmt,
                     const std::function<Stmt(const Stmt&, const Update&)>& change) {
  if (const std::optional<Update> update = match_update(stmt)) return change(stmt, *update);
  return map_children(stmt, [&](const Stmt& child) { return rewrite_updates(child, change); });
}

Stmt add_companion(const Stmt& body, const Symbol& chosen, const Symbol& companion,
                   const Expr& value) {
  return rewrite(body, [&](const Stmt& stmt) {
    const auto* store = stmt->as<Store>();
    const auto* atomic = stmt->as<Atomic>();
    if ((store != nullptr && store->target->symbol == chosen) ||
        (atomic != nullptr && atomic->result == chosen)) {
      return block({stmt, assign(read(companion), value, stmt->range)});
    }
    if (stmt->as<For>() == nullptr) return stmt;
    For loop = *stmt->as<For>();
    if (!loop.parallelism) return stmt;
    bool carried = false;
    for (Reduction& reduction : loop.parallelism->reductions) {
      if (reduction.values[0] != chosen || !picks(reduction.combiner)) continue;
      reduction.values.push_back(companion);
      carried = true;
    }
    // A loop that assigns it in some other pattern has the same value to hand on from any
    // iteration.
    if (!carried && uses_of(loop.body).written.contains(companion)) {
      loop.parallelism->reductions.push_back({Combiner::Replace, {companion}});
    }
    return make(std::move(loop), stmt->range);
  });
}

}  // namespace paracc::passes
