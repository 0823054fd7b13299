// Stand-ins for what CUDA adds to C's math library.
#pragma once

#include <math.h>
#include <stdlib.h>

// Declared as C23 libraries declare them.
extern "C" float rsqrtf(float x) noexcept;
extern "C" double rsqrt(double x) noexcept;
float rsqrt(float x);

#define PARAC_MIN_MAX(Result, A, B) \
  Result min(A a, B b);             \
  Result max(A a, B b);
#define PARAC_MIXED_MIN_MAX(Narrow, Wide) \
  PARAC_MIN_MAX(Narrow, Narrow, Narrow)   \
  PARAC_MIN_MAX(Wide, Wide, Wide)         \
  PARAC_MIN_MAX(Wide, Narrow, Wide)       \
  PARAC_MIN_MAX(Wide, Wide, Narrow)
PARAC_MIXED_MIN_MAX(int, unsigned)
PARAC_MIXED_MIN_MAX(long, unsigned long)
PARAC_MIXED_MIN_MAX(long long, unsigned long long)
PARAC_MIXED_MIN_MAX(float, double)
#undef PARAC_MIXED_MIN_MAX
#undef PARAC_MIN_MAX

int __popc(unsigned x);
int __popcll(unsigned long long x);
int __clz(int x);
int __clzll(long long x);
int __ffs(int x);
int __ffsll(long long x);
unsigned __umulhi(unsigned a, unsigned b);
unsigned long long __umul64hi(unsigned long long a, unsigned long long b);

int __float_as_int(float x);
unsigned __float_as_uint(float x);
float __int_as_float(int x);
float __uint_as_float(unsigned x);
long long __double_as_longlong(double x);
double __longlong_as_double(long long x);

// These saturate. As on the hardware, NaN gives 0 only from float to 32 bits, and otherwise the
// integer whose top bit alone is set.
#define PARAC_TO_INTEGERS(T, rounding)   \
  int __##T##2int_##rounding(T x);       \
  unsigned __##T##2uint_##rounding(T x); \
  long long __##T##2ll_##rounding(T x);  \
  unsigned long long __##T##2ull_##rounding(T x);
PARAC_TO_INTEGERS(float, rz)
PARAC_TO_INTEGERS(float, rn)
PARAC_TO_INTEGERS(float, rd)
PARAC_TO_INTEGERS(float, ru)
PARAC_TO_INTEGERS(double, rz)
PARAC_TO_INTEGERS(double, rn)
PARAC_TO_INTEGERS(double, rd)
PARAC_TO_INTEGERS(double, ru)
#undef PARAC_TO_INTEGERS
