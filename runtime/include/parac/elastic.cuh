// Teams whose size the launcher chooses: one block, a cluster, or part of a cooperative grid.
//
// A team takes a strip of adjacent iterations. Each block has a leader for each iteration: one
// thread, which gets the results of the reductions, works on them, and hands scalars to the rest.
#pragma once

#include "parac/launch.cuh"
#include "parac/partial.cuh"

namespace parac {

// Which iterations the Width elements of a thread's vector belong to.
enum class Strip : uint8_t {
  Row,      // all to the strip's only one
  Planes,   // the first `split` to iteration `first`, and the others to the next
  Columns,  // one to each, from `first` on
};

// `Widest` bounds the iterations of a strip, and `Words` the values of one call for one of them.
// A barrier must come between two calls of `gather`, and between two of `share`; each has one.
template <Strip Shape, int Width, int Widest, int Words>
class ElasticTeam {
 public:
  __device__ __forceinline__ ElasticTeam(unsigned* scratch, unsigned* meeting, int blocks, int rank,
                                         bool is_cooperative, int iterations, int first, int split)
      : scratch_(scratch),
        meeting_(meeting),
        blocks_(blocks),
        rank_(rank),
        is_cooperative_(is_cooperative),
        iterations_(iterations),
        first_(first),
        split_(split) {}

  static __device__ __forceinline__ void barrier() { __syncthreads(); }

  // The leaders get what the whole team's parts come to.
  template <typename... Parts>
  __device__ __forceinline__ void gather(Parts... parts) {
    using Packet = detail::PacketOf<Parts...>;
    constexpr int pitch = Widest + (sizeof(Packet) < 16 ? 16 / sizeof(Packet) : 1);
    auto* const of_warp = reinterpret_cast<Packet*>(scratch_ + lines_words + 2 * Widest * Words);
    const Packet neutral = detail::pack(parts.neutral()...);
    merge_warp(of_warp + thread() / warp_size * pitch, neutral, parts...);
    __syncthreads();
    const int warps = static_cast<int>(blockDim.x) / warp_size;
    Packet all = merge_each<Parts...>(warps, neutral,
                                      [&](int warp) { return of_warp + warp * pitch + slot(); });
    // Calls take two places in turn, since a block may be one call ahead of another.
    turn_ ^= 1;
    if (is_cooperative_) {
      auto* const of_grid = reinterpret_cast<Packet*>(meeting_ + turn_ * meeting_words);
      const int own = (static_cast<int>(blockIdx.x) - rank_) * iterations_ + slot() * blocks_;
      if (leads()) detail::put(of_grid + own + rank_, all);
      grid_sync();
      all = merge_each<Parts...>(blocks_, neutral, [&](int peer) { return of_grid + own + peer; });
    } else if (blocks_ > 1) {
      auto* const of_block =
          reinterpret_cast<Packet*>(scratch_ + lines_words + turn_ * Widest * Words);
      if (leads()) detail::put(of_block + slot(), all);
      cluster_sync();
      all = merge_each<Parts...>(blocks_, neutral,
                                 [&](int peer) { return peer_shared(of_block + slot(), peer); });
    }
    detail::unpack(all, [&](auto& part, auto state) { part.deliver(state); }, parts...);
  }

  // Each thread gets, for each of its elements, the scalars of that element's leader.
  template <typename... Copies>
  __device__ __forceinline__ void share(Copies... copies) {
    using Packet = detail::PacketOf<Copies...>;
    const auto line = [&](int at) { return reinterpret_cast<Packet*>(scratch_) + at + at / 8; };
    if (leads()) detail::put(line(slot()), detail::pack(copies.original...));
    __syncthreads();
    const Packet low = detail::get(line(first_));
    Packet high = low;
    if (Shape == Strip::Planes && split_ < Width) high = detail::get(line(first_ + 1));
#pragma unroll
    for (int element = 0; element < slots; ++element) {
      const Packet values = Shape == Strip::Columns && element > 0
                                ? detail::get(line(first_ + element))
                                : detail::either(element < split_, low, high);
      detail::unpack(
          values, [&](auto& copy, auto value) { detail::element_of(copy.own, element) = value; },
          copies...);
    }
  }

  // A block's shared memory must outlive its peers' reads.
  __device__ __forceinline__ void leave() const {
    if (blocks_ > 1 && !is_cooperative_) cluster_sync();
  }

