// Teams that span the blocks of a cluster, and whether the GPU can run them.
#pragma once

#include <iterator>

#include "parac/launch.cuh"
#include "parac/team.cuh"

namespace parac {

// As BlockTeam, over Threads threads in all. Each block works out its own part, and its first
// threads then read the other blocks' parts. A block never leaves a call while they may do so.
template <int Lanes, int Stride, int Threads, int Blocks>
struct ClusterTeam {
  static __device__ __forceinline__ void barrier() { cluster_sync(); }

  template <typename... Partials>
  static __device__ __forceinline__ void reduce(unsigned* scratch, Partials... partials) {
    Block::reduce(scratch, partials...);
    if (leads()) {
      Save save{row(scratch, own_part)};
      (partials(detail::Step::Replace, false, save), ...);
    }
    cluster_sync();
    if (leads()) {
      Load first{peer_shared(row(scratch, own_part), 0)};
      (partials(detail::Step::Replace, true, first), ...);
#pragma unroll 2
      for (unsigned rank = 1; rank < Blocks; ++rank) {
        Load load{peer_shared(row(scratch, own_part), rank)};
        (partials(detail::Step::Absorb, true, load), ...);
      }
      Save save{row(scratch, all_parts)};
      (partials(detail::Step::Replace, false, save), ...);
    }
    cluster_sync();
    Load load{row(scratch, all_parts)};
    (partials(detail::Step::Replace, true, load), ...);
    __syncthreads();
  }

  template <typename Combiner, typename T>
  static __device__ __forceinline__ void scan(unsigned* scratch, T& value, T& total) {
    const T neutral = total;
    Block::template scan<Combiner>(scratch, value, total);
    if (leads()) put({row(scratch, own_part)}, total);
    cluster_sync();
    if (leads()) {
      total = neutral;
#pragma unroll
      for (unsigned rank = 0; rank < Blocks; ++rank) {
        if (rank == cluster_rank()) put({row(scratch, earlier_parts)}, total);
        total = Combiner{}(total, get(peer_shared(row(scratch, own_part), rank), neutral));
      }
      put({row(scratch, all_parts)}, total);
    }
    cluster_sync();
    value = Combiner{}(get(row(scratch, earlier_parts), neutral), value);
    total = get(row(scratch, all_parts), neutral);
    __syncthreads();
  }

  template <typename... Values>
  static __device__ __forceinline__ void broadcast(unsigned* scratch, Values&... values) {
    Save save{row(scratch, own_part)};
    if (leads()) detail::take_if(false, save, values...);
    cluster_sync();
    Load load{peer_shared(row(scratch, own_part), 0)};
    detail::take_if(true, load, values...);
    cluster_sync();
  }

 private:
  using Block = BlockTeam<Lanes / Blocks, Stride, Threads / Blocks, true>;
  enum Row : uint8_t { own_part, all_parts, earlier_parts, rows };
  using Load = detail::Load<rows * Stride>;
  using Save = detail::Save<rows * Stride>;

  static __device__ __forceinline__ bool leads() { return threadIdx.x < Stride; }

  static __device__ __forceinline__ unsigned* row(unsigned* scratch, Row which) {
    return scratch + which * Stride + threadIdx.x % Stride;
  }

  template <typename T>
  static __device__ __forceinline__ void put(Save save, T value) {
    detail::moved(value, save);
  }

  template <typename T>
  static __device__ __forceinline__ T get(const unsigned* place, T like) {
    Load load{place};
    return detail::moved(like, load);
  }
};

// Each file has its own, since files may be built for different cards.
namespace {

template <int = 0>
__global__ void cluster_probe() {}

// Only the driver knows which build of this file it runs: one for an older card has no clusters.
template <int Unused>
int find_cluster_limit() {
  constexpr int first_with_clusters = 90;
  constexpr unsigned most_threads = 1024;
  const auto* probe = reinterpret_cast<const void*>(cluster_probe<Unused>);
  cudaFuncAttributes attributes = {};
  check_cuda(cudaFuncGetAttributes(&attributes, probe), "load the kernels");
  if (device_attribute(cudaDevAttrClusterLaunch) == 0 ||
      attributes.ptxVersion < first_with_clusters)
    return 1;
  cudaLaunchConfig_t largest = {};
  largest.gridDim = dim3(2 * portable_cluster);
  largest.blockDim = dim3(most_threads);
  largest.dynamicSmemBytes = static_cast<size_t>(shared_limit());
  allow_shared_memory(probe, shared_limit());
  allow_large_clusters(probe);
  int blocks = 0;
  check_cuda(cudaOccupancyMaxPotentialClusterSize(&blocks, probe, &largest), "query the GPU");
  return blocks > 1 ? blocks : 1;
}

// The most blocks, of any size, that a cluster of this file's kernels can have on the current GPU.
template <int Unused = 0>
int cluster_limit() {
  static std::atomic<int> known[64] = {};
  const int device = cuda_device.current();
  if (device >= static_cast<int>(std::size(known))) return find_cluster_limit<Unused>();
  if (known[device] == 0) known[device] = find_cluster_limit<Unused>();
  return known[device];
}

}  // namespace
}  // namespace parac
