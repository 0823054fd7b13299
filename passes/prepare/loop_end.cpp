#include "passes/prepare/loop_end.h"

#include "ir/printer.h"
#include "passes/analysis/magnitudes.h"
#include "passes/support/linear.h"

namespace paracc::passes {
namespace {

// An unsigned counter that rises by less is taken not to wrap.
constexpr int64_t small_step = 1 << 16;

Op mirrored(Op comparison) {
  switch (comparison) {
    case Op::Less: return Op::Greater;
    case Op::LessEqual: return Op::GreaterEqual;
    case Op::Greater: return Op::Less;
    case Op::GreaterEqual: return Op::LessEqual;
    default: return comparison;
  }
}

// An unsigned difference may have wrapped, and so may what is not known.
bool may_be_huge(const Facts& facts, const Expr& value) {
  return !value || contains(facts.expanded(value), [](const Expr& part) {
    return part->is(Op::Subtract) || part->is(Op::Negate) || constant_of(part).value_or(0) < 0;
  });
}

class Stopper {
 public:
  Stopper(const LoopCounter& counter, const Facts& facts, const SymbolSet& sentinels,
          bool may_assume)
      : counter_(counter.variable),
        start_(counter.start),
        step_(counter.step),
        starts_from_data_(counter.starts_from_data),
        facts_(facts),
        sentinels_(sentinels),
        may_assume_(may_assume) {}

  Expr end_of(const Expr& test, bool is_alone) {
    if (test->is(Op::And)) {
      const Expr first = end_of(test->operands[0], false);
      const Expr second = end_of(test->operands[1], false);
      if (!first || !second || !is_harmless(second)) return nullptr;
      return direction() > 0 ? minimum(first, second) : maximum(first, second);
    }
    if (test->kind != ExprKind::Apply || !is_comparison(test->op)) return nullptr;
    const size_t side = mentions(test->operands[0], counter_->symbol) ? 0 : 1;
    const Expr& limit = test->operands[1 - side];
    const Op comparison = side == 0 ? test->op : mirrored(test->op);
    Expr tested = test->operands[side];
    if (tested->is(Op::Cast)) tested = tested->operands[0];
    const std::optional<int64_t> lead = lead_of(tested);
    if (!lead || !is_integer(limit->type) || !compares_exactly(comparison, limit->type, *lead) ||
        (can_wrap() && !stops_before_wrapping(comparison, limit, *lead))) {
      return nullptr;
    }
    const Expr wide = converted(Type::Long, limit);
    const bool is_inclusive = !is_strict(comparison) && comparison != Op::NotEqual;
    const Expr bound = subtract(with_room(limit, *lead, is_inclusive && !is_alone), integer(*lead));
    if (comparison == Op::NotEqual) return is_unit() && is_alone ? bound : nullptr;
    const bool rises = comparison == Op::Less || comparison == Op::LessEqual;
    if (comparison == Op::Equal || direction() == 0 || rises != (direction() > 0)) return nullptr;
    // A loop that rose to a huge limit alone would never end.
    const bool may_end_below = rises ? !is_alone : may_be_huge(facts_, limit);
    if (limit->type == Type::ULong && may_end_below && !assume(at_least(wide, integer(0))))
      return nullptr;
    found.may_start_beyond = rises && counter_->type == Type::ULong && may_start_huge();
    return is_strict(comparison) ? bound : tidy(add(bound, integer(rises ? 1 : -1)));
  }

  LoopEnd found;

 private:
  bool compares_exactly(Op comparison, Type common, int64_t lead) {
    if (holds_every_value(common, counter_->type)) return true;
    if (direction() <= 0 || lead < 0 || !start_ || bytes_of(common) < bytes_of(counter_->type))
      return false;
    if (comparison == Op::NotEqual) return is_constant(start_, 0);
    return is_nonnegative(start_) || facts_.lowest(start_).value_or(-1) >= 0 ||
           assume(at_least(start_, integer(0)));
  }

  // The end of the loop lies a little off its limit, and must still be a long. That moves no
  // counter's last value. For a lead alone, the launcher's check leaves the analyses more to go by.
  Expr with_room(const Expr& limit, int64_t lead, bool may_pass) const {
    Expr wide = converted(Type::Long, limit);
    if (limit->type != Type::Long || !(limit->is_literal() || reads_any(limit, sentinels_)) ||
        Magnitudes().of(limit).is_within(largest_bound) ||
        (!may_pass && facts_.in_terms_of(limit, is_given)))
      return wide;
    const int64_t above = -lead + (may_pass && direction() > 0 ? 1 : 0);
    const int64_t below = lead + (may_pass && direction() < 0 ? 1 : 0);
    if (above > 0) wide = minimum(wide, integer(INT64_MAX - above));
    return below > 0 ? maximum(wide, integer(INT64_MIN + below)) : wide;
  }

