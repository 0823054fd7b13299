// Kernels whose costs counts_test.cpp works out.
#pragma once

#include <cuda_runtime.h>

// Of an n by n matrix, by blocks of 32 by 32 threads.
__global__ void transpose_directly(const float* x, float* y, int n);
__global__ void transpose_by_tile(const float* x, float* y, int n, int tile_pitch);

// Each thread touches one element, at `first + threadIdx.x * stride`.
template <class T>
__global__ void read_global(const T* x, int first, int stride);
template <class T>
__global__ void write_shared(int stride);

__global__ void triangle(const int* x);
__global__ void alternate(const int* x, int rounds);
__global__ void branch_then_join(const int* x);
__global__ void broadcast(int words);
__global__ void count_in_bins(int* global_bins, int bins);
__global__ void read_rows(const int* x, const int* rows_of_block);
__global__ void pass_barriers();
