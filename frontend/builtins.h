// The functions that every program has, unless its own definitions hide them.
#pragma once

#include "frontend/variables.h"

namespace paracc::frontend {

bool is_built_in(std::string_view name);
std::vector<std::string_view> built_in_names();

ir::Expr check_built_in(Context& context, const syntax::Expr& call, Result result);

}  // namespace paracc::frontend
