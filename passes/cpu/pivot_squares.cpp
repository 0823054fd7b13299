// A variance in one sweep, where the source has two. The first also sums the distances from a
// pivot, and their squares, from which those from any centre follow. The second runs only if that
// would lose digits.
#include <algorithm>

#include "passes/analysis/formulas.h"
#include "passes/cpu/loops.h"
#include "passes/passes.h"
#include "passes/support/clauses.h"
#include "passes/support/reductions.h"

namespace paracc::passes {
namespace {

// The sum about the pivot may be this many times the result, which costs 3 bits.
constexpr int64_t most_cancelled = 8;

struct Squares {
  Symbol total;
  Expr value;  // in terms of the first nest's indices
  Expr centre;
};

bool have_same_turns(const Stmt& first, const Stmt& second) {
  const For& one = *first->as<For>();
  const For& other = *second->as<For>();
  const auto is_plain = [](const Expr& bound) { return is_stable(bound) && is_harmless(bound); };
  return is_parallel(first) && is_parallel(second) && is_plain(one.begin) && is_plain(one.end) &&
         is_constant(one.step, 1) && same(one.begin, other.begin) && same(one.end, other.end) &&
         same(one.step, other.step);
}

// What the last statement sums, if the first goes through the same values.
std::optional<Squares> squares_of(const std::vector<Stmt>& span) {
  const std::vector<Stmt> first = rectangular_nest(span.front());
  const std::vector<Stmt> second = rectangular_nest(span.back());
  const auto may_stop = [](const Stmt& stmt) { return escaping_jump(stmt) || has_output(stmt); };
  if (first.empty() || !std::ranges::equal(first, second, have_same_turns) ||
      is_brief(span.front()) || has_loop(body_of(first)) || may_stop(body_of(first)) ||
      may_stop(body_of(second)) || may_stop(block(span)))
    return std::nullopt;
  const Uses last = uses_of(span.back());
  if (last.written.size() != 1) return std::nullopt;
  const Symbol& total = *last.written.begin();
  if (total->is_matrix() || total->type < Type::Float) return std::nullopt;
  const Expr difference = squared_difference(term_of(body_of(second), total));
  if (!difference || difference->type != total->type) return std::nullopt;

  Substitution indices;
  for (size_t level = 0; level < first.size(); ++level)
    indices.symbols[second[level]->as<For>()->index] = first[level]->as<For>()->index;
  Uses changing = uses_of(block(span));
  changing.written.merge(uses_of(block({span.begin() + 1, span.end() - 1})).declared);
  for (const size_t side : {0, 1}) {
    const Expr value = substitute(difference->operands[side], indices);
    const Expr& centre = difference->operands[1 - side];
    bool is_shared = false;
    walk_exprs(body_of(first), [&](const Expr& expr) { is_shared |= same(expr, value); });
    if (is_shared && reads_matrix(value) && !reads_any(value, changing.written) &&
        !reads_any(centre, last.declared))
      return Squares{total, value, centre};
  }
  return std::nullopt;
}

// Halfway between the first value and the last, which is seldom far from a mean.
Expr pivot_of(const std::vector<Stmt>& nest, const Expr& value) {
  Substitution first;
  Substitution last;
  for (const Stmt& level : nest) {
    const For& loop = *level->as<For>();
    first.values[loop.index] = loop.begin;
    last.values[loop.index] = subtract(loop.end, integer(1, loop.index->type));
  }
  return divide(add(substitute(value, first), substitute(value, last)), integer(2, value->type));
}

void merge(const Squares& squares, Stmt& earlier, Stmt& later) {
  const Type type = squares.total->type;
  const Expr zero = integer(0, type);
  const SourceRange range = later->range;
  std::vector<Stmt> nest = rectangular_nest(earlier);
  const Expr count = product(trip_counts(nest));
  const Expr has_turns = less(integer(0), count);
  const Symbol pivot = new_constant("pivot", type);
  const Symbol distance = new_constant("distance", type);
  const Symbol distances = new_variable("distances", type);
  const Symbol about_pivot = new_variable(squares.total->name + "_about_pivot", type);
  const Stmt start =
      block({declare(pivot, choose(has_turns, pivot_of(nest, squares.value), zero), range),
             declare(distances, zero), declare(about_pivot, zero)});
  const Stmt body = block(
      {body_of(nest), declare(distance, subtract(squares.value, read(pivot)), range),
       accumulate(Combiner::Sum, read(distances), read(distance)),
       accumulate(Combiner::Sum, read(about_pivot), multiply(read(distance), read(distance)))});
  for (Stmt& level : nest) {
    For loop = *level->as<For>();
    for (const Symbol& sum : {distances, about_pivot})
      loop.parallelism->reductions.push_back({.values = {sum}});
    level = make(std::move(loop), level->range);
  }
  earlier = block({start, nested(nest, body)});

  const Symbol gap = new_constant("gap", type);
  const Symbol result = new_constant(squares.total->name + "_about_centre", type);
  const Expr per_gap =
      add(multiply(integer(2, type), read(distances)), multiply(converted(type, count), read(gap)));
  const Expr is_accurate =
      both(apply(Op::IsFinite, Type::Bool, {read(result)}),
           at_most(read(about_pivot), multiply(integer(most_cancelled, type), read(result))));
  later =
      block({declare(gap, choose(has_turns, subtract(read(pivot), squares.centre), zero), range),
             declare(result, add(read(about_pivot), multiply(read(gap), per_gap))),
             branch(both(has_turns, is_accurate),
                    accumulate(Combiner::Sum, read(squares.total), read(result)), later)});
}

}  // namespace

void pivot_squares(Function& kernel, Context& /*context*/) {
  kernel.body = with_neighbours_changed(kernel.body, [](std::span<Stmt> span) {
    if (const std::optional<Squares> squares = squares_of({span.begin(), span.end()}))
      merge(*squares, span.front(), span.back());
  });
}

}  // namespace paracc::passes
