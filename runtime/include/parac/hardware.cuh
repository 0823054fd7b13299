// The few operations that nvcc and the simulator spell differently.
#pragma once

#include <cuda_runtime.h>
#include <stddef.h>

#ifdef __CUDACC__
#include <cooperative_groups.h>
#endif

namespace parac {

#ifdef PARAC_SIMULATOR

using sim::cluster_rank;
using sim::cluster_size;
using sim::cluster_sync;
using sim::fail_assertion;
using sim::fence_off;
using sim::grid_sync;
using sim::mark_fresh;
using sim::mark_readable;
using sim::shared_memory;

template <class T>
T* peer_shared(T* address, unsigned rank) {
  return static_cast<T*>(sim::peer_shared(address, rank));
}

#else

// Host: tells the simulator that no access may touch these device bytes.
inline void fence_off(void* /*device_address*/, size_t /*bytes*/) {}

// Host: tells the simulator that these device bytes are usable, and hold no value yet.
inline void mark_fresh(void* /*device_address*/, size_t /*bytes*/) {}

// Host: tells the simulator that reading these device bytes is no fault, whatever they hold.
inline void mark_readable(void* /*device_address*/, size_t /*bytes*/) {}

#ifdef __CUDACC__

// The block's dynamic shared memory, aligned to 16 bytes.
__device__ inline unsigned char* shared_memory() {
  extern __shared__ __align__(16) unsigned char parac_shared_memory[];
  return parac_shared_memory;
}

// A barrier for the whole grid, which must have been launched as cooperative.
__device__ inline void grid_sync() { cooperative_groups::this_grid().sync(); }

// A fault on the simulator. Assertions cost nothing on a GPU.
__host__ __device__ inline void fail_assertion(const char* /*message*/) {}

#if __CUDA_ARCH__ >= 900

__device__ inline unsigned cluster_rank() {
  return cooperative_groups::this_cluster().block_rank();
}
__device__ inline unsigned cluster_size() {
  return cooperative_groups::this_cluster().num_blocks();
}
__device__ inline void cluster_sync() { cooperative_groups::this_cluster().sync(); }

// Where the cluster's block of this rank keeps what the calling block keeps at `address`.
template <class T>
__device__ T* peer_shared(T* address, unsigned rank) {
  return cooperative_groups::this_cluster().map_shared_rank(address, rank);
}

#else  // Before sm_90 each block is a cluster of one.

__device__ inline unsigned cluster_rank() { return 0; }
__device__ inline unsigned cluster_size() { return 1; }
__device__ inline void cluster_sync() { __syncthreads(); }

template <class T>
__device__ T* peer_shared(T* address, unsigned /*rank*/) {
  return address;
}

#endif  // __CUDA_ARCH__
#endif  // __CUDACC__
#endif  // PARAC_SIMULATOR

}  // namespace parac
