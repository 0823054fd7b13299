// The IR as text that reads like ParaC, for `--print-after`, messages and tests.
#pragma once

#include <string>

#include "ir/function.h"

namespace paracc::ir {

// With only the parentheses and casts that ParaC would need, so a message can quote it.
std::string to_text(const Expr& expr);
std::string to_text(const Stmt& stmt);
std::string to_text(const Function& function);

}  // namespace paracc::ir
