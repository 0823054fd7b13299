// Loops, with their labels and directives.
#pragma once

#include "frontend/context.h"

namespace paracc::frontend {

void check_loop(Context& context, const syntax::Stmt& loop);

}  // namespace paracc::frontend
