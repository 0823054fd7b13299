// ParaC's conversions between scalar types, for host and device code.
#pragma once

#include <cstdint>
#include <cstring>
#include <type_traits>

#ifdef __CUDACC__
#define PARAC_INLINE __host__ __device__ __forceinline__
#else
#define PARAC_INLINE inline __attribute__((always_inline))
#endif

namespace parac {

// parac/half.cuh and parac/float8.cuh specialise this. CUDA's headers for them are slow to
// parse, so only a file that uses one includes it.
template <typename T>
struct Storage;

template <typename T>
constexpr bool is_storage = std::is_class_v<T>;

// The type that a value has as an operand.
template <typename T>
using Promoted =
    std::conditional_t<is_storage<T>, float, std::conditional_t<(sizeof(T) < sizeof(int)), int, T>>;

// The unsigned integer of the same width.
template <typename T>
using Bits =
    std::conditional_t<sizeof(T) <= 2, std::conditional_t<sizeof(T) == 1, uint8_t, uint16_t>,
                       std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>>;

template <typename T>
constexpr Bits<T> top_bit = Bits<T>(1) << (8 * sizeof(T) - 1);

template <typename To, typename From>
PARAC_INLINE To reinterpret(From value) {
  static_assert(sizeof(To) == sizeof(From));
  To result;
  memcpy(static_cast<void*>(&result), &value, sizeof result);
  return result;
}

namespace detail {

template <typename To, typename From>
PARAC_INLINE To saturate(From value) {
  constexpr To lowest = std::is_signed_v<To> ? To(top_bit<To>) : To(0);
  constexpr To highest = To(~lowest);
  if (value != value) return 0;
  if (value <= From(lowest)) return lowest;
  // If `highest` is not a From, it rounds up to the first value that is out of range.
  if (value >= From(highest)) return highest;
  return To(value);
}

// Narrows towards zero, and sets the last bit if anything was lost. Rounding that float to a
// storage type then gives what rounding the value itself would.
template <typename From>
PARAC_INLINE float narrow_to_odd(From value) {
  if constexpr (std::is_same_v<From, double>) {
    const auto nearest = float(value);
    if (double(nearest) == value || value != value) return nearest;
    const bool overshot = (double(nearest) > value) == (value > 0);
    return reinterpret<float>((reinterpret<uint32_t>(nearest) - uint32_t(overshot)) | 1U);
  } else if constexpr (sizeof(From) == 8) {
    constexpr From lost = 0x7ff;  // the most bits that a double can drop
    const auto nearest = double(value);
    if ((nearest < 0x1p53 && nearest > -0x1p53) || (value & lost) == 0) {
      return narrow_to_odd(nearest);
    }
    return narrow_to_odd(double((value & ~lost) | (lost + 1)));
  } else if constexpr (std::is_integral_v<From> && sizeof(From) == 4) {
    return narrow_to_odd(double(value));
  } else {
    return float(value);
  }
}

}  // namespace detail

// C's conversion, except that a float saturates an integer, with NaN giving 0.
template <typename To, typename From>
PARAC_INLINE To cast(From value) {
  if constexpr (std::is_same_v<To, From>) {
    return value;
  } else if constexpr (is_storage<From>) {
    return cast<To>(Storage<From>::widen(value));
  } else if constexpr (is_storage<To>) {
    return Storage<To>::round(detail::narrow_to_odd(value));
  } else if constexpr (std::is_same_v<To, bool>) {
    return value != 0;
  } else if constexpr (std::is_integral_v<To> && std::is_floating_point_v<From>) {
    return detail::saturate<To>(value);
  } else {
    return To(value);
  }
}

}  // namespace parac
