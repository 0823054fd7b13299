// A whole program, for what the simulator does with the environment and at exit.
#include "tests/sim/launch.h"

__global__ void print_order() { printf("%u.%u ", blockIdx.x, threadIdx.x); }

__global__ void do_nothing() {}

__global__ void __launch_bounds__(2 * 32) declare_16_kib() {
  __shared__ int values[4 << 10];
  values[threadIdx.x] = 1;
}

int describe_refusals() {
  puts(cudaGetErrorString(launch(declare_16_kib, {1, 65})));
  puts(cudaGetErrorString(launch(declare_16_kib, {1, 64, 33 << 10})));
  return 0;
}

// The most shared memory, cluster and cooperative grid that a launch is allowed.
int describe_card() {
  const auto most = [](const auto& is_allowed) {
    unsigned count = 1;
    while (is_allowed(count + 1)) ++count;
    return count;
  };
  if (const cudaError_t error = launch(do_nothing, {1, 1})) {
    puts(cudaGetErrorString(error));
    return 0;
  }
  printf("%u KiB, ", most([](unsigned kib) {
           return cudaFuncSetAttribute(do_nothing, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                       kib << 10) == cudaSuccess;
         }));
  printf("clusters of %u, ", most([](unsigned blocks) {
           return launch(do_nothing, {blocks, 1, 0, blocks}) == cudaSuccess;
         }));
  int each = 0;
  cudaOccupancyMaxActiveBlocksPerMultiprocessor(&each, do_nothing, 1, 60 << 10);
  printf("%u blocks\n", most([](unsigned blocks) {
           return launch(do_nothing, {blocks, 1, 60 << 10, 1, true}) == cudaSuccess;
         }));
  return 0;
}

int main(int argc, char** argv) {
  const std::string mode = argc > 1 ? argv[1] : "";
  if (mode == "card") return describe_card();
  if (mode == "refusals") return describe_refusals();
  launch(print_order, {7, 8});
  int* pointer = nullptr;
  if (mode != "crash") cudaMalloc(&pointer, 16);
  if (!mode.empty()) pointer[2] = 1;  // process.parac:5
  if (mode == "ask") {
    const cudaError_t error = cudaDeviceSynchronize();
    printf("%s: %s\n", cudaGetErrorName(error), cudaGetErrorString(error));
  }
  return 0;
}
