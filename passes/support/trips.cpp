#include "passes/support/trips.h"

#include "passes/support/linear.h"
#include "passes/support/queries.h"
#include "passes/support/substitute.h"

namespace paracc::passes {
namespace {

bool creeps(const For& loop) {
  const std::optional<int64_t> step = constant_of(loop.step);
  return step && -short_step <= *step && *step <= short_step;
}

Expr bits_of(const Expr& value) { return converted(Type::ULong, value); }

Expr plain_count(const Expr& low, const Expr& high, const Expr& stride) {
  const Expr ahead = tidy(add(subtract(high, low), subtract(stride, small(1))));
  return maximum(divide(ahead, stride), small(0));
}

// Bounds that lie the wrong way round may be too far apart to subtract.
Expr ordered_count(const Expr& low, const Expr& high, const Expr& stride) {
  const Expr distance = subtract(maximum(high, low), low);
  return is_constant(stride, 1) ? distance : divide_up(distance, stride);
}

Expr unsigned_count(const Expr& low, const Expr& high, const Expr& stride) {
  const Expr one = integer(1, Type::ULong);
  const Expr steps = divide(subtract(subtract(bits_of(high), bits_of(low)), one), bits_of(stride));
  const Expr most = integer(INT64_MAX - 1, Type::ULong);
  return choose(less(low, high), converted(Type::Long, add(minimum(steps, most), one)), integer(0));
}

}  // namespace

Expr trip_count(const For& loop) {
  auto* count = plain_count;
  if (loop.may_be_extreme && !counts_from_zero(loop))
    count = creeps(loop) && !escaping_jump(loop.body) ? ordered_count : unsigned_count;
  Expr up = count(loop.begin, loop.end, loop.step);
  if (is_nonnegative(loop.step)) return up;
  const Expr stride = count == unsigned_count ? subtract(bits_of(small(0)), bits_of(loop.step))
                                              : tidy(subtract(small(0), loop.step));
  return choose(less(loop.step, small(0)), count(loop.end, loop.begin, stride), up);
}

std::vector<Expr> trip_counts(const std::vector<Stmt>& nest) {
  std::vector<Expr> counts;
  counts.reserve(nest.size());
  for (const Stmt& loop : nest) counts.push_back(trip_count(*loop->as<For>()));
  return counts;
}

Expr has_iterations(const For& loop) {
  Expr up = less(loop.begin, loop.end);
  if (is_nonnegative(loop.step)) return up;
  return choose(less(loop.step, small(0)), less(loop.end, loop.begin), up);
}

Expr index_after(const For& loop, const Expr& steps) {
  if (!loop.may_be_extreme || creeps(loop) || is_constant(loop.begin, 0))
    return tidy(add(loop.begin, multiply(steps, loop.step)));
  return converted(Type::Long,
                   add(bits_of(loop.begin), multiply(bits_of(steps), bits_of(loop.step))));
}

Expr is_before_end(const For& loop, const Expr& index, const Expr& steps) {
  return is_constant(loop.step, 1) && !loop.may_be_extreme ? less(index, loop.end)
                                                           : less(steps, trip_count(loop));
}

For with_any_bounds(For loop) {
  const auto is_any_long = [](const Expr& part) {
    return bytes_of(part->type) == 8 &&
           (part->is_read() ? part->symbol->role != Role::Size && part->symbol->role != Role::Index
                            : part->is_literal() &&
                                  part->value.integer != static_cast<int32_t>(part->value.integer));
  };
  for (const Expr& bound : {loop.begin, loop.end, loop.step})
    loop.may_be_extreme |= contains(bound, is_any_long);
  return loop;
}

void settle_bounds(For& loop, std::vector<Stmt>& before) {
  const auto settle = [&](Expr& bound, const char* suffix) {
    if (!is_harmless(bound) || !is_stable(bound))
      bound = bind_once(bound, loop.index->name + suffix, before);
  };
  settle(loop.begin, "_begin");
  settle(loop.end, "_end");
  settle(loop.step, "_step");
}

For counted_from_zero(For loop, std::vector<Stmt>& before) {
  const std::string name = loop.index->name;
  settle_bounds(loop, before);
  For counted = loop;
  counted.may_be_extreme = false;
  counted.index = new_index(name + "_turn");
  counted.begin = integer(0);
  counted.end = bind_once(trip_count(loop), name + "_turns", before);
  counted.step = integer(1);
  const Symbol index = new_constant(name, Type::Long);
  counted.body = block({declare(index, index_after(loop, read(counted.index))),
                        substitute(loop.body, {.symbols = {{loop.index, index}}})});
  return counted;
}

}  // namespace paracc::passes
