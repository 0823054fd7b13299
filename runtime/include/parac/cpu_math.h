// Math functions that a CPU's vector loops can call.
#pragma once

#include "parac/math.cuh"

// glibc has vector forms of these, but declares them only under -ffast-math.
#if defined(__GLIBC__) && defined(__x86_64__) && !defined(__clang__) && !defined(__FAST_MATH__)
#define PARAC_UNARY(name)                                                       \
  extern "C" __attribute__((simd("notinbranch"))) double name(double) noexcept; \
  extern "C" __attribute__((simd("notinbranch"))) float name##f(float) noexcept
PARAC_UNARY(exp);
PARAC_UNARY(log);
PARAC_UNARY(sin);
PARAC_UNARY(cos);
#if __GLIBC_PREREQ(2, 35)
PARAC_UNARY(tanh);
PARAC_UNARY(erf);
PARAC_UNARY(exp2);
PARAC_UNARY(expm1);
PARAC_UNARY(log2);
PARAC_UNARY(log1p);
#endif
#undef PARAC_UNARY
#endif

namespace parac {

// Within 2 ulp. It is inline, and as quick for the -infinity of a mask as for any other value.
PARAC_INLINE float exp(float value) {
  constexpr float rounder = 0x1.8p23F;  // a sum with it has an integer in its low bits
  constexpr float lowest = -104;
  const bool vanishes = value < lowest;
  const float x = vanishes ? 0 : (value > 89 ? 89 : value);
  const float shifted = (x * 1.44269504F) + rounder;
  const float twos = shifted - rounder;
  // ln 2 comes in two parts, so that the first product is exact.
  const float rest = (x - (twos * 0x1.62e4p-1F)) - (twos * 0x1.7f7d1cp-20F);
  float series = 1.F / 5040;
  series = (series * rest) + (1.F / 720);
  series = (series * rest) + (1.F / 120);
  series = (series * rest) + (1.F / 24);
  series = (series * rest) + (1.F / 6);
  series = (series * rest) + 0.5F;
  series = (series * rest) + 1;
  series = (series * rest) + 1;
  // The power of two comes in two halves, since it may itself be out of range.
  const auto exponent = reinterpret<uint32_t>(shifted) - reinterpret<uint32_t>(rounder) + 254;
  const uint32_t first = exponent >> 1;
  const float result =
      series * reinterpret<float>(first << 23) * reinterpret<float>((exponent - first) << 23);
  return vanishes ? 0 : result;
}

}  // namespace parac
