// What each operation computes. The `ref` device and constant folding both come here.
#pragma once

#include <span>
#include <stdexcept>

#include "ir/expr.h"

namespace paracc::ir {

// An operation with no value: a division by zero, a signed overflow, a shift out of range.
struct ArithmeticError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

Value convert(Value value, Type from, Type to);

// A value as memory holds it, in the low bytes. The two undo each other, even for NaNs.
uint64_t to_bits(Value value, Type type);
Value from_bits(uint64_t bits, Type type);

// log(exp(left) + exp(right)), without overflow on the way.
long double log_add_exp(long double left, long double right);

// The value of an Apply, given those of all its operands. Throws ArithmeticError.
Value evaluate(const ExprNode& operation, std::span<const Value> operands);

}  // namespace paracc::ir
