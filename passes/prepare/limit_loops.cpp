// Passes subtract a loop's bounds, and add many steps at once to its index. That overflows near the
// ends of a long, which programs use for "no limit" and "nothing found". So the launcher refuses
// such bounds where it can see them, and any other loop that may have them counts from zero.
#include <fmt/format.h>

#include <algorithm>

#include "passes/analysis/facts.h"
#include "passes/analysis/magnitudes.h"
#include "passes/passes.h"
#include "passes/support/linear.h"
#include "passes/support/substitute.h"

namespace paracc::passes {
namespace {

// These leave room for a step of each thread.
constexpr int64_t largest_bound = 9'000'000'000'000'000'000;
constexpr int64_t largest_step = int64_t{1} << 42;
// With no longer a step, a loop that is to end near the end of a long never gets there.
constexpr double short_step = 1 << 10;

// A value that may be above the limit, or below it if that is negative.
struct Doubt {
  Expr value;
  int64_t limit;
};

std::vector<Doubt> doubts_about(const For& loop, const Magnitudes& magnitudes) {
  const auto [begin, end, step] = magnitudes.of(loop);
  std::vector<Doubt> doubts;
  const auto examine = [&](const Expr& value, Magnitude found, int64_t limit) {
    const auto real = static_cast<double>(limit);
    if (limit > 0 ? found.highest > real : found.lowest < real) doubts.push_back({value, limit});
  };
  const Expr way = tidy(subtract(loop.end, loop.begin));
  const Magnitude cancelled = magnitudes.of(way);
  const Magnitude distance{std::max(end.lowest - begin.highest, cancelled.lowest),
                           std::min(end.highest - begin.lowest, cancelled.highest)};
  // As the `n - 1` that `i + 1 < n` becomes may. The launcher's check would find that too.
  const auto may_overflow = [&](const Expr& part) {
    return (part->is(Op::Add) || part->is(Op::Subtract)) && part->operands[1]->is_literal() &&
           !magnitudes.of(part).is_within(largest_bound);
  };
  const bool is_own_count =
      step.lowest >= 0 && is_constant(loop.begin, 0) && !contains(loop.end, may_overflow);
  for (const int64_t side : {-1, 1}) {
    const bool may_go_there = side > 0 ? step.highest > 0 : step.lowest < 0;
    const bool may_go_back = side > 0 ? step.lowest < 0 : step.highest > 0;
    const bool may_get_there = may_go_there && !step.is_within(short_step);
    examine(loop.begin, begin, side * largest_bound);
    examine(loop.step, step, side * largest_step);
    if (may_get_there && !same(way, loop.end)) examine(loop.end, end, side * largest_bound);
    if (may_get_there || (may_go_back && !is_own_count))
      examine(way, distance, side * largest_bound);
  }
  return doubts;
}

// As trip_count, but right for any values.
Expr exact_trip_count(const For& loop, Magnitude step) {
  if (is_constant(loop.step, 1) && !escaping_jump(loop.body))
    return subtract(maximum(loop.end, loop.begin), loop.begin);
  const auto bits_of = [](const Expr& value) { return converted(Type::ULong, value); };
  const Expr one = integer(1, Type::ULong);
  const auto count = [&](const Expr& low, const Expr& high, const Expr& stride) {
    const Expr steps = divide(subtract(subtract(bits_of(high), bits_of(low)), one), stride);
    const Expr most = integer(INT64_MAX - 1, Type::ULong);
    return choose(less(low, high), converted(Type::Long, add(minimum(steps, most), one)),
                  integer(0));
  };
  const Expr stride = bits_of(loop.step);
  Expr up = count(loop.begin, loop.end, stride);
  if (step.lowest >= 0) return up;
  return choose(less(loop.step, integer(0)),
                count(loop.end, loop.begin, subtract(integer(0, Type::ULong), stride)), up);
}

Stmt counted_from_zero(For loop, SourceRange range, Magnitude step) {
  const std::string name = loop.index->name;
  const bool may_cross_all = !step.is_within(short_step) && !is_constant(loop.begin, 0);
  std::vector<Stmt> statements;
  loop.begin = bind_once(loop.begin, name + "_first", statements);
  loop.end = bind_once(loop.end, name + "_end", statements);
  loop.step = bind_once(loop.step, name + "_step", statements);
  For counted = loop;
  counted.index =
      make_symbol({.name = name + "_turn", .role = Role::Index, .range = loop.index->range});
  counted.begin = integer(0);
  counted.end = exact_trip_count(loop, step);
  if (!is_constant(loop.step, 1)) counted.end = bind_once(counted.end, name + "_turns", statements);
  counted.step = integer(1);
  const Type sum = may_cross_all ? Type::ULong : Type::Long;
  const Expr way = multiply(converted(sum, read(counted.index)), converted(sum, loop.step));
  const Symbol index = new_constant(name, Type::Long);
  counted.body =
      block({declare(index, converted(Type::Long, add(converted(sum, loop.begin), way)), range),
             substitute(loop.body, {.symbols = {{loop.index, index}}})});
  statements.push_back(make(std::move(counted), range));
  return block(statements);
}

// Whether the doubts are unfounded, as the launcher can tell; or null. `shown` gets what it reads.
Expr fitting(const std::vector<Doubt>& doubts, const Facts& facts, SymbolSet& shown) {
  Expr fits = boolean(true);
  for (const auto& [value, limit] : doubts) {
    const Expr extreme =
        limit > 0 ? facts.upper_bound(value, is_given) : facts.lower_bound(value, is_given);
    if (!extreme) return nullptr;
    fits = both(fits,
                limit > 0 ? at_most(extreme, integer(limit)) : at_least(extreme, integer(limit)));
    shown.merge(symbols_of(extreme));
  }
  return is_constant(fits, 0) ? nullptr : fits;
}

class Limiter {
 public:
  Limiter(const Function& kernel, bool is_analysed)
      : facts_(kernel),
        data_(holders_of_data(kernel.body)),
        is_analysed_(is_analysed),
        magnitudes_(kernel.body),
        required_(facts_.assumptions()) {}

