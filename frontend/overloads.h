// Choosing the definition and the types that a call means.
#pragma once

#include "frontend/context.h"

namespace paracc::frontend {

struct Callee {
  Routine* routine = nullptr;
  std::vector<ir::Type> types;  // one for each type parameter
};

void check_argument_count(const syntax::Expr& call, size_t wanted,
                          std::vector<ir::Note> notes = {});

Callee choose_callee(Context& context, const syntax::Expr& call,
                     const std::vector<Routine*>& overloads,
                     const std::vector<ir::Argument>& arguments);

}  // namespace paracc::frontend
