// Building the IR of reductions.
#pragma once

#include "ir/update.h"
#include "passes/support/build.h"

namespace paracc::passes {

// Least, Greatest and Replace pick one candidate instead of computing a value.
bool picks(Combiner combiner);
// Whether counting a value twice changes the result.
bool counts_repeats(Combiner combiner);
// Whether the order of combining changes the rounding.
bool rounds(Combiner combiner, Type type);

// The value that leaves any other as it is. For a float sum that is -0, since -0 + 0 is 0.
Expr identity(Combiner combiner, Type type);
Expr differs_from_identity(Combiner combiner, const Expr& value);
Expr combine(Combiner combiner, const Expr& old, const Expr& fresh);
Stmt accumulate(Combiner combiner, const Expr& target, const Expr& operand, SourceRange range = {});

// Rewrites each statement that `match_update` recognises, without looking inside it.
Stmt rewrite_updates(const Stmt& stmt,
                     const std::function<Stmt(const Stmt&, const Update&)>& change);

// Follows each Store to `chosen` with `companion = value`, and makes the companion go along with
// it in the reductions of the loops inside.
Stmt add_companion(const Stmt& body, const Symbol& chosen, const Symbol& companion,
                   const Expr& value);

}  // namespace paracc::passes
