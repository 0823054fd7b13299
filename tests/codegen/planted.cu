// What a reading of machine code must find, beside what it must let pass.
#include <cuda_runtime.h>

__global__ void wide_copy(uint4* to, const uint4* from, int n) {
  for (int i = threadIdx.x; i < n; i += 256) to[i] = from[i];
}

__global__ void narrow_copy(float* to, const float* from, int n) {
  for (int i = threadIdx.x; i < n; i += 256) to[i] = from[i];
}

__global__ void narrow_store(unsigned* to, const uint4* from, int n) {
  for (int i = threadIdx.x; i < n; i += 256) to[i] = from[i].x ^ from[i].y ^ from[i].z ^ from[i].w;
}

__global__ void fixed_divisor(int* v, int n, int divisor) {
  for (int i = threadIdx.x; i < n; i += 256) v[i] /= divisor;
}

__global__ void changing_divisor(unsigned* v, int n) {
  for (int i = threadIdx.x; i < n; i += 256) v[i] = i % v[i];
}

__global__ void long_division(long* v, int n, long divisor) {
  for (int i = threadIdx.x; i < n; i += 256) v[i] /= divisor;
}

__global__ void harmless_divisions(int* v, float* w, int n, int divisor) {
  const int quotient = n / divisor;
  for (int i = threadIdx.x; i < quotient; i += 256) {
    v[i] /= 7;
    w[i] /= w[i + n];
  }
}

// Like every kernel, it ends in a branch to itself that is never reached.
__global__ void no_loop(int* v, int divisor) {
  if (v[threadIdx.x] > 0) v[threadIdx.x] = v[32] / divisor;
}

__global__ void array_on_the_stack(int* v, int n) {
  int own[64] = {};
  for (int i = 0; i < n; ++i) ++own[v[i]];
  v[threadIdx.x] = own[v[64]];
}
