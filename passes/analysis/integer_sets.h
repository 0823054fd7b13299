// Questions in Presburger arithmetic. This is the only door to isl.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "ir/expr.h"

namespace paracc::passes {

// Conditions on integer variables, in isl's notation.
struct Formula {
  std::vector<std::string> variables;
  std::vector<std::string> conditions;  // all hold

  Formula& operator+=(const Formula& other);
};

// Unknown means that isl ran out of the work that it is allowed.
enum class Answer : uint8_t { No, Yes, Unknown };

struct Solution {
  Answer exists = Answer::Unknown;
  std::map<std::string, int64_t> values;  // small ones, where there are any
};

Solution solve(const Formula& formula, bool wants_values);

// The condition that the formula has a solution, which hides its variables.
std::string exists(const Formula& formula);

// Whether each solution of `given` extends to one of some alternative, whose variables are its own.
Answer implies(const Formula& given, const std::vector<Formula>& alternatives);

// In terms of the parameters. The last two have meaning where the first holds.
struct Extremes {
  ir::Expr exists;
  ir::Expr lowest;
  ir::Expr highest;
};

// Of the first variable, over the solutions of all the alternatives. `context` is known of the
// parameters. Nothing if it is unbounded, or too much work.
std::optional<Extremes> extremes(const std::map<std::string, ir::Expr>& parameters,
                                 const std::vector<std::string>& context,
                                 const std::vector<Formula>& alternatives);

}  // namespace paracc::passes
