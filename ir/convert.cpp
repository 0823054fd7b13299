// The conversions of evaluate.h: between types, and between values and their bits.
#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "ir/evaluate.h"

namespace paracc::ir {
namespace {

constexpr uint64_t low_bits(int count) {
  return count == 64 ? ~uint64_t{0} : (uint64_t{1} << count) - 1;
}

// The layout of an IEEE 754 number.
struct Format {
  int exponent_bits;
  int fraction_bits;
  double saturation = 0;  // if not 0, the largest finite number, to which greater ones round
  // Else the top exponent has finite numbers too, and only its last fraction is a NaN.
  bool has_infinity = true;

  constexpr int bias() const { return (1 << (exponent_bits - 1)) - 1; }
  constexpr int sign_position() const { return exponent_bits + fraction_bits; }
  constexpr uint64_t exponent_of(uint64_t bits) const {
    return bits >> fraction_bits & low_bits(exponent_bits);
  }
};

constexpr Format wide = {11, 52};

constexpr Format format_of(Type type) {
  switch (type) {
    case Type::Float8E4M3: return {4, 3, 448, false};
    case Type::Float8E5M2: return {5, 2, 57344};
    case Type::Half: return {5, 10};
    case Type::BFloat16: return {8, 7};
    case Type::Float: return {8, 23};
    default: return wide;
  }
}

double power_of_two(int exponent) {
  return std::bit_cast<double>(static_cast<uint64_t>(exponent + wide.bias()) << wide.fraction_bits);
}

int exponent_of(double number) {
  return static_cast<int>(wide.exponent_of(std::bit_cast<uint64_t>(number))) - wide.bias();
}

// Keeps the part of the payload that fits, and sets the quiet bit so that some of it is left.
double narrow_nan(double nan, Format format) {
  const uint64_t kept = ~low_bits(wide.fraction_bits - format.fraction_bits);
  const uint64_t quiet = uint64_t{1} << (wide.fraction_bits - 1);
  return std::bit_cast<double>((std::bit_cast<uint64_t>(nan) & kept) | quiet);
}

double round_to_storage(double number, Format format) {
  if (std::isnan(number)) return narrow_nan(number, format);
  if (format.saturation != 0) number = std::clamp(number, -format.saturation, format.saturation);
  // Adding a number whose last place is the format's makes the hardware round to nearest even.
  const int exponent = std::clamp(exponent_of(number), 1 - format.bias(), format.bias() + 1);
  const double shifter = power_of_two(exponent + wide.fraction_bits - format.fraction_bits);
  double magnitude = (std::abs(number) + shifter) - shifter;
  if (format.has_infinity && magnitude >= power_of_two(format.bias() + 1)) {
    magnitude = std::numeric_limits<double>::infinity();
  }
  return std::copysign(magnitude, number);
}

double round_to(double number, Type type) {
  if (type == Type::Float) return static_cast<float>(number);
  return type == Type::Double ? number : round_to_storage(number, format_of(type));
}

double integer_to_real(int64_t number, Type from, Type to) {
  const bool negative = from != Type::ULong && number < 0;
  auto magnitude = static_cast<uint64_t>(number);
  if (negative) magnitude = -magnitude;
  // Bits that a double would round away are folded into one, so that only `round_to` rounds.
  constexpr int excess = 64 - std::numeric_limits<double>::digits;
  if (to != Type::Double && magnitude >> (64 - excess) != 0 &&
      (magnitude & low_bits(excess)) != 0) {
    magnitude = (magnitude & ~low_bits(excess)) | (uint64_t{1} << excess);
  }
  const double rounded = round_to(static_cast<double>(magnitude), to);
  return negative ? -rounded : rounded;
}

int64_t wrap(int64_t number, Type type) {
  switch (type) {
    case Type::Bool: return number != 0 ? 1 : 0;
    case Type::Char: return static_cast<int8_t>(number);
    case Type::UChar: return static_cast<uint8_t>(number);
    case Type::Short: return static_cast<int16_t>(number);
    case Type::UShort: return static_cast<uint16_t>(number);
    case Type::Int: return static_cast<int32_t>(number);
    case Type::UInt: return static_cast<uint32_t>(number);
    default: return number;
  }
}

int64_t saturate(double number, Type type) {
  if (type == Type::Bool) return number != 0 ? 1 : 0;
  if (std::isnan(number)) return 0;
  const bool is_signed = is_signed_integer(type);
  const int digits = (8 * bytes_of(type)) - (is_signed ? 1 : 0);
  const double limit = power_of_two(digits);
  if (number >= limit) return static_cast<int64_t>(low_bits(digits));
  if (is_signed) return static_cast<int64_t>(std::max(number, -limit));
  return static_cast<int64_t>(static_cast<uint64_t>(std::max(number, 0.0)));
}

// These two move the fields themselves, because the hardware's conversions alter signalling NaNs.
uint64_t encode(double number, Format format) {
  const auto bits = std::bit_cast<uint64_t>(number);
  const uint64_t sign = bits >> wide.sign_position() << format.sign_position();
  if (!format.has_infinity && !std::isfinite(number))
    return sign | (low_bits(format.sign_position()) - (std::isinf(number) ? 1 : 0));
  const int exponent = exponent_of(number) + format.bias();
  if (exponent <= 0) {
    const double units = std::abs(number) * power_of_two(format.bias() - 1 + format.fraction_bits);
    return sign | static_cast<uint64_t>(units);
  }
  const uint64_t field = std::min<uint64_t>(exponent, low_bits(format.exponent_bits));
  const uint64_t fraction = bits & low_bits(wide.fraction_bits);
  return sign | field << format.fraction_bits |
         fraction >> (wide.fraction_bits - format.fraction_bits);
}

double decode(uint64_t bits, Format format) {
  const uint64_t sign = bits >> format.sign_position() & 1;
  const uint64_t field = format.exponent_of(bits);
  const uint64_t fraction = bits & low_bits(format.fraction_bits);
  if (field == 0) {
    const double unit = power_of_two(1 - format.bias() - format.fraction_bits);
    return static_cast<double>(fraction) * (sign != 0 ? -unit : unit);
  }
  const bool is_special = field == low_bits(format.exponent_bits) &&
                          (format.has_infinity || fraction == low_bits(format.fraction_bits));
  const uint64_t exponent =
      is_special ? low_bits(wide.exponent_bits) : field + wide.bias() - format.bias();
  return std::bit_cast<double>(sign << wide.sign_position() | exponent << wide.fraction_bits |
                               fraction << (wide.fraction_bits - format.fraction_bits));
}

}  // namespace

Value convert(Value value, Type from, Type to) {
  if (from == to) return value;
  if (is_integer(from)) {
    if (is_integer(to)) return {.integer = wrap(value.integer, to)};
    return {.real = integer_to_real(value.integer, from, to)};
  }
  if (is_integer(to)) return {.integer = saturate(value.real, to)};
  if (is_storage(from) && !is_storage(to)) return value;
  return {.real = round_to(value.real, to)};
}

uint64_t to_bits(Value value, Type type) {
  if (is_integer(type)) return static_cast<uint64_t>(value.integer) & low_bits(8 * bytes_of(type));
  if (type == Type::Double) return std::bit_cast<uint64_t>(value.real);
  return encode(value.real, format_of(type));
}

Value from_bits(uint64_t bits, Type type) {
  if (is_integer(type)) return {.integer = wrap(static_cast<int64_t>(bits), type)};
  if (type == Type::Double) return {.real = std::bit_cast<double>(bits)};
  return {.real = decode(bits, format_of(type))};
}

}  // namespace paracc::ir
