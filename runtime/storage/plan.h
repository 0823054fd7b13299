// How large a transfer's chunks are, and how many of them are in flight.
#pragma once

#include <sys/types.h>

#include <cstdint>

namespace parac::storage {

constexpr size_t ring_bytes = size_t{32} << 20;
constexpr size_t largest_chunk = ring_bytes / 2;
constexpr int greatest_depth = 16;

// A member that is 0 is still to be chosen.
struct Plan {
  size_t chunk_bytes = 0;
  int depth = 0;
};

Plan plan_for(uint64_t bytes, dev_t disk, Plan wanted);

// Sets what large transfers on a disk use.
void prefer(Plan plan, dev_t disk);

}  // namespace parac::storage
