#include <algorithm>
#include <numeric>

#include "passes/reshape/reshapes.h"
#include "passes/support/clauses.h"
#include "passes/support/linear.h"
#include "passes/support/substitute.h"

namespace paracc::passes {
namespace {

// For bounds to which another index is added. Those of an empty loop may be any longs.
For with_zeros_if_empty(For loop) {
  if (!loop.may_be_extreme) return loop;
  const Expr runs = has_iterations(loop);
  for (Expr* bound : {&loop.begin, &loop.end}) *bound = choose(runs, *bound, integer(0));
  return loop;
}

// Its index may be too large to add to another, so it counts from zero instead.
Stmt rebased(const Stmt& stmt) {
  For loop = *stmt->as<For>();
  if (!loop.may_be_extreme) return stmt;
  loop.body =
      substitute(loop.body, {.values = {{loop.index, index_after(loop, read(loop.index))}}});
  loop.end = trip_count(loop);
  loop.begin = integer(0);
  loop.step = integer(1);
  loop.may_be_extreme = false;
  return make(std::move(loop), stmt->range);
}

// A bound as `rest + rise * index`.
struct Slope {
  Expr rest;
  int64_t rise = 0;
};

std::optional<Slope> slope_of(const Expr& bound, const Symbol& index) {
  if (!mentions(bound, index)) return Slope{bound};
  const int64_t rise = linear_of(bound).coefficient_of(index);
  const Expr rest = tidy(subtract(bound, multiply(read(index), integer(rise))));
  if (rise <= 0 || mentions(rest, index)) return std::nullopt;
  return Slope{rest, rise};
}

// The first value of the outer index, from `first` on, at which the bound is past `inner`.
Expr first_past(const Slope& bound, const Expr& inner, const Expr& first) {
  const Expr distance = subtract(add(inner, integer(1)), bound.rest);
  if (bound.rise == 1) return tidy(distance);
  const Expr rise = integer(bound.rise);
  return add(first,
             divide_up(maximum(tidy(subtract(distance, multiply(first, rise))), integer(0)), rise));
}

bool swap_loops(Stmt& first, Stmt& second) {
  For outer = *first->as<For>();
  For inner = *second->as<For>();
  const std::optional<Slope> begin = slope_of(inner.begin, outer.index);
  const std::optional<Slope> end = slope_of(inner.end, outer.index);
  if (!begin || !end || mentions(inner.step, outer.index)) return false;
  if ((begin->rise > 0 || end->rise > 0) &&
      !(is_constant(outer.step, 1) && is_constant(inner.step, 1)))
    return false;
  // The inner index now covers all the values that it ever had, and the outer one those that go
  // with it.
  if (begin->rise > 0 || end->rise > 0) outer = with_zeros_if_empty(outer);
  const Expr lowest = outer.begin;
  const Expr highest = subtract(outer.end, integer(1));
  if (begin->rise > 0) {
    inner.begin = tidy(add(begin->rest, multiply(lowest, integer(begin->rise))));
    outer.end = minimum(outer.end, first_past(*begin, read(inner.index), lowest));
  }
  if (end->rise > 0) {
    inner.end = tidy(add(end->rest, multiply(highest, integer(end->rise))));
    outer.begin = maximum(outer.begin, first_past(*end, read(inner.index), lowest));
  }
  // A promise about the inner loop holds only within one iteration of the outer.
  inner.promised = inner.promised && outer.promised;
  const SourceRange outer_range = first->range;
  first = make(std::move(inner), second->range);
  second = make(std::move(outer), outer_range);
  return true;
}

}  // namespace

Stmt interchanged(std::vector<Stmt> nest, const std::vector<size_t>& order) {
  const Stmt body = body_of(nest);
  const Stmt head = nest[0];
  nest[0] = without_directives(head);
  std::vector<size_t> current(nest.size());
  std::iota(current.begin(), current.end(), 0);
  for (size_t target = 0; target < order.size(); ++target) {
    for (size_t level = std::ranges::find(current, order[target]) - current.begin(); level > target;
         --level) {
      if (!swap_loops(nest[level - 1], nest[level])) return nullptr;
      std::swap(current[level - 1], current[level]);
    }
  }
  return with_directives_of(head, nested(nest, body));
}

Stmt skewed(std::vector<Stmt> nest, size_t inner, size_t outer) {
  for (const size_t level : {outer, inner}) {
    const Stmt loop = rebased(nest[level]);
    nest.resize(level);
    nest = perfect_nest(nested(nest, loop));
  }
  For loop = *nest[inner]->as<For>();
  const Symbol index = loop.index;
  const Expr lead = read(nest[outer]->as<For>()->index);
  loop.index = make_symbol(*index);
  loop.begin = add(lead, loop.begin);
  loop.end = add(lead, loop.end);
  loop.body = substitute(loop.body, {.values = {{index, subtract(read(loop.index), lead)}}});
  const Stmt moved = make(std::move(loop), nest[inner]->range);
  nest.resize(inner);
  return nested(nest, moved);
}

}  // namespace paracc::passes
