// Gives the outermost parallel loops to threads. A loop that may have too few iterations for them
// gets a second version, in which the loops inside it have the threads.
#include <algorithm>

#include "passes/analysis/facts.h"
#include "passes/cpu/loops.h"
#include "passes/cpu/parts.h"
#include "passes/passes.h"
#include "passes/support/clauses.h"
#include "passes/support/substitute.h"

namespace paracc::passes {
namespace {

constexpr int64_t assumed_turns = 16;

class Threader {
 public:
  Threader(const Function& kernel, int64_t grain) : facts_(kernel), grain_(grain) {}

  // `repeats` says that a loop around the statement runs it over and over.
  Stmt visit(const Stmt& stmt, bool repeats) {
    const auto with_inner_threads = [&](const Stmt& whole) {
      return map_children(whole, [&](const Stmt& child) {
        return visit(child, repeats || header_of(whole) != nullptr);
      });
    };
    if (!is_parallel(stmt)) return with_inner_threads(stmt);
    if (!is_harmless(trip_count(*stmt->as<For>()))) {
      // With its count in a constant, the work can be told from it.
      std::vector<Stmt> bounds;
      For plain = with_plain_bounds(*stmt->as<For>(), bounds);
      const Stmt counted = block({block(bounds), make(std::move(plain), stmt->range)});
      facts_.learn(counted);
      if (!bounds.empty()) return visit(counted, repeats);
    }
    // A short loop is not worth a second version of a loop around it.
    if (repeats && facts_.highest(trip_count(*stmt->as<For>())).value_or(INT64_MAX) < grain_ &&
        !has_large_loop(stmt->as<For>()->body))
      return stmt;
    const Expr work = work_of(stmt, uses_of(stmt));
    if (facts_.highest(work).value_or(INT64_MAX) < 2 * grain_) return stmt;
    const Expr is_large = at_least(work, integer(2 * grain_));
    const std::vector<Stmt> band = band_of(stmt);
    Expr suits = repeats ? is_large : boolean(true);
    Stmt threaded;
    if (!band.empty()) {
      threaded = shared_out(band, repeats || is_large->is_literal() ? nullptr : is_large);
    } else if (const std::optional<PartedLoop> parts = in_parts(stmt, work, grain_)) {
      threaded = parts->code;
      suits = both(suits, parts->is_possible);
    } else {
      return with_inner_threads(stmt);
    }

    const Stmt copy = duplicate(stmt);
    facts_.learn(copy);
    const std::vector<Stmt> levels = perfect_nest(copy);
    const std::vector<Stmt> outer(levels.begin(),
                                  levels.begin() + std::max<ptrdiff_t>(std::ssize(band), 1));
    const Stmt inner = visit(body_of(outer), true);
    const Expr count = product(trip_counts(band.empty() ? std::vector{stmt} : band));
    if (inner != body_of(outer) && is_harmless(count))
      suits = both(suits, at_least(count, apply(Op::CpuThreads, Type::Int, {})));
    return branch(suits, threaded, nested(outer, inner), stmt->range);
  }

 private:
  // The independent loops from here on, but for one that vectors are better at.
  static std::vector<Stmt> band_of(const Stmt& stmt) {
    std::vector<Stmt> band = rectangular_nest(stmt);
    const auto can_join = [&](const Stmt& level) {
      const For& loop = *level->as<For>();
      return is_independent(level) &&
             (level == stmt || (has_long_loop(loop.body) && loop.step->is_literal() &&
                                is_stable(loop.begin) && is_stable(loop.end)));
    };
    band.erase(std::ranges::find_if_not(band, can_join), band.end());
    if (band.size() > 1 && (!stmt->as<For>()->step->is_literal() || escaping_jump(body_of(band))))
      band.resize(1);
    return band;
  }

  static bool has_large_loop(const Stmt& code) {
    return contains(code, [](const Stmt& stmt) {
      return stmt->as<For>() != nullptr && reads_only(stmt->as<For>()->end, is_given) &&
             !is_brief(stmt);
    });
  }

  // An estimate that reads nothing of what `nest` declares or changes.
  Expr work_of(const Stmt& stmt, const Uses& nest) const {
    if (!has_loop(stmt)) {
      int64_t statements = 0;
      walk(stmt, [&](const Stmt& /*inner*/) { ++statements; });
      return integer(statements);
    }
    // The heaviest of the inner loops stands for them all, which keeps the formula short.
    Expr heaviest = integer(1);
    const auto weight = [](const Expr& work) {
      int64_t factors = 0;
      walk(work, [&](const Expr& part) { factors += part->is_read() ? 1 : 0; });
      return std::pair(factors, constant_of(work).value_or(0));
    };
    for_each_child(stmt, [&](const Stmt& child) {
      const Expr work = work_of(child, nest);
      if (weight(work) > weight(heaviest)) heaviest = work;
    });
    if (header_of(stmt) == nullptr) return heaviest;
    const Expr turns = stmt->as<For>() != nullptr ? turns_of(*stmt->as<For>(), nest) : nullptr;
    if (!turns && constant_of(heaviest).value_or(0) > grain_) return heaviest;
    return multiply(turns ? turns : integer(assumed_turns), heaviest);
  }

  Expr turns_of(const For& loop, const Uses& nest) const {
    Expr turns = facts_.upper_bound(trip_count(loop), [&](const Symbol& symbol) {
      return !nest.declared.contains(symbol) && !nest.written.contains(symbol);
    });
    const bool is_useful =
        turns && is_harmless(turns) && constant_of(turns).value_or(0) < INT16_MAX;
    if (is_useful) return turns;
    return reads_any(trip_count(loop), nest.declared) || !is_harmless(trip_count(loop))
               ? nullptr
               : trip_count(loop);
  }

  // A loop inside has a count that data or an outer index decides, and that no tile's end explains.
  bool is_uneven(const Stmt& body, SymbolSet own) const {
    walk(body, [&](const Stmt& stmt) {
      const auto* local = stmt->as<Declare>();
      if (local != nullptr && local->symbol->role == Role::Constant && local->values.size() == 1 &&
          !reads_any(local->values[0], own))
        own.erase(local->symbol);
    });
    return contains(body, [&](const Stmt& stmt) {
      const auto* loop = stmt->as<For>();
      if (loop == nullptr) return stmt->as<While>() != nullptr;
      const Expr turns = trip_count(*loop);
      return reads_any(turns, own) && facts_.highest(turns).value_or(INT64_MAX) > widest_tile;
    });
  }

  Stmt shared_out(const std::vector<Stmt>& band, const Expr& is_worthwhile) const {
    std::vector<Stmt> statements;
    For loop = with_plain_bounds(*band[0]->as<For>(), statements);
    loop.sharing = {static_cast<int>(band.size()), is_worthwhile,
                    is_uneven(body_of(band), uses_of(band[0]).declared)};
    statements.push_back(make(std::move(loop), band[0]->range));
    return block(statements);
  }

  Facts facts_;
  int64_t grain_;
};

}  // namespace

void use_threads(Function& kernel, Context& context) {
  kernel.body = Threader(kernel, context.options.grain).visit(kernel.body, false);
}

}  // namespace paracc::passes
