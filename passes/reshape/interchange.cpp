#include <algorithm>
#include <numeric>

#include "passes/reshape/reshapes.h"
#include "passes/support/clauses.h"
#include "passes/support/linear.h"
#include "passes/support/substitute.h"

namespace paracc::passes {
namespace {

// A bound as `rest`, or as `rest + index`.
struct Slope {
  Expr rest;
  bool rises = false;
};

std::optional<Slope> slope_of(const Expr& bound, const Symbol& index) {
  if (!mentions(bound, index)) return Slope{bound};
  const Expr rest = tidy(subtract(bound, read(index)));
  if (mentions(rest, index)) return std::nullopt;
  return Slope{rest, true};
}

bool swap_loops(Stmt& first, Stmt& second) {
  For outer = *first->as<For>();
  For inner = *second->as<For>();
  const std::optional<Slope> begin = slope_of(inner.begin, outer.index);
  const std::optional<Slope> end = slope_of(inner.end, outer.index);
  if (!begin || !end || mentions(inner.step, outer.index)) return false;
  if ((begin->rises || end->rises) && !(is_constant(outer.step, 1) && is_constant(inner.step, 1)))
    return false;
  // The inner index now covers all the values that it ever had, and the outer one those that go
  // with it.
  if (begin->rises) inner.begin = tidy(add(begin->rest, outer.begin));
  if (end->rises) inner.end = tidy(add(end->rest, subtract(outer.end, integer(1))));
  const Expr next = add(read(inner.index), integer(1));
  if (begin->rises) outer.end = minimum(outer.end, tidy(subtract(next, begin->rest)));
  if (end->rises) outer.begin = maximum(outer.begin, tidy(subtract(next, end->rest)));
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
