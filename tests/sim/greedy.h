// Kernels that take much of a block's shared memory or registers.
#pragma once

#include <cuda_runtime.h>

__global__ void declare_40_kib(int* out);
__global__ void declare_52_kib(int* out);
__global__ void call_for_40_kib(int* out);

__global__ void hold_16(float* values, int rounds);
__global__ void hold_80(float* values, int rounds);
__global__ void hold_80_within_bounds(float* values, int rounds);
__global__ void hold_80_within_named_bounds(float* values, int rounds);
