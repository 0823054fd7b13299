// The built-ins of ParaC that C lacks or defines otherwise, for host and device code.
#pragma once

#include <math.h>

#include "parac/convert.cuh"

namespace parac {

template <typename T>
PARAC_INLINE bool is_nan(T value) {
  return value != value;
}

template <typename T>
PARAC_INLINE bool is_inf(T value) {
  return value == T(INFINITY) || value == -T(INFINITY);
}

template <typename T>
PARAC_INLINE bool is_finite(T value) {
  return value < T(INFINITY) && value > -T(INFINITY);
}

template <typename T>
PARAC_INLINE bool sign_bit(T value) {
  return (reinterpret<Bits<T>>(value) & top_bit<T>) != 0;
}

// A product that is rounded before any add, which nvcc would otherwise fuse with it.
template <typename T>
PARAC_INLINE T rounded_product(T left, T right) {
#ifdef __CUDA_ARCH__
  if constexpr (std::is_same_v<T, float>) {
    return __fmul_rn(left, right);
  } else {
    return __dmul_rn(left, right);
  }
#else
  return left * right;
#endif
}

// NaN loses, and -0 is below +0. PTX's min and max say the same, but C leaves the zeros open.
template <typename T>
PARAC_INLINE T fmin(T left, T right) {
  if constexpr (std::is_integral_v<T>) {
    return right < left ? right : left;
  } else {
#ifdef __CUDA_ARCH__
    return ::fmin(left, right);
#else
    return right < left || left != left || (right == left && sign_bit(right)) ? right : left;
#endif
  }
}

template <typename T>
PARAC_INLINE T fmax(T left, T right) {
  if constexpr (std::is_integral_v<T>) {
    return right > left ? right : left;
  } else {
#ifdef __CUDA_ARCH__
    return ::fmax(left, right);
#else
    return right > left || left != left || (right == left && sign_bit(left)) ? right : left;
#endif
  }
}

// NaN wins. The two orders of a plain comparison differ only at NaNs and zeros, which a CPU then
// settles with no branch, by their bits.
template <typename T>
PARAC_INLINE T min(T left, T right) {
  if constexpr (std::is_floating_point_v<T>) {
#ifdef __CUDA_ARCH__
    if (left != left || right != right) return left + right;
#else
    return reinterpret<T>(reinterpret<Bits<T>>(left < right ? left : right) |
                          reinterpret<Bits<T>>(right < left ? right : left));
#endif
  }
  return parac::fmin(left, right);
}

template <typename T>
PARAC_INLINE T max(T left, T right) {
  if constexpr (std::is_floating_point_v<T>) {
#ifdef __CUDA_ARCH__
    if (left != left || right != right) return left + right;
#else
    const auto one = reinterpret<Bits<T>>(left > right ? left : right);
    const auto other = reinterpret<Bits<T>>(right > left ? right : left);
    return reinterpret<T>(((one | other) & ~top_bit<T>) | (one & other));
#endif
  }
  return parac::fmax(left, right);
}

template <typename T>
PARAC_INLINE T clamp(T value, T low, T high) {
  return parac::min(parac::max(value, low), high);
}

// Integers only; floats have C's fabs.
template <typename T>
PARAC_INLINE T abs(T value) {
  if constexpr (std::is_signed_v<T>) {
    return value < 0 ? -value : value;
  } else {
    return value;
  }
}

template <typename T>
PARAC_INLINE T rsqrt(T value) {
#ifdef __CUDA_ARCH__
  return ::rsqrt(value);
#else
  return T(1 / ::sqrt(double(value)));
#endif
}

// Infinities of one sign have no difference, and -infinity leaves the other value as it is.
template <typename T>
PARAC_INLINE T logaddexp(T left, T right) {
  const T high = left < right ? right : left;
  const T low = left < right ? left : right;
  if (is_inf(low)) return high;
  return high + ::log1p(::exp(low - high));
}

template <typename T>
PARAC_INLINE int popcount(T value) {
#ifdef __CUDA_ARCH__
  return sizeof(T) == 8 ? __popcll(Bits<T>(value)) : __popc(unsigned(Bits<T>(value)));
#else
  return __builtin_popcountll(Bits<T>(value));
#endif
}

// The width of T for zero.
template <typename T>
PARAC_INLINE int clz(T value) {
  constexpr int width = 8 * sizeof(T);
#ifdef __CUDA_ARCH__
  return width == 64 ? __clzll(Bits<T>(value)) : __clz(int(Bits<T>(value))) - (32 - width);
#else
  return value == 0 ? width : __builtin_clzll(Bits<T>(value)) - (64 - width);
#endif
}

// Division by multiplication, after Granlund and Montgomery. The low half is the multiplier less
// 2^32, then come 16 bits of shift and 16 of the divisor's sign. A divisor of 0 counts as 1.
PARAC_INLINE uint64_t reciprocal(int divisor) {
  const uint32_t magnitude = parac::max(uint32_t(parac::abs(int64_t(divisor))), 1U);
  const int shift = parac::max(31 - clz(magnitude - 1), 0);
  const auto multiplier = uint32_t((uint64_t(1) << (32 + shift)) / magnitude + 1);
  const uint64_t sign = divisor < 0 ? 0xffff : 1;
  return multiplier | uint64_t(shift) << 32 | sign << 48;
}

// C's dividend / divisor, given reciprocal(divisor).
PARAC_INLINE int quotient(int dividend, uint64_t by) {
  const auto high = uint32_t(int64_t(dividend) * int(uint32_t(by)) >> 32);
  const int rounded_down = int(high + uint32_t(dividend)) >> (by >> 32 & 31);
  return int((uint32_t(rounded_down) + (uint32_t(dividend) >> 31)) * uint32_t(int(by >> 32) >> 16));
}

namespace detail {

// How many NaNs have the sign bit set.
template <typename T>
PARAC_INLINE constexpr Bits<T> negative_nans() {
  if constexpr (is_storage<T>) {
    return Storage<T>::nans_of_one_sign;
  } else {
    return (Bits<T>(1) << (sizeof(T) == 4 ? 23 : 52)) - 1;
  }
}

}  // namespace detail

// Ordering floats by sign and magnitude puts the negative NaNs first. Subtracting their number
// wraps them round to the end.
template <typename T>
PARAC_INLINE Bits<T> sort_key(T value) {
  if constexpr (std::is_integral_v<T>) {
    return Bits<T>(Bits<T>(value) ^ (std::is_signed_v<T> ? top_bit<T> : 0));
  } else {
    const auto bits = reinterpret<Bits<T>>(value);
    const auto ordered = Bits<T>((bits & top_bit<T>) != 0 ? ~bits : bits | top_bit<T>);
    return Bits<T>(ordered - detail::negative_nans<T>());
  }
}

template <typename T>
PARAC_INLINE T from_sort_key(Bits<T> key) {
  if constexpr (std::is_integral_v<T>) {
    return T(key ^ (std::is_signed_v<T> ? top_bit<T> : 0));
  } else {
    const auto ordered = Bits<T>(key + detail::negative_nans<T>());
    return reinterpret<T>(Bits<T>((ordered & top_bit<T>) != 0 ? ordered ^ top_bit<T> : ~ordered));
  }
}

}  // namespace parac
