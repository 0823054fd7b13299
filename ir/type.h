// The scalar types and C's conversion rules.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace paracc::ir {

enum class Type : uint8_t {
  Bool,
  Char,
  UChar,
  Short,
  UShort,
  Int,
  UInt,
  Long,
  ULong,
  Float8E4M3,
  Float8E5M2,
  Half,
  BFloat16,
  Float,
  Double,
};

// As ParaC spells it.
std::string_view name_of(Type type);
std::optional<Type> type_named(std::string_view name);
int bytes_of(Type type);

constexpr bool is_integer(Type type) { return type <= Type::ULong; }
constexpr bool is_floating(Type type) { return !is_integer(type); }
// Types that hold values but become float in any expression.
constexpr bool is_storage(Type type) { return is_floating(type) && type < Type::Float; }
constexpr bool is_float8(Type type) { return is_floating(type) && type < Type::Half; }
constexpr bool is_signed_integer(Type type) {
  return type == Type::Char || type == Type::Short || type == Type::Int || type == Type::Long;
}

// The type that a value has as an operand: int for small integers, float for storage types.
Type promoted(Type type);
// C's usual arithmetic conversions.
Type common_type(Type left, Type right);
// The unsigned integer of the same width.
Type bits_type(Type type);
// Whether every value of `from` is also a value of `to`.
bool holds_every_value(Type to, Type from);

}  // namespace paracc::ir
