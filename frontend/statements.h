// Statements. These functions report errors themselves, and go on after one.
#pragma once

#include "frontend/context.h"

namespace paracc::frontend {

// Emits the statement into the current scope.
void check_statement(Context& context, const syntax::Stmt& stmt);
// Returns the statement instead of emitting it.
ir::Stmt check_body(Context& context, const syntax::Stmt& stmt);
// The condition of an `if` or a loop. It is true if it is absent or wrong.
ir::Expr check_guard(Context& context, const syntax::Expr& condition);

}  // namespace paracc::frontend
