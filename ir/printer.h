// The IR as text that reads like ParaC, for `--print-after`, messages and tests.
#pragma once

#include <string>

#include "ir/function.h"

namespace paracc::ir {

// The shortest digits that give the value back, with no suffix.
std::string to_text(Value value, Type type);

// With only the parentheses and casts that ParaC would need, so a message can quote it.
// A symbol goes by its own name unless `renamed` has another.
std::string to_text(const Expr& expr, const SymbolMap<std::string>& renamed = {});
// The same where the context converts the value, as an assignment or a condition does.
std::string to_converted_text(const Expr& expr, const SymbolMap<std::string>& renamed = {});

// A local that hides another symbol of its name gets a prime: i, i', i''.
std::string to_text(const Stmt& stmt);
std::string to_text(const Function& function);

// The words before its type, such as "optional in ".
std::string qualifiers_of(const Symbol& symbol);

}  // namespace paracc::ir
