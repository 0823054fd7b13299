// The last header of a generated file, whatever its target. Not a stable interface.
#pragma once

#include "parac/entry.h"

namespace parac {
namespace detail {

template <typename T>
PARAC_INLINE void check_division([[maybe_unused]] T left, [[maybe_unused]] T right) {
#ifndef __CUDA_ARCH__
  const bool overflows = std::is_signed_v<T> && left == T(top_bit<T>) && right == T(-1);
  if ((right != 0 && !overflows) || !Running::launcher()) return;
  if (overflows) refuse_overflow();
  fail(PARAC_ARITHMETIC_ERROR, "integer division by zero");
#endif
}

}  // namespace detail

// Integer division in code that the host may run, where a bad divisor would end the process.
template <typename T>
PARAC_INLINE T divide(T left, T right) {
  detail::check_division(left, right);
  return left / right;
}

template <typename T>
PARAC_INLINE T modulo(T left, T right) {
  detail::check_division(left, right);
  return left % right;
}

}  // namespace parac

// What follows is the user's program in another spelling. Its oddities are for paracc to report,
// at a line that the user can edit.
#ifdef __NVCC__
#pragma nv_diag_suppress 39, 179        // division and remainder by zero
#pragma nv_diag_suppress 61, 68, 69     // a constant out of range
#pragma nv_diag_suppress 62, 63         // a shift count out of range
#pragma nv_diag_suppress 111, 128, 940  // unreachable code, and the return that it leaves out
#pragma nv_diag_suppress 175            // a subscript out of range
#pragma nv_diag_suppress 177, 550       // never used
#pragma nv_diag_suppress 186, 514       // a pointless comparison
#pragma nv_diag_suppress 221, 222       // a floating constant out of range
#pragma nv_diag_suppress 549            // used before it is set
#endif
#pragma GCC diagnostic ignored "-Warray-bounds"
#pragma GCC diagnostic ignored "-Wdiv-by-zero"
#pragma GCC diagnostic ignored "-Woverflow"
#pragma GCC diagnostic ignored "-Wreturn-type"
#pragma GCC diagnostic ignored "-Wshift-count-negative"
#pragma GCC diagnostic ignored "-Wshift-count-overflow"
#pragma GCC diagnostic ignored "-Wshift-negative-value"
#pragma GCC diagnostic ignored "-Wshift-overflow"
#pragma GCC diagnostic ignored "-Wtautological-compare"
#pragma GCC diagnostic ignored "-Wtype-limits"
#pragma GCC diagnostic ignored "-Wuninitialized"
#pragma GCC diagnostic ignored "-Wunused-but-set-variable"
#pragma GCC diagnostic ignored "-Wunused-function"
#pragma GCC diagnostic ignored "-Wunused-parameter"
#pragma GCC diagnostic ignored "-Wunused-variable"
#ifdef __clang__
#pragma clang diagnostic ignored "-Wformat"
#pragma clang diagnostic ignored "-Wself-assign"
#else
#pragma GCC diagnostic ignored "-Wbool-compare"
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif
