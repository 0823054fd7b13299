#include "passes/analysis/polynomial.h"

#include <stdexcept>

namespace paracc::passes {

constexpr size_t most_terms = 64;
constexpr size_t highest_degree = 12;

Polynomial Polynomial::number(int64_t value) {
  Polynomial result;
  result.add_term({}, value);
  return result;
}

Polynomial Polynomial::variable(const std::string& name) { return {{{{name}, 1}}}; }

void Polynomial::add_term(const Monomial& monomial, int64_t coefficient) {
  int64_t& sum = terms[monomial];
  if (__builtin_add_overflow(sum, coefficient, &sum) || sum == INT64_MIN ||
      terms.size() > most_terms || monomial.size() > highest_degree) {
    throw std::overflow_error("polynomial");
  }
  if (sum == 0) terms.erase(monomial);
}

Polynomial operator+(Polynomial left, const Polynomial& right) {
  for (const auto& [monomial, coefficient] : right.terms) left.add_term(monomial, coefficient);
  return left;
}

Polynomial operator-(const Polynomial& left, const Polynomial& right) {
  return left + Polynomial::number(-1) * right;
}

Polynomial operator*(const Polynomial& left, const Polynomial& right) {
  Polynomial result;
  for (const auto& [first, first_coefficient] : left.terms) {
    for (const auto& [second, second_coefficient] : right.terms) {
      int64_t coefficient = 0;
      if (__builtin_mul_overflow(first_coefficient, second_coefficient, &coefficient)) {
        throw std::overflow_error("polynomial");
      }
      Monomial monomial = first;
      monomial.insert(second.begin(), second.end());
      result.add_term(monomial, coefficient);
    }
  }
  return result;
}

}  // namespace paracc::passes
