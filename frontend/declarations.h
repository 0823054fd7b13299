// Declarations of scalars and matrices.
#pragma once

#include "frontend/context.h"

namespace paracc::frontend {

// Longs that read only sizes and scalar parameters. The first is null for `[]` before an
// initialiser.
std::vector<ir::Expr> check_extents(Context& context, const syntax::Declarator& declarator);

// Reports its own errors, one declarator at a time.
void declare_locals(Context& context, const syntax::Declaration& declaration);

// A constant or a table at file scope. `override_text` is that of a -D for its name.
ir::Declare check_global(Context& context, const syntax::Type& type,
                         const syntax::Declarator& declarator,
                         const std::optional<std::string>& override_text);

}  // namespace paracc::frontend
