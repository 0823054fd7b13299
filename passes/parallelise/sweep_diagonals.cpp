// The wavefronts that no clause can describe: over a triangle, with a loop that counts down, with
// parallel loops inside, or with a row that is cut into several loops, as a factorisation's is.
#include <cstdlib>

#include "passes/analysis/reordering.h"
#include "passes/journal.h"
#include "passes/passes.h"
#include "passes/reshape/pending.h"
#include "passes/support/clauses.h"
#include "passes/support/linear.h"
#include "passes/support/substitute.h"

namespace paracc::passes {
namespace {

constexpr int steepest_slope = 2;

bool has_unit_step(const For& loop) { return std::abs(constant_of(loop.step).value_or(0)) == 1; }

bool has_fixed_bounds(const For& loop) {
  return is_harmless(loop.begin) && is_harmless(loop.end) && is_stable(loop.begin) &&
         is_stable(loop.end) && !loop.may_be_extreme;
}

Expr at(const Expr& bound, const Symbol& index, const Expr& value) {
  return tidy(substitute(bound, {.values = {{index, value}}}));
}

// The loop with its whole body as one inner loop, in the same order. Null if that cannot be.
Stmt with_one_row(const Facts& facts, const Stmt& loop) {
  For outer = *loop->as<For>();
  const std::vector<Stmt> statements = statements_of(outer.body);
  const auto is_plain = [](const Stmt& stmt) {
    const auto* each = stmt->as<For>();
    return each != nullptr && has_unit_step(*each) && has_fixed_bounds(*each) &&
           !has_directives(stmt) && !each->promised && !escaping_jump(each->body);
  };
  if (statements.empty() || !is_plain(loop) || !is_plain(statements[0])) return nullptr;
  if (statements.size() == 1) return loop;

  For row = *statements[0]->as<For>();
  row.index = make_symbol(*row.index);
  row.end = row.begin;
  std::vector<std::pair<Expr, Stmt>> parts;  // each with its end
  auto rest = statements.begin();
  for (; rest != statements.end() && is_plain(*rest); ++rest) {
    const For& part = *(*rest)->as<For>();
    const Expr least_length = facts.lower_bound(subtract(part.end, part.begin), is_given);
    if (!is_constant(part.step, 1) || !same(tidy(part.begin), tidy(row.end)) || !least_length ||
        !is_nonnegative(least_length)) {
      break;
    }
    parts.emplace_back(row.end = part.end,
                       duplicate(part.body, {.symbols = {{part.index, row.index}}}));
  }
  if (parts.empty()) return nullptr;
  if (rest != statements.end()) {
    row.end = tidy(add(row.end, integer(1)));
    parts.emplace_back(row.end, duplicate(block({rest, statements.end()})));
  }
  row.body = parts.back().second;
  for (auto part = parts.rbegin() + 1; part != parts.rend(); ++part)
    row.body = branch(less(read(row.index), part->first), part->second, row.body);
  outer.body = make(std::move(row), statements[0]->range);
  return make(std::move(outer), loop->range);
}

// In the same order, but the inner loop counts diagonals.
Stmt slanted(const Stmt& nest, int slope) {
  For outer = *nest->as<For>();
  const For& inner = *outer.body->as<For>();
  const Expr lead = multiply(read(outer.index), integer(slope * outer.step->value.integer));
  const auto diagonal_of = [&](const Expr& value) {
    return tidy(add(multiply(value, inner.step), lead));
  };
  const Symbol diagonal = new_index("diagonal");
  const Expr column = tidy(multiply(subtract(read(diagonal), lead), inner.step));
  outer.body = make(range_loop(diagonal, diagonal_of(inner.begin), diagonal_of(inner.end),
                               duplicate(inner.body, {.values = {{inner.index, column}}})),
                    outer.body->range);
  return make(std::move(outer), nest->range);
}

// With the diagonals outermost. Null unless the bounds are linear.
Stmt by_diagonals(const Stmt& slanted) {
  const For& rows = *slanted->as<For>();
  const For& diagonals = *rows.body->as<For>();
  const bool rises = is_constant(rows.step, 1);
  const Expr lowest = rises ? rows.begin : tidy(add(rows.end, integer(1)));
  const Expr highest = rises ? tidy(subtract(rows.end, integer(1))) : rows.begin;
  const Symbol row = make_symbol(*rows.index);
  Expr begin = lowest;
  Expr end = tidy(add(highest, integer(1)));
  Expr is_inside = boolean(true);
  std::vector<Expr> extremes;
  for (const bool is_end : {false, true}) {
    const Expr& bound = is_end ? diagonals.end : diagonals.begin;
    const int64_t rise = linear_of(bound).coefficient_of(rows.index);
    const Expr rest = tidy(subtract(bound, multiply(read(rows.index), integer(rise))));
    if (mentions(rest, rows.index)) return nullptr;
    extremes.push_back(at(bound, rows.index, (rise > 0) == is_end ? highest : lowest));
    if (std::abs(rise) != 1) {
      is_inside = both(is_inside, binary(is_end ? Op::Less : Op::GreaterEqual,
                                         read(diagonals.index), at(bound, rows.index, read(row))));
      continue;
    }
    // The first row on the far side of the bound.
    const Expr distance = subtract(read(diagonals.index), rest);
    const Expr turn = tidy(rise > 0 ? add(distance, integer(1)) : subtract(integer(0), distance));
    if ((rise > 0) == is_end) {
      begin = maximum(begin, turn);
    } else {
      end = minimum(end, turn);
    }
  }
  const Stmt body = substitute(diagonals.body, {.symbols = {{rows.index, row}}});
  const Stmt across = make(range_loop(row, begin, end, branch(is_inside, body)), slanted->range);
  return make(range_loop(diagonals.index, extremes[0], extremes[1], across), rows.body->range);
}

class Sweeper {
 public:
  Sweeper(const Function& kernel, Journal* journal) : facts_(kernel), journal_(journal) {}

