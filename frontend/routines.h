// Whole kernels and functions.
#pragma once

#include "frontend/program.h"

namespace paracc::frontend {

// The types that a type parameter lists. Throws ir::Refusal.
std::vector<ir::Type> choices_of(const syntax::TypeParameter& parameter);
std::vector<ir::TypeArgument> name_types(const syntax::Routine& routine,
                                         const std::vector<ir::Type>& types);

// Checks the routine for these types, unless that has been done or is being done.
const Instance& instantiate(Program& program, Routine& routine, const std::vector<ir::Type>& types);

}  // namespace paracc::frontend