 private:
  static constexpr int warp_size = detail::warp_size;
  static constexpr int least_threads = 256;
  static constexpr int most_blocks = 256;  // of a cooperative grid
  static constexpr int slots = Shape == Strip::Row ? 1 : Width;
  // The leader and the threads after it, which merge for it.
  static constexpr int wide_crew = Widest < 32 ? 8 : least_threads / Widest;
  static constexpr int crew = Widest == 1 ? warp_size : wide_crew;
  static constexpr int burst = 4;  // packets that one of them loads at once
  // With a gap after every 8, against bank conflicts.
  static constexpr int lines_words = ((Widest + Widest / 8) * Words + 3) / 4 * 4;
  static constexpr int meeting_words = most_blocks * Widest * Words;

  static __device__ __forceinline__ int thread() { return static_cast<int>(threadIdx.x); }
  static __device__ __forceinline__ int slot() { return thread() / crew; }
  __device__ __forceinline__ bool leads() const {
    return thread() % crew == 0 && slot() < iterations_;
  }

  // The thread's partial results: for its own iterations, or in planes for the strip's.
  template <typename Packet, typename... Parts>
  __device__ __forceinline__ void sort_out(Packet (&own)[slots], const Packet& neutral,
                                           const Parts&... parts) const {
#pragma unroll
    for (int element = 0; element < slots; ++element)
      own[element] = detail::pack(parts.of(element)...);
    if constexpr (Shape == Strip::Planes) {
      Packet low = own[0];
      Packet high = neutral;
#pragma unroll
      for (int element = 1; element < slots; ++element) {
        const bool is_low = element < split_;
        const Packet both =
            detail::merged<Parts...>(detail::either(is_low, low, high), own[element]);
        low = detail::either(is_low, both, low);
        high = detail::either(is_low, high, both);
      }
#pragma unroll
      for (int at = 0; at < slots; ++at)
        own[at] =
            detail::either(at == first_, low, detail::either(at == first_ + 1, high, neutral));
    }
  }

  // Two lanes swap halves of what they hold, and each merges one half, until one is left.
  template <int Count, typename... Parts, typename Packet>
  static __device__ __forceinline__ void halve(Packet (&own)[slots]) {
    if constexpr (Count > 1) {
      constexpr int half = Count / 2;
      constexpr int flip = warp_size / slots * half;
      const bool is_upper = (thread() & flip) != 0;
#pragma unroll
      for (int at = 0; at < half; ++at) {
        const Packet given = detail::either(is_upper, own[at], own[half + at]);
        own[at] = detail::merged<Parts...>(detail::either(is_upper, own[half + at], own[at]),
                                           detail::from_lane(given, flip));
      }
      halve<half, Parts...>(own);
    }
  }

  template <typename Packet, typename... Parts>
  __device__ __forceinline__ void merge_warp(Packet* by_iteration, const Packet& neutral,
                                             const Parts&... parts) const {
    Packet own[slots];
    sort_out(own, neutral, parts...);
    halve<slots, Parts...>(own);
    constexpr int sharers = warp_size / slots;
    const int columns = Shape == Strip::Columns ? iterations_ / Width : 1;
#pragma unroll
    for (int flip = sharers / 2; flip > 0; flip /= 2) {
      if (flip >= columns)
        own[0] = detail::merged<Parts...>(own[0], detail::from_lane(own[0], flip));
    }
    const int iteration = thread() % sharers * slots + thread() % warp_size / sharers;
    if (iteration < iterations_) detail::put(by_iteration + iteration, own[0]);
  }

  // Each leader gets what `count` packets of its iteration come to.
  template <typename... Parts, typename Packet, typename Find>
  __device__ __forceinline__ Packet merge_each(int count, Packet all, const Find& find) const {
    if (thread() / warp_size * warp_size >= iterations_ * crew) return all;
#pragma unroll 1
    for (int at = thread() % crew; at < count && slot() < iterations_; at += burst * crew) {
      Packet some[burst] = {};
#pragma unroll
      for (int next = 0; next < burst; ++next) {
        if (at + next * crew < count) some[next] = detail::get(find(at + next * crew));
      }
#pragma unroll
      for (int next = 0; next < burst; ++next) {
        if (at + next * crew < count) all = detail::merged<Parts...>(all, some[next]);
      }
    }
#pragma unroll
    for (int flip = crew / 2; flip > 0; flip /= 2)
      all = detail::merged<Parts...>(all, detail::from_lane(all, flip));
    return all;
  }

  unsigned* scratch_;
  unsigned* meeting_;
  int blocks_;
  int rank_;
  bool is_cooperative_;
  int iterations_;
  int first_;
  int split_;
  int turn_ = 0;
};

}  // namespace parac
