// CUDA of your own gets the device's pointer and the stream from the runtime, as cuBLAS would.
#include <cuda_runtime.h>
#include <parac/data.h>

#include "tone_curve.h"

namespace {

constexpr int threads = 256;

__global__ void smooth_step(float* values, int count) {
  const int i = static_cast<int>(blockIdx.x * threads + threadIdx.x);
  if (i < count) values[i] = values[i] * values[i] * (3 - 2 * values[i]);
}

}  // namespace

parac_status tone_curve(float* values, int count) {
  // Inside a data region that holds the values, this entry and its exit copy nothing.
  const size_t bytes = count * sizeof *values;
  const parac_status entered = parac_data_enter(values, bytes, PARAC_DATA_INOUT);
  if (entered != PARAC_OK) return entered;
  cudaLaunchConfig_t launch = {};
  launch.gridDim = dim3((count + threads - 1) / threads);
  launch.blockDim = dim3(threads);
  launch.stream = static_cast<cudaStream_t>(parac_data_stream());
  const cudaError_t error = cudaLaunchKernelEx(
      &launch, smooth_step, static_cast<float*>(parac_data_device_pointer(values)), count);
  const parac_status left = parac_data_exit(values, bytes);
  return error == cudaSuccess ? left : parac_fail(PARAC_DEVICE_ERROR, cudaGetErrorString(error));
}
