// Recognises the statements that a reduction is made of.
#pragma once

#include "ir/stmt.h"

namespace paracc::ir {

// `target = combiner(target, operand)`, in whichever way the source spells it.
struct Update {
  Expr target;
  Combiner combiner = Combiner::Sum;
  Expr operand;  // has the target's type, and does not read the target

  // For `if (operand > target) { target = operand; ... }`: the other Stores of that branch, each
  // to a scalar or an element that the statement does not read.
  std::vector<Stmt> companions;
  bool last_wins = false;  // `>=` rather than `>`
};

// Matches a Store or an If. Updates of one target by one combiner give the same result in any
// order, apart from floating-point rounding and from which tie wins.
std::optional<Update> match_update(const Stmt& stmt);

}  // namespace paracc::ir
