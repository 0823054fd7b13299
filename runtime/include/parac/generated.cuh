// All that a generated .cu file needs, apart from the storage types. Not a stable interface.
#pragma once

#include <stdio.h>

#include "parac/atomic.cuh"
#include "parac/blocks.cuh"
#include "parac/cluster.cuh"
#include "parac/elastic.cuh"
#include "parac/hardware.cuh"
#include "parac/launch.cuh"
#include "parac/team.cuh"
#include "parac/wide.cuh"

namespace parac {
template <typename T>
__device__ __forceinline__ T* shared(int64_t offset_bytes) {
  return reinterpret_cast<T*>(shared_memory() + offset_bytes);
}

}  // namespace parac

// These act on the simulator alone.
#ifdef PARAC_SIMULATOR
#define PARAC_ASSERT(condition, text) ((condition) ? void() : parac::fail_assertion(text))
#define PARAC_PRINTF(...) ::printf(__VA_ARGS__)
#else
#define PARAC_ASSERT(condition, text) void()
#define PARAC_PRINTF(...) void()
#endif

#include "parac/prologue.h"
