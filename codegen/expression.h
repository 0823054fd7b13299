// Expressions as C++, with only the parentheses and casts that it needs.
#pragma once

#include <string>

#include "codegen/names.h"
#include "ir/expr.h"

namespace paracc::codegen {

// What integer arithmetic does when it has no value.
enum class Arithmetic : uint8_t {
  Plain,            // it is undefined
  CheckedDivision,  // a division refuses the call, if the host runs it
  Checked,          // so does an overflow; for host code only
};

class ExprPrinter {
 public:
  ExprPrinter(const Names& names, Arithmetic arithmetic) : names_(names), arithmetic_(arithmetic) {}

  // Has the expression's type.
  std::string exact(const ir::Expr& expr) const;
  // For where C++ will convert it to that type, as in an assignment or an argument.
  std::string converted(const ir::Expr& expr) const;
  // Such as `x = y`, `x += y` or `++x`.
  std::string assignment(const ir::Expr& target, const ir::Expr& value) const;

  void use(Arithmetic arithmetic) { arithmetic_ = arithmetic; }

 private:
  const Names& names_;
  Arithmetic arithmetic_;
};

}  // namespace paracc::codegen
