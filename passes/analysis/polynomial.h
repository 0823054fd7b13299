// Polynomials with integer coefficients over named variables.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>

namespace paracc::passes {

using Monomial = std::multiset<std::string>;

// Arithmetic throws std::overflow_error if a coefficient or the number of terms gets out of hand.
struct Polynomial {
  std::map<Monomial, int64_t> terms;  // none is zero

  static Polynomial number(int64_t value);
  static Polynomial variable(const std::string& name);

  void add_term(const Monomial& monomial, int64_t coefficient);
  bool operator==(const Polynomial&) const = default;
};

Polynomial operator+(Polynomial left, const Polynomial& right);
Polynomial operator-(const Polynomial& left, const Polynomial& right);
Polynomial operator*(const Polynomial& left, const Polynomial& right);

}  // namespace paracc::passes
