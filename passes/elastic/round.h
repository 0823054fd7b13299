// What a thread of an elastic team does for one strip: the scalar code, the sweeps, and the
// exchanges between the two.
#pragma once

#include "passes/elastic/items.h"

namespace paracc::passes {

struct Round {
  const SweptNest& nest;
  const Layout& layout;
  const Plan& plan;
  const Seat& seat;
  Team team;
  Expr rank;     // of the block in its team
  Expr goes_on;  // whether another round follows
};

Stmt one_round(const Round& round, Items& items);

}  // namespace paracc::passes
