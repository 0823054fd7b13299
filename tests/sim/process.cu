// A whole program, for what the simulator does with the environment and at exit.
#include "tests/sim/launch.h"

__global__ void print_order() { printf("%u.%u ", blockIdx.x, threadIdx.x); }

int main(int argc, char** argv) {
  const std::string mode = argc > 1 ? argv[1] : "";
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
