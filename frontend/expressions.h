// Expressions. Their side effects are emitted as statements, and what is returned is pure.
#pragma once

#include "frontend/context.h"

namespace paracc::frontend {

ir::Expr check_value(Context& context, const syntax::Expr& expr);
ir::Expr check_condition(Context& context, const syntax::Expr& expr);
// An integer as a long. `role` starts the message, as in "a subscript".
ir::Expr check_long(Context& context, const syntax::Expr& expr, std::string_view role);
// For an expression whose value is not used.
void check_effect(Context& context, const syntax::Expr& expr);

// A value that is fixed for the call, as written; fixed_form() takes it from there. `id` and `role`
// are for the error if it is not fixed.
ir::Expr check_fixed(Context& context, const syntax::Expr& expr, Id id, std::string_view role);
// A literal.
ir::Expr check_constant(Context& context, const syntax::Expr& expr, std::string_view role);

// The operator of two operands that is spelt so.
ir::Op infix_named(std::string_view spelling);

}  // namespace paracc::frontend
