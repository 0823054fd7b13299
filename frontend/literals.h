// The values of C's literals. Each function throws ir::Refusal.
#pragma once

#include "frontend/syntax.h"
#include "ir/expr.h"

namespace paracc::frontend {

ir::Expr number_value(ir::SourceRange token);
ir::Expr character_value(ir::SourceRange token);
std::string string_value(const syntax::Expr& literal);

}  // namespace paracc::frontend
