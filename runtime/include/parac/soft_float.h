// Storage types in plain C++, with no branch that would keep a loop from using vectors.
#pragma once

#include "parac/convert.cuh"

namespace parac {

// A type whose largest number has the bits `Largest`. Greater ones round to `Overflow`.
template <typename T, int FractionBits, uint32_t Largest, uint32_t Overflow>
struct SoftFloat {
  static constexpr uint32_t all = top_bit<T> - 1U;
  static constexpr bool has_infinity = Largest + 1 < all;
  static constexpr int nans_of_one_sign = all - Largest - (has_infinity ? 1 : 0);

  static PARAC_INLINE float widen(T value) {
    const uint32_t bits = reinterpret<Bits<T>>(value);
    if constexpr (bias == 127) return reinterpret<float>(bits << dropped);
    const uint32_t magnitude = bits & all;
    uint32_t wide = (magnitude << dropped) + rebias;
    wide = magnitude > Largest ? wide | infinity : wide;
    const float tiny = float(int(magnitude)) * power_of_two(1 - bias - FractionBits);
    wide = magnitude < (1U << FractionBits) ? reinterpret<uint32_t>(tiny) : wide;
    return reinterpret<float>(wide | (bits & top_bit<T>) << sign_gap);
  }

  static PARAC_INLINE T round(float value) {
    const auto bits = reinterpret<uint32_t>(value);
    const uint32_t magnitude = bits & ~top_bit<float>;
    const uint32_t to_even = (1U << (dropped - 1)) - 1 + (magnitude >> dropped & 1);
    uint32_t narrow = (magnitude - rebias + to_even) >> dropped;
    if constexpr (bias != 127) {
      // Adding a number whose last place is the least subnormal makes the hardware round.
      const float shifter = power_of_two(1 - bias + dropped);
      const uint32_t tiny = reinterpret<uint32_t>(reinterpret<float>(magnitude) + shifter) -
                            reinterpret<uint32_t>(shifter);
      narrow = magnitude < rebias + (1U << 23) ? tiny : narrow;
      narrow = narrow < Overflow ? narrow : Overflow;
    }
    narrow = magnitude > infinity ? all : narrow | (bits >> sign_gap & top_bit<T>);
    return reinterpret<T>(Bits<T>(narrow));
  }

 private:
  static constexpr int bias = int(all >> (FractionBits + 1));
  static constexpr int dropped = 23 - FractionBits;
  static constexpr int sign_gap = 32 - 8 * sizeof(T);
  static constexpr uint32_t rebias = uint32_t(127 - bias) << 23;
  static constexpr uint32_t infinity = 0x7f800000;

  static PARAC_INLINE float power_of_two(int exponent) {
    return reinterpret<float>(uint32_t(exponent + 127) << 23);
  }
};

}  // namespace parac
