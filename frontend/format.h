// printf.
#pragma once

#include "frontend/context.h"

namespace paracc::frontend {

// Rewrites each conversion for the type of its argument, so that C's printf is safe with the
// result.
ir::Print check_printf(Context& context, const syntax::Expr& call);

}  // namespace paracc::frontend
