// Calls of kernels, functions and built-ins.
#pragma once

#include "frontend/variables.h"

namespace paracc::frontend {

ir::Expr check_call(Context& context, const syntax::Expr& call, Result result);

}  // namespace paracc::frontend
