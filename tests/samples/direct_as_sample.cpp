// The direct CUDA sort behind the sample's interface, for sort_stream.c.
#include <sort.h>

#include <initializer_list>

#include "benchmarks/direct.h"

parac_status bucket_sort_float(const float* keys, float* sorted, int64_t count) {
  const size_t bytes = count * sizeof *keys;
  void* input = nullptr;
  void* output = nullptr;
  void* workspace = nullptr;
  cudaMalloc(&input, bytes);
  cudaMalloc(&output, bytes);
  cudaMalloc(&workspace, direct_sort_workspace_bytes(count));
  cudaMemcpy(input, keys, bytes, cudaMemcpyHostToDevice);
  direct_sort(static_cast<float*>(input), static_cast<float*>(output), count, workspace, nullptr);
  cudaMemcpy(sorted, output, bytes, cudaMemcpyDeviceToHost);
  for (void* buffer : {input, output, workspace}) cudaFree(buffer);
  return PARAC_OK;
}
