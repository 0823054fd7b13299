// The type that a row of words names.
#pragma once

#include "frontend/syntax.h"
#include "ir/function.h"

namespace paracc::frontend {

// Throws ir::Refusal.
ir::Type resolve_type(const syntax::Type& type, const std::vector<ir::TypeArgument>& arguments);

}  // namespace paracc::frontend
