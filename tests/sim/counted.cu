#include "tests/sim/counted.h"

#include "parac/hardware.cuh"

namespace {

template <class T>
__device__ T* shared() {
  return reinterpret_cast<T*>(parac::shared_memory());
}

__device__ int load(const int* x, int i) { return x[i]; }

}  // namespace

__global__ void transpose_directly(const float* x, float* y, int n) {
  const int row = blockIdx.y * 32 + threadIdx.y;
  const int column = blockIdx.x * 32 + threadIdx.x;
  y[column * n + row] = x[row * n + column];
}

__global__ void transpose_by_tile(const float* x, float* y, int n, int tile_pitch) {
  auto* tile = shared<float>();
  const int i = threadIdx.y;
  const int j = threadIdx.x;
  tile[i * tile_pitch + j] = x[(blockIdx.y * 32 + i) * n + blockIdx.x * 32 + j];
  __syncthreads();
  y[(blockIdx.x * 32 + i) * n + blockIdx.y * 32 + j] = tile[j * tile_pitch + i];
}

template <class T>
__global__ void read_global(const T* x, int first, int stride) {
  [[maybe_unused]] const T value = x[first + threadIdx.x * stride];
}
template void read_global(const short*, int, int);
template void read_global(const float*, int, int);
template void read_global(const float4*, int, int);

template <class T>
__global__ void write_shared(int stride) {
  const T value{};
  shared<T>()[threadIdx.x * stride] = value;
}
template void write_shared<short>(int);
template void write_shared<float>(int);
template void write_shared<double>(int);
template void write_shared<float4>(int);

__global__ void triangle(const int* x) {
  for (unsigned i = 0; i <= threadIdx.x; ++i) load(x, i * 32 + threadIdx.x);
}

__global__ void alternate(const int* x, int rounds) {
  for (int i = 0; i < rounds; ++i) {
    if ((threadIdx.x + i) % 2 == 0) load(x, threadIdx.x);
  }
}

__global__ void branch_then_join(const int* x) {
  // NOLINTNEXTLINE(bugprone-branch-clone): like loads on two paths are the point
  if (threadIdx.x % 2 == 0) {
    load(x, threadIdx.x);
  } else {
    load(x, threadIdx.x);
  }
  load(x, threadIdx.x);
}

__global__ void broadcast(int words) {
  shared<int>()[threadIdx.x * 32] = 0;
  __syncwarp();
  load(shared<int>(), threadIdx.x % words * 32);
}

__global__ void count_in_bins(int* global_bins, int bins) {
  __shared__ int shared_bins[32];
  shared_bins[threadIdx.x] = 0;
  __syncthreads();
  atomicAdd(&shared_bins[threadIdx.x % bins], 1);
  atomicAdd(&global_bins[threadIdx.x % bins], 1);
}

__global__ void read_rows(const int* x, const int* rows_of_block) {
  const int rows = rows_of_block[blockIdx.x];
  for (int row = 0; row < rows; ++row) load(x, threadIdx.x);
}

__global__ void pass_barriers() {
  __syncwarp();
  if (blockIdx.x == 1) __syncthreads();
  __syncthreads_or(0);
  parac::cluster_sync();
  parac::grid_sync();
  parac::grid_sync();
}
