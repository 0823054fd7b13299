// The parameters and sizes of a kernel or a function.
#pragma once

#include "frontend/context.h"

namespace paracc::frontend {

// Declares them in the current scope and adds them to the context's function. Reports its own
// errors.
void check_signature(Context& context, const syntax::Routine& routine);

}  // namespace paracc::frontend
