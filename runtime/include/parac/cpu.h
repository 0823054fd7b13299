// All that a file generated for the CPU needs. Not a stable interface.
#pragma once

// GCC 12 may split a loop at a test such as `unsigned(i - 2) < n`, and then run it past its end.
// This comes first, since functions with other options would not be inlined.
#ifndef __clang__
#pragma GCC optimize("no-split-loops")
#endif

#ifdef _OPENMP
#include <omp.h>
#endif

#include "parac/combine.cuh"
#include "parac/cpu_math.h"
#include "parac/float8.cuh"
#include "parac/prologue.h"

// The names that parac/parac.h gives these types are CUDA's.
// NOLINTBEGIN(readability-identifier-naming,bugprone-reserved-identifier)
struct __half {
  uint16_t bits;
};
struct __nv_bfloat16 {
  uint16_t bits;
};
// NOLINTEND(readability-identifier-naming,bugprone-reserved-identifier)

namespace parac {

template <>
struct Storage<__half> : SoftFloat<__half, 10, 0x7bff, 0x7c00> {};
template <>
struct Storage<__nv_bfloat16> : SoftFloat<__nv_bfloat16, 7, 0x7f7f, 0x7f80> {};

// Ahead of the constructors of the program's own objects.
__attribute__((constructor(101))) static void offer_cpu() { offer_host(); }

#ifdef _OPENMP
inline int thread_count() { return omp_get_max_threads(); }
inline int thread_number() { return omp_get_thread_num(); }
#else
inline int thread_count() { return 1; }
inline int thread_number() { return 0; }
#endif

// Halves the lanes until one is left, so that each step is a vector operation.
template <typename Combiner, typename T, int Lanes>
PARAC_INLINE T fold_lanes(const T (&lanes)[Lanes]) {
  if constexpr (Lanes == 1) {
    return lanes[0];
  } else {
    T halves[Lanes / 2];
#pragma omp simd
    for (int lane = 0; lane < Lanes / 2; ++lane)
      halves[lane] = Combiner()(lanes[lane], lanes[Lanes / 2 + lane]);
    return fold_lanes<Combiner>(halves);
  }
}

PARAC_INLINE bool stays_scalar() {
  __asm__("");
  return true;
}

// Only a hint, so the elements need not exist.
template <int Count, typename T>
PARAC_INLINE void prefetch(const T* matrix, int64_t first) {
  constexpr size_t line_bytes = 64;
  const uintptr_t address = reinterpret_cast<uintptr_t>(matrix) + (first * sizeof(T));
  for (size_t offset = 0; offset < Count * sizeof(T); offset += line_bytes) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    __builtin_prefetch(reinterpret_cast<const void*>(address + offset), 0, 2);
  }
}

// No two threads share the target: a loop that would need that runs in order.
template <typename Combiner, typename T>
PARAC_INLINE T atomic(T* target, Promoted<T> value) {
  const T old = *target;
  *target = cast<T>(Combiner()(cast<Promoted<T>>(old), value));
  return old;
}

}  // namespace parac

// GCC 12 unrolls a short inner loop, and may then vectorise the loop around it against a
// dependence. It vectorises no loop that holds assembly.
#define PARAC_IN_ORDER if (parac::stays_scalar())

#define PARAC_ASSERT(condition, text) void()
#define PARAC_PRINTF(...) void()

// Without OpenMP the loops run on one thread.
#pragma GCC diagnostic ignored "-Wunknown-pragmas"
#ifdef __clang__
#pragma clang diagnostic ignored "-Wpass-failed"
#endif
