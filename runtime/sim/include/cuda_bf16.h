// Stand-in for CUDA's bfloat16, as a storage type.
#pragma once

#include "cuda_runtime.h"

struct __nv_bfloat16 {
  __nv_bfloat16() = default;
  __nv_bfloat16(float value);
  __nv_bfloat16(double value);
  __nv_bfloat16(int value);
  operator float() const;

  unsigned short __x;
};
using nv_bfloat16 = __nv_bfloat16;

struct alignas(4) __nv_bfloat162 {
  __nv_bfloat16 x, y;
};
using nv_bfloat162 = __nv_bfloat162;

__nv_bfloat16 __float2bfloat16(float x);
__nv_bfloat16 __float2bfloat16_rn(float x);
__nv_bfloat16 __double2bfloat16(double x);
__nv_bfloat16 __ll2bfloat16_rn(long long x);
__nv_bfloat16 __ull2bfloat16_rn(unsigned long long x);
float __bfloat162float(__nv_bfloat16 x);
unsigned short __bfloat16_as_ushort(__nv_bfloat16 x);
__nv_bfloat16 __ushort_as_bfloat16(unsigned short x);

__nv_bfloat16 atomicAdd(__nv_bfloat16* address, __nv_bfloat16 value);
__nv_bfloat16 __shfl_sync(unsigned mask, __nv_bfloat16 value, int source, int width = 32);
__nv_bfloat16 __shfl_up_sync(unsigned mask, __nv_bfloat16 value, unsigned source, int width = 32);
__nv_bfloat16 __shfl_down_sync(unsigned mask, __nv_bfloat16 value, unsigned source, int width = 32);
__nv_bfloat16 __shfl_xor_sync(unsigned mask, __nv_bfloat16 value, int source, int width = 32);

// Inline, so that the hooks see their accesses.
inline __nv_bfloat16::__nv_bfloat16(float value) : __x(__float2bfloat16(value).__x) {}
inline __nv_bfloat16::__nv_bfloat16(double value) : __x(__double2bfloat16(value).__x) {}
inline __nv_bfloat16::__nv_bfloat16(int value) : __x(__double2bfloat16(value).__x) {}
inline __nv_bfloat16::operator float() const { return __bfloat162float(*this); }
