// Subscripts and their conditions in Presburger arithmetic, exactly or not at all. Whatever is the
// same throughout the region is a parameter.
#pragma once

#include "passes/analysis/accesses.h"
#include "passes/analysis/facts.h"
#include "passes/analysis/integer_sets.h"
#include "passes/analysis/polynomial.h"
#include "passes/regions/region_data.h"

namespace paracc::passes {

// The executions of an access.
struct Domain {
  Formula formula;
  SymbolMap<std::string> indices;
  bool is_exact = true;       // or else it leaves out a condition,
  bool hides_bounds = false;  // which may be one that keeps an index in bounds
};

// A subscript is the sum of these. The coefficient is the same throughout the region.
struct Part {
  Expr coefficient;
  Expr factor;
};

class AffineSpace {
 public:
  explicit AffineSpace(const Function& kernel) : facts_(kernel), data_(kernel.body) {}

  const RegionData& data() const { return data_; }
  // In terms of the kernel's scalars, or null.
  Expr invariant(const Expr& expr) const;

  Domain domain_of(const Access& access);
  void add_guard(const Expr& guard, Domain& domain);
  bool always(const Expr& condition, Domain domain);
  // Over several domains, in each of which the first variable is the value.
  std::optional<Extremes> extremes_of(const std::vector<Formula>& values) const;
  std::optional<Formula> values_of(const Expr& expr, Domain domain);

  // Sums and products are opened, and all else is an atom. Throws std::overflow_error.
  Polynomial expanded(const Expr& expr);
  Expr to_expr(const Polynomial& polynomial) const;
  // Those of its atoms that are the same throughout the region.
  static Monomial fixed_part(const Monomial& monomial);
  // Those whose coefficients have the most factors come first.
  std::vector<Part> parts_of(const Expr& subscript);

 private:
  std::string parameter(const Expr& value);
  // In isl's notation. The domain gets the variables that it needs.
  std::optional<std::string> term(const Expr& expr, Domain& domain);
  std::optional<std::string> operation(const Expr& expr, Domain& domain);
  std::optional<std::string> condition(const Expr& expr, Domain& domain);
  void add_loop(const For& loop, Domain& domain);
  std::vector<std::string> context() const;

  Facts facts_;
  RegionData data_;
  std::map<std::string, Expr> parameters_;
  std::map<std::string, Expr> atoms_;
};

}  // namespace paracc::passes
