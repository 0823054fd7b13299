#include "tests/sim/greedy.h"

__device__ int use_40_kib_elsewhere() {
  __shared__ int values[10 << 10];
  return values[threadIdx.x] = 1;
}
