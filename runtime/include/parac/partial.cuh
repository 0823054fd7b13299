// What the threads of an elastic team exchange, and the packets in which it travels.
//
// A thread's `own` value is a scalar, or an array with one for each element of its vectors.
#pragma once

#include "parac/team.cuh"
#include "parac/wide.cuh"

namespace parac {
namespace detail {

template <typename Own>
__device__ __forceinline__ auto& element_of(Own& own, [[maybe_unused]] int element) {
  if constexpr (std::is_array_v<Own>) {
    return own[element];
  } else {
    return own;
  }
}

template <typename T>
constexpr int words_of = (sizeof(T) + 3) / 4;

// Padded, so that it moves in as few accesses as can be.
template <int Used>
struct Packet {
  static constexpr int size = Used <= 2 ? Used : (Used + 3) / 4 * 4;
  unsigned words[size];
};

template <typename... Parts>
using PacketOf = Packet<(words_of<typename Parts::State> + ...)>;

template <typename... States>
__device__ __forceinline__ auto pack(const States&... states) {
  Packet<(words_of<States> + ...)> packet = {};
  int at = 0;
  ((memcpy(packet.words + at, &states, sizeof(States)), at += words_of<States>), ...);
  return packet;
}

template <typename State>
__device__ __forceinline__ State take(const unsigned*& words) {
  State state;
  memcpy(static_cast<void*>(&state), words, sizeof state);
  words += words_of<State>;
  return state;
}

template <int Used, typename Use, typename... Parts>
__device__ __forceinline__ void unpack(const Packet<Used>& packet, const Use& use,
                                       Parts&... parts) {
  const unsigned* next = packet.words;
  (use(parts, take<typename Parts::State>(next)), ...);
}

template <typename Part>
__device__ __forceinline__ void merge_next(unsigned*& words, const unsigned*& others) {
  using State = typename Part::State;
  const unsigned* own = words;
  const State both = Part::merge(take<State>(own), take<State>(others));
  memcpy(words, &both, sizeof both);
  words += words_of<State>;
}

template <typename... Parts, int Used>
__device__ __forceinline__ Packet<Used> merged(Packet<Used> packet, const Packet<Used>& other) {
  unsigned* words = packet.words;
  const unsigned* others = other.words;
  (merge_next<Parts>(words, others), ...);
  return packet;
}

// Word by word, since choosing between two addresses would take both out of registers.
template <int Used>
__device__ __forceinline__ Packet<Used> either(bool is_first, Packet<Used> first,
                                               const Packet<Used>& second) {
#pragma unroll
  for (int at = 0; at < Used; ++at) {
    const unsigned other = second.words[at];
    if (!is_first) first.words[at] = other;
  }
  return first;
}

template <int Used>
__device__ __forceinline__ Packet<Used> from_lane(Packet<Used> packet, int flip) {
#pragma unroll
  for (int at = 0; at < Used; ++at) packet.words[at] = __shfl_xor_sync(~0U, packet.words[at], flip);
  return packet;
}

template <int Used>
__device__ __forceinline__ Packet<Used> get(const Packet<Used>* place) {
  Packet<Used> packet;
  load<Packet<Used>::size>(packet.words, place->words);
  return packet;
}

template <int Used>
__device__ __forceinline__ void put(Packet<Used>* place, const Packet<Used>& packet) {
  store_shared<Packet<Used>::size>(place->words, packet.words);
}

// Only weights need it, and an exact division would be a call.
template <typename T>
__device__ __forceinline__ T rough_quotient(T dividend, T divisor) {
#ifdef __CUDA_ARCH__
  if constexpr (std::is_same_v<T, float>) return __fdividef(dividend, divisor);
#endif
  return dividend / divisor;
}

}  // namespace detail

// `all` comes in as the combiner's identity, and leaves as the result.
template <typename Combiner, typename Own, typename T>
struct Total {
  using State = T;
  const Own& own;
  T& all;

  __device__ __forceinline__ T neutral() const { return all; }
  __device__ __forceinline__ T of(int element) const { return detail::element_of(own, element); }
  __device__ __forceinline__ void deliver(T state) { all = state; }
  static __device__ __forceinline__ T merge(T first, T second) { return Combiner{}(first, second); }
};

template <typename Combiner, typename Own, typename T>
__device__ __forceinline__ Total<Combiner, Own, T> total(const Own& own, T& all) {
  return {own, all};
}

// The squared deviations of values from their mean. Each thread has summed the distances of its
// `count` values from a `centre` of its own, and their squares. Merging means and squares, as
// Chan, Golub and LeVeque do, keeps the digits that E[x^2] - E[x]^2 would lose.
template <typename Own, typename T>
struct Deviations {
  struct State {
    T count, mean, squares;
  };
  T count;
  const Own& centre;
  const Own& drift;
  const Own& moment;
  T& all;

  __device__ __forceinline__ State neutral() const { return {}; }

  __device__ __forceinline__ State of(int element) const {
    const T distance = detail::element_of(drift, element);
    const T squares = detail::element_of(moment, element);
    const T shift = detail::rough_quotient(distance, at_least_one(count));
    const T excess = distance * shift;
    // Squares that have overflowed stay infinite, as long as the values themselves are not.
    const bool overflows = squares - squares != 0 && distance - distance == 0;
    const T rest = excess > squares ? 0 : squares - excess;
    return {count, detail::element_of(centre, element) + shift, overflows ? squares : rest};
  }

  __device__ __forceinline__ void deliver(const State& state) { all = state.squares; }

  static __device__ __forceinline__ State merge(const State& first, const State& second) {
    const T both = first.count + second.count;
    const T gap = second.mean - first.mean;
    // An empty side must leave the other's mean as it is, which a rough weight would not.
    const T step = first.count == 0 ? gap : gap * detail::rough_quotient(second.count, both);
    return {both, first.mean + step, first.squares + second.squares + step * first.count * gap};
  }

 private:
  static __device__ __forceinline__ T at_least_one(T value) { return value < 1 ? 1 : value; }
};

template <typename Own, typename T>
__device__ __forceinline__ Deviations<Own, T> deviations(T count, const Own& centre,
                                                         const Own& drift, const Own& moment,
                                                         T& all) {
  return {count, centre, drift, moment, all};
}

template <typename T, typename Own>
struct Copy {
  using State = T;
  const T& original;
  Own& own;
};

template <typename T, typename Own>
__device__ __forceinline__ Copy<T, Own> copy_of(const T& original, Own& own) {
  return {original, own};
}

}  // namespace parac
