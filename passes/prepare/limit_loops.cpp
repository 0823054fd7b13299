// Passes subtract a loop's bounds, and add many steps at once to its index. That overflows near the
// ends of a long, which programs use for "no limit" and "nothing found". So the launcher refuses
// such bounds where it can see them, and any other loop that may have them is marked.
#include <fmt/format.h>

#include <algorithm>

#include "passes/analysis/facts.h"
#include "passes/analysis/magnitudes.h"
#include "passes/passes.h"
#include "passes/support/linear.h"

namespace paracc::passes {
namespace {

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
  explicit Limiter(const Function& kernel)
      : facts_(kernel), magnitudes_(kernel.body), required_(facts_.assumptions()) {}

  Stmt visit(const Stmt& stmt) {
    const bool is_extreme = stmt->as<For>() != nullptr && may_be_extreme(stmt);
    Stmt result = map_children(stmt, [&](const Stmt& child) { return visit(child); });
    if (!is_extreme) return result;
    For loop = *result->as<For>();
    loop.may_be_extreme = true;
    return make(std::move(loop), stmt->range);
  }

  std::vector<Stmt> checks;

 private:
  bool may_be_extreme(const Stmt& stmt) {
    const For& loop = *stmt->as<For>();
    const std::vector<Doubt> doubts = doubts_about(loop, magnitudes_);
    // A loop that a jump stops has good reason for any end.
    return !doubts.empty() && (escaping_jump(loop.body) || !require(doubts, stmt));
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
  Magnitudes magnitudes_;
  std::vector<Expr> required_;
};

}  // namespace

void limit_loops(Function& kernel, Context& /*context*/) {
  Limiter limiter(kernel);
  const Stmt body = limiter.visit(kernel.body);
  kernel.body = block({block(limiter.checks), body});
}

void limit_loops_of_region(Function& kernel) {
  Limiter limiter(kernel);
  kernel.body = limiter.visit(kernel.body);
  for (const Stmt& stmt : limiter.checks) {
    // The host runs the region instead, so the values are of no interest.
    Check check = *stmt->as<Check>();
    check.shown.clear();
    kernel.requirements.push_back(make(std::move(check), stmt->range));
  }
}

}  // namespace paracc::passes
