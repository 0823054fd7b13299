// Stand-in for CUDA's half precision, as a storage type.
#pragma once

#include "cuda_runtime.h"

struct __half {
  __half() = default;
  __half(float value);
  __half(double value);
  __half(int value);
  operator float() const;

  unsigned short __x;
};
using half = __half;

struct alignas(4) __half2 {
  __half x, y;
};
using half2 = __half2;

__half __float2half(float x);
__half __float2half_rn(float x);
__half __double2half(double x);
__half __ll2half_rn(long long x);
__half __ull2half_rn(unsigned long long x);
float __half2float(__half x);
unsigned short __half_as_ushort(__half x);
__half __ushort_as_half(unsigned short x);

__half atomicAdd(__half* address, __half value);
__half __shfl_sync(unsigned mask, __half value, int source, int width = 32);
__half __shfl_up_sync(unsigned mask, __half value, unsigned source, int width = 32);
__half __shfl_down_sync(unsigned mask, __half value, unsigned source, int width = 32);
__half __shfl_xor_sync(unsigned mask, __half value, int source, int width = 32);

// Inline, so that the hooks see their accesses.
inline __half::__half(float value) : __x(__float2half(value).__x) {}
inline __half::__half(double value) : __x(__double2half(value).__x) {}
inline __half::__half(int value) : __x(__double2half(value).__x) {}
inline __half::operator float() const { return __half2float(*this); }
