// Half precision and bfloat16.
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "runtime/sim/access.h"

using namespace parac::sim;

namespace {

// A 16-bit binary format.
template <int fraction_bits>
struct Format {
  static constexpr int bias = (1 << (14 - fraction_bits)) - 1;
  static constexpr unsigned sign_bit = 0x8000;
  static constexpr unsigned nan = 0x7fff;  // The one that CUDA's conversions give.
  static constexpr unsigned infinity = nan >> fraction_bits << fraction_bits;

  static double power_of_two(int exponent) {
    return std::bit_cast<double>(static_cast<uint64_t>(exponent + 1023) << 52);
  }

  // To nearest, ties to even.
  static unsigned short encode(double value) {
    if (std::isnan(value)) return nan;
    const unsigned sign = std::signbit(value) ? sign_bit : 0;
    const double size = std::fabs(value);
    if (size >= power_of_two(bias + 1)) return sign | infinity;
    const int exponent = std::max(static_cast<int>(bits_of(size) >> 52) - 1023, 1 - bias);
    const auto units = std::lrint(size * power_of_two(fraction_bits - exponent));
    // The leading one, or a carry out of the fraction, adds itself to the exponent.
    return sign | (((exponent + bias - 1) << fraction_bits) + units);
  }

  static float decode(unsigned short bits) {
    const float sign = (bits & sign_bit) != 0 ? -1.0F : 1.0F;
    const int size = bits & nan;
    if (size >= static_cast<int>(infinity)) return size == infinity ? sign * INFINITY : NAN;
    const int exponent = std::max(size >> fraction_bits, 1);
    const int units = size - ((exponent - 1) << fraction_bits);
    return sign * static_cast<float>(units * power_of_two(exponent - bias - fraction_bits));
  }
};

// Folds the bits that a double would round away into one, so that the value is rounded only once.
double round_to_odd(unsigned long long value) {
  constexpr unsigned long long low_bits = 0xfff;
  if (value >> 53 == 0 || (value & low_bits) == 0) return static_cast<double>(value);
  return static_cast<double>((value & ~low_bits) | (low_bits + 1));
}

double round_to_odd(long long value) {
  const auto bits = static_cast<unsigned long long>(value);
  return value < 0 ? -round_to_odd(-bits) : round_to_odd(bits);
}

}  // namespace

#define DEFINE_STORAGE_TYPE(T, name, fraction_bits)                                          \
  T __double2##name(double x) { return std::bit_cast<T>(Format<fraction_bits>::encode(x)); } \
  T __float2##name(float x) { return __double2##name(x); }                                   \
  T __float2##name##_rn(float x) { return __double2##name(x); }                              \
  T __ll2##name##_rn(long long x) { return __double2##name(round_to_odd(x)); }               \
  T __ull2##name##_rn(unsigned long long x) { return __double2##name(round_to_odd(x)); }     \
  float __##name##2float(T x) { return Format<fraction_bits>::decode(x.__x); }               \
  unsigned short __##name##_as_ushort(T x) { return x.__x; }                                 \
  T __ushort_as_##name(unsigned short x) { return std::bit_cast<T>(x); }                     \
  T atomicAdd(T* address, T value) {                                                         \
    return atomic(this_frame(), address, [=](T old) {                                        \
      return __double2##name(double{__##name##2float(old)} + __##name##2float(value));       \
    });                                                                                      \
  }                                                                                          \
  DEFINE_SHUFFLES(T)

DEFINE_STORAGE_TYPE(__half, half, 10)
DEFINE_STORAGE_TYPE(__nv_bfloat16, bfloat16, 7)