  Stmt visit(const Stmt& stmt, size_t held_around) {
    const size_t held = ordered_levels(stmt, held_around);
    if (Stmt diagonals = held == 0 && stmt->as<For>() != nullptr ? swept(stmt) : nullptr)
      return diagonals;
    return map_children(stmt, [&](const Stmt& child) { return visit(child, held); });
  }

 private:
  Stmt swept(const Stmt& loop) {
    const Stmt nest = with_one_row(facts_, loop);
    if (!nest) return nullptr;
    const std::vector<Stmt> parts = statements_of(loop->as<For>()->body);
    if (!judge(facts_, parts[0]).is_held_by_matrices() ||
        !judge(facts_, loop).is_held_by_matrices())
      return nullptr;
    // A loop further in that runs in order is the better one to turn.
    const auto is_in_order = [&](const Stmt& inner) {
      return header_of(inner) != nullptr && !judge(facts_, inner).obstacles.empty();
    };
    if (contains(parts[0]->as<For>()->body, is_in_order)) return nullptr;
    for (int slope = 1; slope <= steepest_slope; ++slope) {
      const Stmt trial = slanted(nest, slope);
      facts_.learn(trial);
      if (interchange_obstacle(facts_, {trial, trial->as<For>()->body}, {1, 0})) continue;
      Stmt result = by_diagonals(trial);
      if (!result) break;
      facts_.learn(result);
      if (!judge(facts_, result->as<For>()->body).obstacles.empty()) continue;
      record_change(journal_, loop, "runs in parallel along each diagonal");
      record_change(journal_, parts[0], "becomes a loop over diagonals, which runs in order");
      return result;
    }
    facts_.learn(loop);
    return nullptr;
  }

  Facts facts_;
  Journal* journal_;
};

}  // namespace

void sweep_diagonals(Function& kernel, Context& context) {
  kernel.body = Sweeper(kernel, context.options.journal).visit(kernel.body, 0);
}

}  // namespace paracc::passes
