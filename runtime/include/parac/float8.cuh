// The 8-bit storage types. Both saturate.
#pragma once

#include "parac/soft_float.h"

#ifdef __CUDACC__

#include <cuda_fp8.h>

namespace parac {

template <typename T, int Nans>
struct CudaFloat8 {
  static constexpr int nans_of_one_sign = Nans;
  static PARAC_INLINE float widen(T value) { return float(value); }
  static PARAC_INLINE T round(float value) { return T(value); }
};

template <>
struct Storage<__nv_fp8_e4m3> : CudaFloat8<__nv_fp8_e4m3, 1> {};
template <>
struct Storage<__nv_fp8_e5m2> : CudaFloat8<__nv_fp8_e5m2, 3> {};

}  // namespace parac

#else

// NOLINTBEGIN(readability-identifier-naming,bugprone-reserved-identifier)
struct __nv_fp8_e4m3 {
  uint8_t bits;
};
struct __nv_fp8_e5m2 {
  uint8_t bits;
};
// NOLINTEND(readability-identifier-naming,bugprone-reserved-identifier)

namespace parac {

template <>
struct Storage<__nv_fp8_e4m3> : SoftFloat<__nv_fp8_e4m3, 3, 0x7e, 0x7e> {};
template <>
struct Storage<__nv_fp8_e5m2> : SoftFloat<__nv_fp8_e5m2, 2, 0x7b, 0x7b> {};

}  // namespace parac

#endif
