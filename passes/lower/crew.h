// The threads that reach a statement together, and how a loop's iterations are dealt out to them.
#pragma once

#include "passes/support/teams.h"

namespace paracc::passes {

struct Crew {
  std::optional<Team> team;  // none for the whole grid
  int block_threads = 1;
  Expr lane;
  // False for the threads that only go along to meet the others at the block's barriers.
  Expr active = boolean(true);
};

// Lowers the body of a dealt loop, for the crew that runs one iteration.
using BodyLowering = std::function<Stmt(const Stmt& body, const Crew& crew)>;

// The loop that each thread of `crew` runs to do its share of a spread loop.
Stmt deal_out(const For& loop, SourceRange range, const Crew& crew, const BodyLowering& lower_body);

// The same for a loop with scans. `exchange` makes the Collective that scans one pair of scalars.
Stmt deal_out_scan(const For& loop, SourceRange range, const Crew& crew,
                   const std::function<Stmt(const Reduction&)>& exchange);

}  // namespace paracc::passes
