// Building typed expressions: C's conversions, folding, and values that are fixed for a call.
#pragma once

#include "frontend/context.h"

namespace paracc::frontend {

// A literal if the operands are, and the operation has a value.
ir::Expr fold(const ir::Expr& expr);
ir::Expr convert(ir::Type type, const ir::Expr& value);
ir::Expr truth_of(const ir::Expr& value);

// The type to which C's usual arithmetic conversions bring the operands.
ir::Type common_type_of(const std::vector<ir::Expr>& operands);
// Applies an operation to operands that it first converts to `type`. A Select's condition stays.
ir::Expr compute(Context& context, ir::Op op, ir::Type type, std::vector<ir::Expr> operands,
                 ir::SourceRange range);
// A binary operator, with C's conversions.
ir::Expr operate(Context& context, ir::Op op, const ir::Expr& left, const ir::Expr& right,
                 ir::SourceRange range);

// `role` starts the message, as in "a subscript".
void require_integer(const ir::Expr& value, std::string_view role);
void require_literal(const ir::Expr& value, std::string_view role);

// The first part of an expression that can change during a call, or null.
ir::Expr first_varying(const Context& context, const ir::Expr& expr);
// An expression in which nothing varies, in terms of the sizes and the scalar parameters.
ir::Expr fixed_form(const Context& context, const ir::Expr& expr);
// Notes that a Constant has this value, if the value does not vary.
void remember_if_fixed(Context& context, const ir::Symbol& symbol, const ir::Expr& value);

}  // namespace paracc::frontend