  // As where -1 stands for "none".
  bool may_start_huge() {
    if (starts_from_data_ || may_be_huge(facts_, start_)) return true;
    const Expr given = facts_.in_terms_of(start_, is_given);
    return given &&
           !reads_only(given, [](const Symbol& each) { return each->role == Role::Size; }) &&
           !assume(at_least(converted(Type::Long, start_), integer(0)));
  }

  bool assume(const Expr& condition) {
    if (is_constant(condition, 1)) return true;
    const Expr given = may_assume_ ? facts_.in_terms_of(condition, is_given) : nullptr;
    if (!given || !is_harmless(given) || is_constant(given, 0)) return false;
    found.assumptions.push_back(make(Check{
        Check::Kind::Require, given, "an unsigned counter may wrap unless " + to_text(given)}));
    return true;
  }

  int64_t direction() const { return constant_of(step_).value_or(1); }
  bool is_unit() const { return is_constant(step_, 1) || is_constant(step_, -1); }
  bool can_wrap() const { return counter_->type != Type::Int && counter_->type != Type::Long; }
  static bool is_strict(Op op) { return op == Op::Less || op == Op::Greater; }

  // The 1 of `i + 1 < n`.
  std::optional<int64_t> lead_of(const Expr& tested) const {
    if (same(tested, counter_)) return 0;
    const bool is_sum = tested->is(Op::Add) || tested->is(Op::Subtract);
    if (!is_sum || !same(tested->operands[0], counter_)) return std::nullopt;
    const std::optional<int64_t> amount = constant_of(tested->operands[1]);
    if (!amount || *amount < 0 || *amount >= small_step) return std::nullopt;
    return tested->is(Op::Add) ? *amount : -*amount;
  }

  bool stops_before_wrapping(Op comparison, const Expr& limit, int64_t lead) {
    if (lead == 0 && is_unit() && is_strict(comparison)) return true;
    if (bytes_of(counter_->type) < 4 || lead < 0 || (lead > 0 && may_be_huge(facts_, start_)))
      return false;
    if (comparison == Op::NotEqual) {
      return lead == 0 &&
             (counter_->type == Type::ULong ||
              (direction() > 0 ? start_ && is_constant(start_, 0) : is_constant(limit, 0)));
    }
    if (!step_->is_literal())
      return assume(both(at_least(step_, integer(0)), less(step_, integer(INT32_MAX))));
    if (direction() > 0) return direction() < small_step;
    const int64_t least = constant_of(limit).value_or(-1);
    return lead == 0 && least >= 0 && least >= -direction() - (is_strict(comparison) ? 1 : 0);
  }

  Expr counter_;
  Expr start_;
  Expr step_;
  bool starts_from_data_;
  const Facts& facts_;
  const SymbolSet& sentinels_;
  bool may_assume_;
};

}  // namespace

SymbolSet possible_sentinels(const Stmt& code) {
  SymbolSet sources = uses_of(code).read;
  std::erase_if(sources, [](const Symbol& symbol) {
    return !symbol->is_matrix() && symbol->role != Role::Argument;
  });
  const auto note = [&](const Symbol& symbol, const Expr& value) {
    if (contains(value, [](const Expr& part) {
          return part->is_literal() && is_integer(part->type) &&
                 !Magnitudes().of(part).is_within(largest_bound);
        }))
      sources.insert(symbol);
  };
  walk(code, [&](const Stmt& stmt) {
    if (const auto* store = stmt->as<Store>()) note(store->target->symbol, store->value);
    const auto* local = stmt->as<Declare>();
    if (local != nullptr && !local->values.empty()) note(local->symbol, local->values[0]);
  });
  return with_derived(std::move(sources), code);
}

LoopEnd end_of(const Expr& condition, const LoopCounter& counter, const Facts& facts,
               const SymbolSet& sentinels, bool may_assume) {
  Stopper stopper(counter, facts, sentinels, may_assume);
  stopper.found.end = stopper.end_of(condition, true);
  return stopper.found;
}

}  // namespace paracc::passes
