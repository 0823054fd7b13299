// A system of integer constraints under construction. It takes polynomials, and weakens what is
// not linear into linear facts that are enough to tell flat subscripts such as `i * C + j` apart.
#pragma once

#include <optional>

#include "passes/analysis/integer_sets.h"
#include "passes/analysis/polynomial.h"

namespace paracc::passes {

// Each variable belongs to a side: one execution of an access, or `common` to all of them.
using Side = size_t;
constexpr Side common = 0;

class Constraints {
 public:
  std::string new_variable(Side side);
  // A variable for a value of which nothing is known.
  std::string new_unknown(Side side);
  void require(Side side, std::string condition);
  // The last side that any of its variables belongs to.
  Side side_of(const Polynomial& value) const;
  // A linear term in isl's notation.
  std::string text(const Polynomial& value);

  const Formula& formula(Side side) { return sides_[side].formula; }
  // Whether the side's conditions say exactly what the program does, no less.
  bool is_exact(Side side) { return sides_[side].is_exact; }
  void mark_inexact(Side side) { sides_[side].is_exact = false; }

 private:
  struct Part {
    Formula formula;
    bool is_exact = true;
  };
  struct Product {
    Polynomial count;
    Polynomial stride;
    std::string variable;
  };

  Polynomial linearised(const Polynomial& value);
  std::optional<Polynomial> shared_stride(const Polynomial& products) const;
  Polynomial opaque(const Monomial& monomial);
  Polynomial product(const Polynomial& count, const Polynomial& stride);

  std::map<Side, Part> sides_;
  std::map<std::string, Side> owners_;
  std::map<Monomial, std::string> opaque_;
  std::vector<Product> products_;
};

}  // namespace paracc::passes
