// Atomic updates of shared or global memory by any combiner.
#pragma once

#include <cuda_runtime.h>

#include "parac/combine.cuh"

namespace parac {
namespace detail {

template <typename T, typename... Choices>
constexpr bool is_one_of = (std::is_same_v<T, Choices> || ...);

// The integers of T's width that CUDA's atomics take.
template <typename T>
using Word = std::conditional_t<sizeof(T) == 8, unsigned long long, Bits<T>>;
template <typename T>
using OrderedWord = std::conditional_t<std::is_signed_v<T>, std::make_signed_t<Word<T>>, Word<T>>;

template <typename Combiner, typename T>
__device__ __forceinline__ T integer_atomic(T* target, T value) {
  auto* word = reinterpret_cast<Word<T>*>(target);
  auto* ordered = reinterpret_cast<OrderedWord<T>*>(target);
  if constexpr (is_one_of<Combiner, Sum>) {
    return T(atomicAdd(word, Word<T>(value)));
  } else if constexpr (is_one_of<Combiner, And>) {
    return T(atomicAnd(word, Word<T>(value)));
  } else if constexpr (is_one_of<Combiner, Or>) {
    return T(atomicOr(word, Word<T>(value)));
  } else if constexpr (is_one_of<Combiner, Xor>) {
    return T(atomicXor(word, Word<T>(value)));
  } else if constexpr (is_one_of<Combiner, Min, Fmin, Least>) {
    return T(atomicMin(ordered, OrderedWord<T>(value)));
  } else {
    static_assert(is_one_of<Combiner, Max, Fmax, Greatest>);
    return T(atomicMax(ordered, OrderedWord<T>(value)));
  }
}

// Compares bits, which ends on NaN and tells the zeros apart. It starts from a guess, because a
// plain load would race with the other updates.
template <typename Combiner, typename T>
__device__ T swap_until_unchanged(T* target, Promoted<T> value) {
  const auto updated = [value](Word<T> bits) {
    return reinterpret<Word<T>>(
        cast<T>(Combiner()(cast<Promoted<T>>(reinterpret<T>(bits)), value)));
  };
  Word<T> expected = 0;
  Word<T> wanted = updated(expected);
  while (true) {
    const Word<T> found = atomicCAS(reinterpret_cast<Word<T>*>(target), expected, wanted);
    if (found == expected) break;
    expected = found;
    wanted = updated(found);
    if (wanted == found) break;
  }
  return reinterpret<T>(expected);
}

}  // namespace detail

// *target = Combiner()(*target, value), in the promoted type. Returns the old value.
template <typename Combiner, typename T>
__device__ __forceinline__ T atomic(T* target, Promoted<T> value) {
  static_assert(sizeof(T) >= 2, "CUDA has no atomics on single bytes");
  constexpr bool wide = sizeof(T) >= 4;
  if constexpr (wide && std::is_same_v<Combiner, Replace>) {
    using Word = detail::Word<T>;
    return reinterpret<T>(atomicExch(reinterpret_cast<Word*>(target), reinterpret<Word>(value)));
  } else if constexpr (wide && std::is_integral_v<T> && !std::is_same_v<Combiner, Product>) {
    return detail::integer_atomic<Combiner>(target, value);
  } else if constexpr (std::is_floating_point_v<T> && std::is_same_v<Combiner, Sum>) {
    return atomicAdd(target, value);
  } else {
    return detail::swap_until_unchanged<Combiner>(target, value);
  }
}

}  // namespace parac
