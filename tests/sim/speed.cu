// Prints the simulator's speed on a few kinds of kernel, in CPU time.
#include <sys/resource.h>

#include <ctime>

#include "parac/hardware.cuh"
#include "tests/sim/launch.h"

namespace {

__device__ long first_index() { return long{blockIdx.x} * blockDim.x + threadIdx.x; }

__global__ void scale(const float* x, float* y, long n) {
  for (long i = first_index(); i < n; i += long{gridDim.x} * blockDim.x) y[i] = 2 * x[i] + y[i];
}

__global__ void sum_rows(const float* x, float* y, long columns) {
  const long row = first_index() / 32;
  float sum = 0;
  for (long c = threadIdx.x % 32; c < columns; c += 32) sum += x[row * columns + c];
  for (int lanes = 16; lanes > 0; lanes /= 2) sum += __shfl_xor_sync(0xffffffff, sum, lanes);
  if (threadIdx.x % 32 == 0) y[row] = sum;
}

__global__ void multiply(const float* x, float* y, long n) {
  auto* a = reinterpret_cast<float*>(parac::shared_memory());
  float* b = a + 256;
  const int i = threadIdx.y;
  const int j = threadIdx.x;
  float sum = 0;
  for (long start = 0; start < n; start += 16) {
    a[i * 16 + j] = x[(blockIdx.y * 16 + i) * n + start + j];
    b[i * 16 + j] = x[(start + i) * n + blockIdx.x * 16 + j];
    __syncthreads();
    for (int k = 0; k < 16; ++k) sum += a[i * 16 + k] * b[k * 16 + j];
    __syncthreads();
  }
  y[(blockIdx.y * 16 + i) * n + blockIdx.x * 16 + j] = sum;
}

void measure(const char* name, void (*kernel)(const float*, float*, long), const Shape& shape,
             size_t floats, long size) {
  const Buffer<float> x(floats);
  const Buffer<float> y(floats);
  const clock_t start = clock();
  Counts counts = counts_of([&] { check(launch(kernel, shape, x.data(), y.data(), size)); });
  const double seconds = static_cast<double>(clock() - start) / CLOCKS_PER_SEC;
  const double millions = (counts["global_accesses"] + counts["shared_accesses"]) / 1e6;
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  printf("%-36s %5.1f M accesses %5.1f M/s, peak memory %4ld MB\n", name, millions,
         millions / seconds, usage.ru_maxrss / 1000);
}

}  // namespace

int main() {
  measure("one element a thread", scale, {8192, 256}, 1 << 21, 1 << 21);
  measure("row sums of 1,024, by shuffles", sum_rows, {1024, 256}, 1 << 23, 1024);
  measure("matrix product in shared tiles", multiply, {{16, 16}, {16, 16}, 2048}, 1 << 16, 256);
  measure("grid-stride loop over 200 MB", scale, {1056, 256}, 25'000'000, 25'000'000);
}
