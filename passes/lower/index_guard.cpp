#include "passes/lower/index_guard.h"

#include <algorithm>
#include <cmath>

#include "passes/support/build.h"

namespace paracc::passes {
namespace {

// How many times a count, or one of its factors, a covered value may be.
constexpr double times_a_count = 4;
constexpr double times_a_factor = 64;
constexpr double largest_scale = 0x1p16;
constexpr double largest_constant = 0x1p29;
// Beside the range of an int.
constexpr double negligible = 0x1p24;

int degree_of(const Powers& powers) {
  int degree = 0;
  for (const auto& [quantity, exponent] : powers) degree += exponent;
  return degree;
}

// scale * (x + margin) * (y + margin) * ..., which stands for several terms and reads better.
struct Product {
  Powers powers;
  double scale = 1;
  std::map<int, double> margins;

  bool absorb(const Powers& factor, double coefficient) {
    double margin = std::ceil(coefficient / scale);
    if (!divides(factor, powers) || margin > times_a_count) return false;
    for (const auto& [quantity, exponent] : powers) {
      if (divides({{quantity, exponent}}, factor)) continue;
      margins[quantity] = std::max(margins[quantity], margin);
      margin = 1;
    }
    return true;
  }
};

Expr real(double number) { return literal(Type::Double, {.real = number}); }

Expr value_of(const Product& product, const Quantities& quantities) {
  Expr value = product.scale == 1 ? nullptr : real(product.scale);
  for (const auto& [quantity, exponent] : product.powers) {
    const Symbol& scalar = quantities.scalar(quantity);
    Expr factor = cast(Type::Double, read(scalar));
    if (!is_nonnegative(read(scalar))) factor = apply(Op::Abs, Type::Double, {factor});
    if (product.margins.contains(quantity))
      factor = add(factor, real(product.margins.at(quantity)));
    for (int done = 0; done < exponent; ++done) value = value ? multiply(value, factor) : factor;
  }
  return value;
}

}  // namespace

void IndexGuard::expect(const Bound& count) {
  Bound plain = within_limits(quantities_.resolved(count));
  // Such is a table for each thread of the largest grid. To cover it would let only tiny calls in.
  std::erase_if(plain.terms, [](const auto& term) {
    return degree_of(term.first) > 1 && term.second > largest_scale;
  });
  expected_ = covering(std::move(expected_), plain);
}

bool IndexGuard::is_expected(const Bound& bound) const {
  return bound.constant <= largest_constant &&
         std::ranges::all_of(bound.terms, [&](const auto& term) {
           return std::ranges::any_of(expected_.terms, [&](const auto& count) {
             const double times = term.first == count.first ? times_a_count : times_a_factor;
             return divides(term.first, count.first) &&
                    term.second <= times * std::max(count.second, 1.0);
           });
         });
}

double IndexGuard::limit_of(const Powers& powers) const {
  double least = boundless;
  for (const auto& limits : limits_) {
    if (limits.contains(powers)) least = std::min(least, limits.at(powers));
  }
  return least;
}

Bound IndexGuard::within_limits(const Bound& bound) const {
  Bound result{bound.constant};
  for (const auto& [powers, coefficient] : bound.terms) {
    double by_factors = 1;
    for (const auto& [quantity, exponent] : powers) {
      by_factors *= std::pow(limit_of({{quantity, 1}}), exponent);
    }
    const double most = coefficient * std::min(limit_of(powers), by_factors);
    if (most <= negligible) {
      result.add_term({}, most);
    } else {
      result.add_term(powers, coefficient);
    }
  }
  return result;
}

double IndexGuard::most(const Bound& bound) const {
  return quantities_.most(within_limits(quantities_.resolved(bound)));
}

bool IndexGuard::cover(const std::vector<Bound>& bounds) {
  Bound wanted;
  for (const Bound& bound : bounds) {
    const Bound plain = within_limits(quantities_.resolved(bound));
    if (quantities_.most(plain) <= INT32_MAX) continue;
    if (!may_grow_ || !is_expected(plain)) return false;
    wanted = covering(std::move(wanted), plain);
  }
  covered_ = covering(std::move(covered_), wanted);
  return true;
}

bool IndexGuard::is_hardly_needed() const {
  return std::ranges::all_of(covered_.terms, [&](const auto& term) {
    const double scale = std::max(term.second / times_a_count, 1.0);
    return quantities_.most({.terms = {{term.first, scale}}}) <= INT32_MAX;
  });
}

// In doubles, which cannot overflow here and are exact up to the limit.
Expr IndexGuard::condition(int64_t limit) const {
  std::vector<std::pair<Powers, double>> terms(covered_.terms.begin(), covered_.terms.end());
  std::ranges::stable_sort(terms, std::greater(),
                           [](const auto& term) { return degree_of(term.first); });
  std::vector<Product> products;
  for (const auto& term : terms) {
    const auto absorbs = [&](Product& product) { return product.absorb(term.first, term.second); };
    if (std::ranges::none_of(products, absorbs))
      products.push_back({term.first, std::ceil(term.second)});
  }
  Expr sum;
  for (const Product& product : products) {
    const Expr value = value_of(product, quantities_);
    sum = sum ? add(sum, value) : value;
  }
  if (!sum) return boolean(true);
  return at_most(sum, real(std::min(INT32_MAX - covered_.constant, static_cast<double>(limit))));
}

}  // namespace paracc::passes
