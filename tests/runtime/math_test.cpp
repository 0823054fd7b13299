// The device math against ir::evaluate, which defines it, on the values at the edges.
#include <catch2/catch.hpp>
#include <cmath>
#include <cstring>
#include <limits>
#include <tuple>

#include "ir/evaluate.h"
#include "parac/combine.cuh"
#include "parac/float8.cuh"
#include "parac/half.cuh"

namespace {

using namespace paracc;
using ir::Op;
using ir::Type;

// In the order of ir::Type.
using Types =
    std::tuple<bool, int8_t, uint8_t, int16_t, uint16_t, int32_t, uint32_t, int64_t, uint64_t,
               __nv_fp8_e4m3, __nv_fp8_e5m2, __half, __nv_bfloat16, float, double>;

template <typename T, size_t position = 0>
constexpr Type type_of() {
  if constexpr (std::is_same_v<T, std::tuple_element_t<position, Types>>) {
    return static_cast<Type>(position);
  } else {
    return type_of<T, position + 1>();
  }
}

template <typename Action>
void for_each_type(const Action& action) {
  std::apply([&](auto... zeros) { (action(zeros), ...); }, Types());
}

template <typename T>
uint64_t bits_of(T value) {
  return parac::reinterpret<parac::Bits<T>>(value);
}

template <typename T>
ir::Value value_of(T value) {
  return ir::from_bits(bits_of(value), type_of<T>());
}

template <typename T>
T from_value(ir::Value value) {
  return parac::reinterpret<T>(static_cast<parac::Bits<T>>(ir::to_bits(value, type_of<T>())));
}

// Powers of two and their neighbours, and values just off a tie of either storage type.
template <typename T>
std::vector<T> edges() {
  std::vector<T> values;
  const auto add = [&](ir::Value value, Type type) {
    values.push_back(from_value<T>(ir::convert(value, type, type_of<T>())));
  };
  for (const int power : {0, 1, 7, 8, 11, 15, 16, 24, 31, 32, 53, 54, 62, 63}) {
    const uint64_t base = uint64_t{1} << power;
    for (const uint64_t middle : {base, base + (base >> 8), base + (base >> 11)}) {
      for (const uint64_t near : {middle - 1, middle, middle + 1}) {
        add({.integer = static_cast<int64_t>(near)}, Type::ULong);
        add({.integer = static_cast<int64_t>(-near)}, Type::Long);
      }
    }
  }
  const double infinity = std::numeric_limits<double>::infinity();
  for (const double real : {0.0, 0.5, 255.9, 65519.99999999, 0x1.00200000001p0, 0x1.01000000001p0,
                            0x1.00000000001p-25, 0x1p-25, 0x1.00000000001p-134, 1e-320, 0x1p64,
                            0x1.feffffffffp127, 1e300, infinity, std::nan("")}) {
    add({.real = real}, Type::Double);
    add({.real = -real}, Type::Double);
  }
  return values;
}

bool agree(ir::Value got, ir::Value wanted, Type type) {
  if (ir::is_floating(type) && std::isnan(wanted.real)) return std::isnan(got.real);
  return ir::to_bits(got, type) == ir::to_bits(wanted, type);
}

void check_values(Op op, Type from, Type to, ir::Value got,
                  const std::vector<ir::Value>& operands) {
  const std::vector<ir::Expr> typed(operands.size(), ir::integer(0, from));
  if (agree(got, ir::evaluate(*ir::apply(op, to, typed), operands), to)) return;
  FAIL(ir::facts_of(op).spelling << " from " << ir::name_of(from) << " to " << ir::name_of(to)
                                 << " of bits " << std::hex << ir::to_bits(operands.front(), from)
                                 << ", " << ir::to_bits(operands.back(), from) << " gives "
                                 << ir::to_bits(got, to));
}

template <typename Result, typename T, typename... Rest>
void check(Op op, Result got, T first, Rest... rest) {
  check_values(op, type_of<T>(), type_of<Result>(), value_of(got),
               {value_of(first), value_of(rest)...});
}

}  // namespace

TEST_CASE("casts between all types") {
  for_each_type([]<typename From>(From) {
    for (const From value : edges<From>()) {
      for_each_type([&]<typename To>(To) { check(Op::Cast, parac::cast<To>(value), value); });
    }
  });
  CHECK(parac::cast<int8_t>(300.0F) == 127);
  CHECK(bits_of(parac::cast<__half>(0x1.00200000001p0)) == 0x3c01);
}

TEST_CASE("sort keys") {
  for_each_type([]<typename T>(T) {
    for (const T value : edges<T>()) {
      check(Op::SortKey, parac::sort_key(value), value);
      REQUIRE(bits_of(parac::from_sort_key<T>(parac::sort_key(value))) == bits_of(value));
    }
  });
}

TEST_CASE("the keys of a half ascend, with every NaN last") {
  float previous = -INFINITY;
  for (uint32_t key = 0; key <= 0xffff; ++key) {
    const auto value = parac::from_sort_key<__half>(static_cast<uint16_t>(key));
    const auto real = parac::cast<float>(value);
    const bool ascends = std::isnan(real) || real >= previous;
    if (parac::sort_key(value) != key || !ascends) FAIL(key);
    previous = real;
  }
  CHECK(std::isnan(previous));
  CHECK(parac::sort_key(-0.0F) + 1 == parac::sort_key(0.0F));
}

TEMPLATE_TEST_CASE("functions of promoted types", "", int32_t, uint32_t, int64_t, uint64_t, float,
                   double) {
  const std::vector<TestType> values = edges<TestType>();
  for (const TestType x : values) {
    for (size_t position = values.size() - 32; position < values.size(); ++position) {
      const TestType y = values[position];
      check(Op::Min, parac::Min()(x, y), x, y);
      check(Op::Max, parac::Max()(x, y), x, y);
      check(Op::Clamp, parac::clamp(y, x, TestType(7)), y, x, TestType(7));
      if constexpr (std::is_floating_point_v<TestType>) {
        check(Op::Fmin, parac::Fmin()(x, y), x, y);
        check(Op::Fmax, parac::Fmax()(x, y), x, y);
      }
    }
    if constexpr (std::is_floating_point_v<TestType>) {
      check(Op::IsNan, parac::is_nan(x), x);
      check(Op::IsInf, parac::is_inf(x), x);
      check(Op::IsFinite, parac::is_finite(x), x);
      check(Op::SignBit, parac::sign_bit(x), x);
      check(Op::Rsqrt, parac::rsqrt(x), x);
    } else {
      check(Op::Popcount, parac::popcount(x), x);
      check(Op::Clz, parac::clz(x), x);
      if (x != std::numeric_limits<TestType>::min()) check(Op::Abs, parac::abs(x), x);
    }
  }
  CHECK(parac::clamp<TestType>(9, 1, 7) == 7);
}
