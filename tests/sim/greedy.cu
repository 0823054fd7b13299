#include "tests/sim/greedy.h"

__global__ void declare_40_kib(int* out) {
  __shared__ int first[8 << 10];
  __shared__ int second[2 << 10];
  first[threadIdx.x] = second[threadIdx.x] = 1;
  __syncthreads();
  *out = first[0] + second[0];
}

#ifndef __CUDACC__  // which refuses it
__global__ void declare_52_kib(int* out) {
  __shared__ int values[13 << 10];
  *out = values[0] = 1;
}
#endif

__device__ int use_40_kib() {
  __shared__ int values[10 << 10];
  values[threadIdx.x] = 1;
  __syncthreads();
  return values[0];
}

__global__ void call_for_40_kib(int* out) { *out = use_40_kib(); }

__device__ int use_none() { return 1; }

__global__ void choose_40_kib(int* out, bool is_wanted) {
  *out = (is_wanted ? use_40_kib : use_none)();
}

template <bool IsWanted>
__device__ int maybe_use_40_kib() {
  return threadIdx.x < 32 && IsWanted ? use_40_kib() : 0;
}

__global__ void rule_out_40_kib(int* out) { *out = maybe_use_40_kib<false>(); }

#ifndef __CUDACC__  // which needs -rdc for it
__global__ void call_elsewhere_for_40_kib(int* out) { *out = use_40_kib_elsewhere(); }
#endif

template <int Count>
__device__ void hold(float* values, int rounds) {
  float held[Count];
  float* own = values + size_t{threadIdx.x} * Count;
#pragma unroll
  for (int k = 0; k < Count; ++k) held[k] = own[k];
  for (int round = 0; round < rounds; ++round) {
#pragma unroll
    for (int k = 0; k < Count; ++k) held[k] *= held[(k + 1) % Count];
  }
#pragma unroll
  for (int k = 0; k < Count; ++k) own[k] = held[k];
}

__global__ void hold_16(float* values, int rounds) { hold<16>(values, rounds); }
__global__ void hold_80(float* values, int rounds) { hold<80>(values, rounds); }
__global__ void __launch_bounds__(1024) hold_80_within_bounds(float* values, int rounds) {
  hold<80>(values, rounds);
}

__global__ void __launch_bounds__(side* side)
    hold_80_within_named_bounds(float* values, int rounds) {
  hold<80>(values, rounds);
}

__global__ void bounded_by_constants() {}

template <int Warps>
__global__ void __launch_bounds__(Warps* side) bounded_by_parameter() {}
void (*const bounded_to_2_warps)() = bounded_by_parameter<2>;
void (*const bounded_to_5_warps)() = bounded_by_parameter<5>;

template <int Warps>
__global__ void bounded_after_use();
void (*const bounded_to_7_warps)() = bounded_after_use<7>;
template <int Warps>
__global__ void __launch_bounds__(Warps* side) bounded_after_use() {}
