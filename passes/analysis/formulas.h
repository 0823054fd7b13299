// Values written out in terms of what was there before a piece of straight-line code.
#pragma once

#include "passes/support/substitute.h"

namespace paracc::passes {

// What the code has left in its scalars, with one-line functions written out.
class Formulas {
 public:
  Expr of(const Expr& expr) const;
  void follow(const Stmt& stmt);

 private:
  void set(const Symbol& scalar, const Expr& value);

  Substitution known_;
};

// What a loop's body adds to the scalar, if that depends on nothing that it changes. Else null.
Expr term_of(const Stmt& body, const Symbol& scalar);

// The subtraction that `term` multiplies by itself, or null.
Expr squared_difference(const Expr& term);

}  // namespace paracc::passes