  Stmt visit(const Stmt& stmt) {
    const auto* loop = stmt->as<For>();
    const bool recounts = loop != nullptr && must_recount(stmt);
    const Stmt result = map_children(stmt, [&](const Stmt& child) { return visit(child); });
    return recounts ? counted_from_zero(*result->as<For>(), stmt->range, magnitudes_.of(*loop).step)
                    : result;
  }

  std::vector<Stmt> checks;

 private:
  bool must_recount(const Stmt& stmt) {
    const For& loop = *stmt->as<For>();
    const std::vector<Doubt> doubts = doubts_about(loop, magnitudes_);
    if (doubts.empty()) return false;
    // In order and by ones, an index stops at its end. One that a jump stops may have any end.
    const bool is_by_ones = magnitudes_.of(loop).step.is_within(1);
    const bool has_jump = escaping_jump(loop.body) != nullptr;
    if (has_jump ? is_by_ones : require(doubts, stmt)) return false;
    if (is_analysed_) return loop.parallelism || !is_by_ones;
    // The analyses lose by it, unless they know nothing of the bounds anyway.
    return std::ranges::any_of(doubts, [&](const Doubt& each) {
      return each.value->is_literal() || reads_any(each.value, data_);
    });
  }

  bool require(const std::vector<Doubt>& doubts, const Stmt& loop) {
    SymbolSet shown;
    Expr fits = fitting(doubts, facts_, shown);
    if (!fits) return false;
    for (const Expr& condition : facts_.conditions_around(loop)) {
      if (is_harmless(condition)) fits = either(negation(condition), fits);
    }
    const auto says_it = [&](const Expr& other) { return same(other, fits); };
    if (is_constant(fits, 1) || std::ranges::any_of(required_, says_it)) return true;
    required_.push_back(fits);
    const std::string text =
        fmt::format("the loop over {} has a bound or a length beyond 9e18, or a step beyond 2^42",
                    loop->as<For>()->index->name);
    checks.push_back(
        make(Check{Check::Kind::Require, fits, text, {shown.begin(), shown.end()}}, loop->range));
    return true;
  }

  Facts facts_;
  SymbolSet data_;
  bool is_analysed_;
  Magnitudes magnitudes_;
  std::vector<Expr> required_;
};

}  // namespace

void limit_loops(Function& kernel, Context& /*context*/) {
  Limiter limiter(kernel, false);
  const Stmt body = limiter.visit(kernel.body);
  kernel.body = block({block(limiter.checks), body});
}

void limit_loops_of_region(Function& kernel) {
  Limiter limiter(kernel, false);
  limiter.visit(kernel.body);
  for (const Stmt& stmt : limiter.checks) {
    // The host runs the region instead, so the values are of no interest.
    Check check = *stmt->as<Check>();
    check.shown.clear();
    kernel.requirements.push_back(make(std::move(check), stmt->range));
  }
}

void limit_other_loops(Function& kernel, Context& /*context*/) {
  kernel.body = Limiter(kernel, true).visit(kernel.body);
}

}  // namespace paracc::passes
