#include "ir/reference/freedoms.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "ir/evaluate.h"
#include "ir/traverse.h"

namespace paracc::ir::reference {
namespace {

// The errors that are added, in roundings. Each is more than a device's own.
constexpr double error_of_a_step = 2;
constexpr double error_of_a_product = 4;
constexpr double error_of_a_function = 8;
// A lane that takes every so many terms may get all those of one sign.
constexpr double lanes = 64;
// logaddexp adds up to log(2) to the greater operand, so its error does not shrink with its result.
constexpr double least_scale_of_a_log = 1;

struct Precision {
  double relative;
  double least;  // the gap between subnormal numbers
};

Precision precision_of(Type type) {
  switch (type) {
    case Type::Float8E4M3: return {0x1p-4, 0x1p-9};
    case Type::Float8E5M2: return {0x1p-3, 0x1p-16};
    case Type::Half: return {0x1p-11, 0x1p-24};
    case Type::BFloat16: return {0x1p-8, 0x1p-133};
    case Type::Float: return {0x1p-24, 0x1p-149};
    default: return {0x1p-53, 0x1p-1074};
  }
}

bool is_approximated(Op op) { return op >= Op::Rsqrt && op <= Op::Lgamma && op != Op::Logb; }

bool shows_order(const Stmt& stmt) {
  const auto* invoke = stmt->as<Invoke>();
  if (invoke != nullptr) return contains(invoke->callee->body, shows_order);
  const auto* atomic = stmt->as<Atomic>();
  return atomic != nullptr && (atomic->result || atomic->combiner == Combiner::Replace);
}

}  // namespace

// The generator's first numbers follow a small seed closely.
Freedoms::Freedoms(Options options)
    : options_(std::move(options)),
      random_((options_.rounding_seed + options_.order_seed) * 2'654'435'761U) {}

bool Freedoms::is_exact(SourceRange range) const {
  return std::ranges::find(options_.exact, range) != options_.exact.end();
}

double Freedoms::error(Type type, double magnitude, double roundings) {
  took_any_ = true;
  if (magnitude == 0 || !std::isfinite(magnitude)) return 0;
  const Precision precision = precision_of(type);
  const double fraction = (2.0 * static_cast<double>(random_()) / std::minstd_rand::max()) - 1;
  return fraction * roundings * std::max(magnitude * precision.relative, precision.least);
}

bool Freedoms::widens(Combiner combiner, Type type, SourceRange update) const {
  return options_.widens_reductions && is_floating(type) && !is_exact(update) &&
         (combiner == Combiner::Sum || combiner == Combiner::Product ||
          combiner == Combiner::LogAddExp);
}

Value Freedoms::accumulate(Accumulator& sum, Combiner combiner, Type type, Value old, Value term) {
  if (sum.held != old.real) sum = {.mass = std::abs(old.real)};
  long double total = old.real;
  if (sum.residue != 0) total += sum.residue;
  if (combiner == Combiner::LogAddExp) {
    total = log_add_exp(total, term.real);
  } else {
    total = combiner == Combiner::Sum ? total + term.real : total * term.real;
  }
  if (options_.rounding_seed != 0) {
    double magnitude = std::abs(static_cast<double>(total));
    if (combiner == Combiner::Sum) {
      sum.mass += std::abs(term.real);
      magnitude = std::max({magnitude, std::abs(term.real), sum.mass / lanes});
    }
    if (combiner == Combiner::LogAddExp) magnitude = std::max(magnitude, least_scale_of_a_log);
    total += error(type, magnitude, error_of_a_step);
  }
  const Value held = convert({.real = static_cast<double>(total)}, Type::Double, type);
  sum.held = held.real;
  sum.residue = std::isfinite(held.real) ? static_cast<double>(total - held.real) : 0;
  return held;
}

bool Freedoms::disturbs(const Expr& operation) const {
  if (options_.rounding_seed == 0 || !is_floating(operation->type)) return false;
  return operation->is(Op::Multiply) ? !is_exact(operation->range) : is_approximated(operation->op);
}

Value Freedoms::disturb(const ExprNode& operation, std::span<const Value> operands, Value result) {
  const bool multiplies = operation.is(Op::Multiply);
  // Fusing an exact product changes nothing.
  if (multiplies && std::fma(operands[0].real, operands[1].real, -result.real) == 0) return result;
  const double least = operation.is(Op::LogAddExp) ? least_scale_of_a_log : 0;
  result.real += error(operation.type, std::max(std::abs(result.real), least),
                       multiplies ? error_of_a_product : error_of_a_function);
  return convert(result, Type::Double, operation.type);
}

bool Freedoms::reorders(const For& loop) const {
  return options_.order_seed != 0 && loop.promised && contains(loop.body, shows_order);
}

Order Freedoms::order_of(uint64_t turns) {
  took_any_ = true;
  if (options_.order_seed == 1) return {turns - 1, turns - 1};
  Order order = {random_() % turns, random_() % turns};
  while (std::gcd(order.stride, turns) != 1) ++order.stride;
  return order;
}

}  // namespace paracc::ir::reference
