#pragma once

#include "passes/analysis/facts.h"

namespace paracc::passes {

// How many elements into its matrix an access is.
Expr offset_of(const Facts& facts, const Expr& access);

// Gives each access its offset as its one subscript.
void flatten(Function& kernel);

}  // namespace paracc::passes
