// What CUDA adds to C's math library.
#include <math_functions.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

namespace {

template <class Integer, class Real>
Integer saturate(Real whole) {
  using Limits = std::numeric_limits<Integer>;
  if (std::isnan(whole)) {
    const bool narrow = sizeof(Real) == 4 && sizeof(Integer) == 4;
    return narrow ? 0 : static_cast<Integer>(1ULL << (8 * sizeof(Integer) - 1));
  }
  if (whole <= static_cast<Real>(Limits::min())) return Limits::min();
  if (whole >= static_cast<Real>(Limits::max())) return Limits::max();
  return static_cast<Integer>(whole);
}

}  // namespace

float rsqrtf(float x) noexcept { return static_cast<float>(rsqrt(static_cast<double>(x))); }
double rsqrt(double x) noexcept { return 1 / std::sqrt(x); }
float rsqrt(float x) { return rsqrtf(x); }

#define DEFINE_MIN_MAX(Result, A, B, lesser, greater)                                     \
  Result min(A a, B b) { return lesser(static_cast<Result>(a), static_cast<Result>(b)); } \
  Result max(A a, B b) { return greater(static_cast<Result>(a), static_cast<Result>(b)); }
#define DEFINE_MIXED_MIN_MAX(Narrow, Wide, lesser, greater) \
  DEFINE_MIN_MAX(Narrow, Narrow, Narrow, lesser, greater)   \
  DEFINE_MIN_MAX(Wide, Wide, Wide, lesser, greater)         \
  DEFINE_MIN_MAX(Wide, Narrow, Wide, lesser, greater)       \
  DEFINE_MIN_MAX(Wide, Wide, Narrow, lesser, greater)
DEFINE_MIXED_MIN_MAX(int, unsigned, std::min, std::max)
DEFINE_MIXED_MIN_MAX(long, unsigned long, std::min, std::max)
DEFINE_MIXED_MIN_MAX(long long, unsigned long long, std::min, std::max)
DEFINE_MIXED_MIN_MAX(float, double, std::fmin, std::fmax)

int __popc(unsigned x) { return std::popcount(x); }
int __popcll(unsigned long long x) { return std::popcount(x); }
int __clz(int x) { return std::countl_zero(static_cast<unsigned>(x)); }
int __clzll(long long x) { return std::countl_zero(static_cast<unsigned long long>(x)); }
int __ffs(int x) { return __builtin_ffs(x); }
int __ffsll(long long x) { return __builtin_ffsll(x); }
unsigned __umulhi(unsigned a, unsigned b) { return static_cast<unsigned long long>(a) * b >> 32; }
unsigned long long __umul64hi(unsigned long long a, unsigned long long b) {
  return static_cast<__uint128_t>(a) * b >> 64;
}

int __float_as_int(float x) { return std::bit_cast<int>(x); }
unsigned __float_as_uint(float x) { return std::bit_cast<unsigned>(x); }
float __int_as_float(int x) { return std::bit_cast<float>(x); }
float __uint_as_float(unsigned x) { return std::bit_cast<float>(x); }
long long __double_as_longlong(double x) { return std::bit_cast<long long>(x); }
double __longlong_as_double(long long x) { return std::bit_cast<double>(x); }

#define DEFINE_TO_INTEGERS(T, rounding, round)                                   \
  int __##T##2int_##rounding(T x) { return saturate<int>(round(x)); }            \
  unsigned __##T##2uint_##rounding(T x) { return saturate<unsigned>(round(x)); } \
  long long __##T##2ll_##rounding(T x) { return saturate<long long>(round(x)); } \
  unsigned long long __##T##2ull_##rounding(T x) { return saturate<unsigned long long>(round(x)); }
#define DEFINE_ROUNDINGS(T)                 \
  DEFINE_TO_INTEGERS(T, rz, std::trunc)     \
  DEFINE_TO_INTEGERS(T, rn, std::nearbyint) \
  DEFINE_TO_INTEGERS(T, rd, std::floor)     \
  DEFINE_TO_INTEGERS(T, ru, std::ceil)
DEFINE_ROUNDINGS(float)
DEFINE_ROUNDINGS(double)
