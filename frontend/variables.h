// Reading and assigning scalars and the elements of matrices.
#pragma once

#include "frontend/context.h"

namespace paracc::frontend {

// Where the result is discarded, a check may return null.
enum class Result : uint8_t { Used, Discarded };

// The scalar or matrix that a name stands for, or null for any other name.
ir::Symbol find_symbol(Context& context, ir::SourceRange name);
// The matrix, if the expression names one with too few subscripts for an element, or with a slice.
ir::Symbol matrix_named(Context& context, const syntax::Expr& expr);
// Refuses a write through this name unless it is allowed.
void check_writable(Context& context, ir::SourceRange name);

// `name[subscript]...`
ir::Expr check_read(Context& context, const syntax::Expr& expr);
// A Read that may be stored to.
ir::Expr check_target(Context& context, const syntax::Expr& expr);
// `=`, `+=` and the like, `++` and `--`.
ir::Expr check_assignment(Context& context, const syntax::Expr& expr, Result result);

}  // namespace paracc::frontend
