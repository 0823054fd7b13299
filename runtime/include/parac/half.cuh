// The storage types, half and bfloat16.
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include "parac/convert.cuh"

namespace parac {

template <>
struct Storage<__half> {
  static constexpr int nans_of_one_sign = 1023;
  static PARAC_INLINE float widen(__half value) { return __half2float(value); }
  static PARAC_INLINE __half round(float value) { return __float2half(value); }
};

template <>
struct Storage<__nv_bfloat16> {
  static constexpr int nans_of_one_sign = 127;
  static PARAC_INLINE float widen(__nv_bfloat16 value) { return __bfloat162float(value); }
  static PARAC_INLINE __nv_bfloat16 round(float value) { return __float2bfloat16(value); }
};

}  // namespace parac
