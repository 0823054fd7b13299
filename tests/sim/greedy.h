// Kernels that take much of a block's shared memory or registers.
#pragma once

#include <cuda_runtime.h>

__global__ void declare_40_kib(int* out);
__global__ void declare_52_kib(int* out);
__global__ void call_for_40_kib(int* out);
__global__ void choose_40_kib(int* out, bool is_wanted);
__global__ void rule_out_40_kib(int* out);
__global__ void call_elsewhere_for_40_kib(int* out);
__device__ int use_40_kib_elsewhere();

__global__ void hold_16(float* values, int rounds);
__global__ void hold_80(float* values, int rounds);
__global__ void hold_80_within_bounds(float* values, int rounds);
__global__ void hold_80_within_named_bounds(float* values, int rounds);

constexpr int side = 32;
// Its definition does not repeat the bounds.
__global__ void __launch_bounds__(3 * side, 1, 2) bounded_by_constants();
// Two instances of one template.
extern void (*const bounded_to_2_warps)();
extern void (*const bounded_to_5_warps)();
// An instance that is named before its template has bounds.
extern void (*const bounded_to_7_warps)();
