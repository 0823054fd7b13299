// What both the passes and the printers need to know of signs and conditions.
#pragma once

#include "ir/expr.h"

namespace paracc::ir {

// Going by the expression's form alone, and by `known` scalars that are never negative.
bool is_nonnegative(const Expr& expr, const SymbolSet& known);
bool is_nonnegative(const Expr& expr);
bool is_positive(const Expr& expr);

Expr negation(const Expr& condition);

}  // namespace paracc::ir
