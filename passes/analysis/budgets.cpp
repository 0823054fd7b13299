#include "passes/analysis/budgets.h"

#include <algorithm>

#include "passes/support/gpu.h"

namespace paracc::passes {
namespace {

// A constant extent needs no guard, which is worth some unused elements.
constexpr int64_t worth_reserving = 64;

int64_t exchange_bytes(bool teams_share_barriers) {
  return teams_share_barriers ? 32 << 10 : 8 << 10;
}

}  // namespace

int64_t register_room(int lanes, int element_bytes) {
  if (lanes == 1) return modest_register_bytes / element_bytes;
  return lanes * (modest_register_bytes / 2 / std::max(element_bytes, 4));
}

int64_t shared_budget(int architecture, bool teams_share_barriers) {
  return most_shared_bytes(architecture) - exchange_bytes(teams_share_barriers);
}

Expr fits_this_card(const Expr& bytes, bool teams_share_barriers) {
  const Expr whole = add(bytes, integer(exchange_bytes(teams_share_barriers)));
  return either(at_most(whole, integer(least_shared_limit)),
                at_most(whole, apply(Op::SharedLimit, Type::Int, {})));
}

Expr capacity_for(const Facts& facts, const Expr& extent) {
  const int64_t highest = facts.highest(extent).value_or(INT64_MAX);
  const Expr bound =
      highest <= worth_reserving ? integer(highest) : facts.upper_bound(extent, is_given_integer);
  return bound ? facts.without_idle_limits(maximum(bound, integer(0))) : nullptr;
}

}  // namespace paracc::passes
