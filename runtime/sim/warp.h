// Shuffles of any type of up to 64 bits.
#pragma once

#include <cstdint>
#include <cstring>

#include "runtime/sim/places.h"

namespace parac::sim {

enum class Shuffle : uint8_t { Index, Up, Down, Xor };

uint64_t shuffle_bits(const Frame* frame, Shuffle kind, unsigned mask, uint64_t value,
                      unsigned distance, int width);

template <class T>
uint64_t bits_of(T value) {
  uint64_t bits = 0;
  memcpy(&bits, &value, sizeof value);
  return bits;
}

template <class T>
T shuffle(const Frame* frame, Shuffle kind, unsigned mask, T value, unsigned distance, int width) {
  const uint64_t bits = shuffle_bits(frame, kind, mask, bits_of(value), distance, width);
  memcpy(static_cast<void*>(&value), &bits, sizeof value);
  return value;
}

}  // namespace parac::sim

#define DEFINE_SHUFFLE(T, name, kind, Distance)                              \
  T name(unsigned mask, T value, Distance source, int width) {               \
    return shuffle(this_frame(), Shuffle::kind, mask, value, source, width); \
  }
#define DEFINE_SHUFFLES(T)                            \
  DEFINE_SHUFFLE(T, __shfl_sync, Index, int)          \
  DEFINE_SHUFFLE(T, __shfl_up_sync, Up, unsigned)     \
  DEFINE_SHUFFLE(T, __shfl_down_sync, Down, unsigned) \
  DEFINE_SHUFFLE(T, __shfl_xor_sync, Xor, int)
