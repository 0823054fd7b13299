#include "ir/evaluate.h"

#include <catch2/catch.hpp>
#include <cmath>
#include <limits>

#include "tests/ir/build.h"

namespace paracc::ir::test {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();
constexpr int64_t least_int = std::numeric_limits<int32_t>::min();
constexpr int64_t most_int = std::numeric_limits<int32_t>::max();

Value fold(Op op, Type type, const std::vector<Expr>& operands) {
  std::vector<Value> values;
  values.reserve(operands.size());
  for (const Expr& operand : operands) values.push_back(operand->value);
  return evaluate(*apply(op, type, operands), values);
}

int64_t integers(Op op, int64_t left, int64_t right, Type type = Type::Int) {
  return fold(op, type, {integer(left, type), integer(right, type)}).integer;
}

double floats(Op op, double left, double right) {
  return fold(op, Type::Float, {real(left), real(right)}).real;
}

double rounded(double number, Type type) {
  return convert({.real = number}, Type::Double, type).real;
}

int64_t truncated(double number, Type type) {
  return convert({.real = number}, Type::Double, type).integer;
}

Value from_key(int64_t key, Type type) {
  return fold(Op::FromSortKey, type, {integer(key, bits_type(type))});
}

int64_t key_of(Value value, Type type) {
  return fold(Op::SortKey, bits_type(type), {literal(type, value)}).integer;
}

TEST_CASE("integer division truncates, and unsigned arithmetic wraps") {
  CHECK(integers(Op::Divide, -7, 2) == -3);
  CHECK(integers(Op::Remainder, -7, 2) == -1);
  CHECK(integers(Op::Subtract, 0, 1, Type::UInt) == 0xffffffff);
  CHECK(integers(Op::Divide, -1, 2, Type::ULong) == std::numeric_limits<int64_t>::max());
  CHECK(integers(Op::Min, -1, 2, Type::ULong) == 2);
  CHECK(integers(Op::ShiftRight, -8, 1) == -4);
  CHECK(integers(Op::ShiftLeft, 255, 24) == -16777216);
  CHECK(fold(Op::Clz, Type::Int, {integer(0, Type::UInt)}).integer == 32);
  CHECK(fold(Op::Popcount, Type::Int, {integer(-1, Type::Int)}).integer == 32);
}

TEST_CASE("integer operations with no value say why") {
  using Catch::Contains;
  CHECK_THROWS_WITH(integers(Op::Add, most_int, 1), Contains("overflow: 2147483647 + 1"));
  CHECK_THROWS_WITH(integers(Op::Multiply, int64_t{1} << 62, 2, Type::Long), Contains("a long"));
  CHECK_THROWS_WITH(integers(Op::Divide, least_int, -1), Contains("overflow"));
  CHECK_THROWS_WITH(integers(Op::Remainder, 5, 0), Contains("division by zero"));
  CHECK_THROWS_WITH(integers(Op::ShiftLeft, 1, 32), Contains("count 32"));
  CHECK_THROWS_WITH(integers(Op::ShiftRight, 1, -1), Contains("count -1"));
  CHECK_THROWS_WITH(integers(Op::ShiftLeft, 2, 31), Contains("overflow"));
  CHECK_THROWS_WITH(fold(Op::Abs, Type::Int, {integer(least_int, Type::Int)}), Contains("abs("));
}

TEST_CASE("float arithmetic rounds to float") {
  CHECK(floats(Op::Add, 0x1p24, 1) == 0x1p24);
  CHECK(floats(Op::Multiply, 0x1p100, 0x1p100) == infinity);
  CHECK(floats(Op::NextAfter, 1, 2) == 1 + 0x1p-23);
  const Expr near_one = real(1 + 0x1p-23);
  CHECK(fold(Op::Fma, Type::Float, {near_one, near_one, real(-1 - 0x1p-22)}).real == 0x1p-46);
}

TEST_CASE("NaN wins min and max, loses fmin and fmax, and -0 is below +0") {
  CHECK(std::isnan(floats(Op::Min, 1, not_a_number)));
  CHECK(std::isnan(floats(Op::Max, not_a_number, 1)));
  CHECK(floats(Op::Fmin, not_a_number, 1) == 1);
  CHECK(floats(Op::Fmax, 1, not_a_number) == 1);
  CHECK(std::signbit(floats(Op::Min, 0.0, -0.0)));
  CHECK(!std::signbit(floats(Op::Fmax, -0.0, 0.0)));
}

TEST_CASE("storage types round once, to nearest even") {
  CHECK(rounded(2049, Type::Half) == 2048);
  CHECK(rounded(2051, Type::Half) == 2052);
  CHECK(rounded(2049 + 0x1p-30, Type::Half) == 2050);
  CHECK(rounded(65519.9, Type::Half) == 65504);
  CHECK(rounded(-65520, Type::Half) == -infinity);
  CHECK(rounded(1e300, Type::BFloat16) == infinity);
  CHECK(rounded(0x1p-25, Type::Half) == 0);
  CHECK(rounded(0x1.8p-24, Type::Half) == 0x1p-23);
  CHECK(std::signbit(rounded(-1e-30, Type::Half)));
  CHECK(rounded(257, Type::BFloat16) == 256);
  const int64_t past_a_tie = (int64_t{1} << 62) + (int64_t{1} << 54) + 1;
  CHECK(convert({.integer = past_a_tie}, Type::Long, Type::BFloat16).real == 0x1.02p62);
}

TEST_CASE("a float saturates when it becomes an integer") {
  CHECK(truncated(-2.9, Type::Int) == -2);
  CHECK(truncated(1e10, Type::Int) == most_int);
  CHECK(truncated(-infinity, Type::Int) == least_int);
  CHECK(truncated(300, Type::UChar) == 255);
  CHECK(truncated(-1, Type::UInt) == 0);
  CHECK(truncated(0x1p63, Type::Long) == std::numeric_limits<int64_t>::max());
  CHECK(truncated(0x1p64, Type::ULong) == -1);
  CHECK(truncated(not_a_number, Type::Long) == 0);
  CHECK(truncated(0.25, Type::Bool) == 1);
}

TEST_CASE("sort_key is one to one and ascending over every 16-bit value") {
  const Type type = GENERATE(Type::Half, Type::BFloat16);
  double previous = -infinity;
  int wrong = 0;
  for (int64_t key = 0; key <= 0xffff; ++key) {
    const Value value = from_key(key, type);
    const bool in_order = std::isnan(value.real) || previous <= value.real;
    if (!in_order || key_of(from_bits(to_bits(value, type), type), type) != key) ++wrong;
    previous = value.real;
  }
  CHECK(wrong == 0);
  CHECK(key_of({.real = -0.0}, type) + 1 == key_of({.real = 0.0}, type));
}

TEST_CASE("a float NaN keeps its payload, and sorts last with either sign") {
  const uint64_t bits = GENERATE(0x7f800001U, 0xff800001U, 0xffc12345U, 0x7fffffffU);
  const int64_t key = key_of(from_bits(bits, Type::Float), Type::Float);
  CHECK(key > key_of({.real = infinity}, Type::Float));
  CHECK(to_bits(from_key(key, Type::Float), Type::Float) == bits);
}

}  // namespace
}  // namespace paracc::ir::test
