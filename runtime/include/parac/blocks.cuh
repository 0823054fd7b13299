// Teams of blocks that meet through global memory. The launch is cooperative, so that all the
// blocks run at once and may wait for each other.
#pragma once

#include "parac/launch.cuh"
#include "parac/team.cuh"

namespace parac {

// As BlockTeam, over Threads threads in all.
//
// `meeting` has a counter for each block, and then for each word of the values two rows of Stride
// words a block. Calls take the rows in turn, since a block may be one call ahead of another.
template <int Lanes, int Stride, int Threads, int Blocks>
class BlocksTeam {
 public:
  // Every thread of the grid must come here first.
  __device__ __forceinline__ explicit BlocksTeam(unsigned* meeting) : meeting_(meeting) {
    if (threadIdx.x == 0 && rank() == 0) meeting_[blockIdx.x] = 0;
    grid_sync();
  }

  __device__ __forceinline__ void barrier() {
    ++meetings_;
    __syncthreads();
    if (threadIdx.x == 0) {
      unsigned* const arrivals = meeting_ + (blockIdx.x - rank());
      __threadfence();
      atomicAdd(arrivals, 1U);
      const unsigned all = meetings_ * Blocks;
      while (static_cast<int>(*static_cast<volatile unsigned*>(arrivals) - all) < 0) continue;
      __threadfence();
    }
    __syncthreads();
  }

  template <typename... Partials>
  __device__ __forceinline__ void reduce(unsigned* scratch, Partials... partials) {
    Block::reduce(scratch, partials...);
    unsigned* const parts = next_parts();
    Save save{parts + rank() * Stride};
    if (lane() == 0) (partials(detail::Step::Replace, false, save), ...);
    barrier();
    for (int from = lane(); from < Blocks; from += lanes_in_block) {
      Load load{parts + from * Stride};
      (partials(from == lane() ? detail::Step::Replace : detail::Step::Absorb, true, load), ...);
    }
    Readers::reduce(scratch, partials...);
  }

  template <typename Combiner, typename T>
  __device__ __forceinline__ void scan(unsigned* scratch, T& value, T& total) {
    T earlier = total;
    T all = total;
    Block::template scan<Combiner>(scratch, value, total);
    unsigned* const parts = next_parts();
    Save save{parts + rank() * Stride};
    if (lane() == 0) detail::moved(total, save);
    barrier();
    for (int from = lane(); from < Blocks; from += lanes_in_block) {
      Load load{parts + from * Stride};
      const T part = detail::moved(total, load);
      if (from < rank()) earlier = Combiner{}(earlier, part);
      all = Combiner{}(all, part);
    }
    Readers::reduce(scratch, partial<Combiner>(earlier));
    Readers::reduce(scratch, partial<Combiner>(all));
    value = Combiner{}(earlier, value);
    total = all;
  }

  template <typename... Values>
  __device__ __forceinline__ void broadcast(unsigned* /*scratch*/, Values&... values) {
    unsigned* const parts = next_parts();
    Save save{parts};
    if (lane() == 0 && rank() == 0) detail::take_if(false, save, values...);
    barrier();
    Load load{parts};
    detail::take_if(true, load, values...);
  }

 private:
  static constexpr int lanes_in_block = Lanes / Blocks;
  using Block = BlockTeam<lanes_in_block, Stride, Threads / Blocks, true>;
  // The lanes that read the blocks' parts.
  using Readers = BlockTeam<(Blocks < lanes_in_block ? Blocks : lanes_in_block), Stride,
                            Threads / Blocks, true>;
  using Load = detail::Load<2 * most_cooperating_blocks * Stride>;
  using Save = detail::Save<2 * most_cooperating_blocks * Stride>;

  static __device__ __forceinline__ int rank() { return static_cast<int>(blockIdx.x % Blocks); }
  static __device__ __forceinline__ int lane() { return static_cast<int>(threadIdx.x / Stride); }

  // This team's word of the first block, for the meeting that comes next.
  __device__ __forceinline__ unsigned* next_parts() const {
    const unsigned first = meetings_ % 2 * most_cooperating_blocks + blockIdx.x - rank();
    return meeting_ + most_cooperating_blocks + first * Stride + threadIdx.x % Stride;
  }

  unsigned* meeting_;
  unsigned meetings_ = 0;
};

// The blocks, of any size, that the current GPU is sure to run at once.
inline int grid_limit() {
  return device_attribute(cudaDevAttrCooperativeLaunch) != 0
             ? device_attribute(cudaDevAttrMultiProcessorCount)
             : 1;
}

}  // namespace parac
