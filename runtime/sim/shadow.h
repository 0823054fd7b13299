// What the simulator knows about each byte of device memory.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "runtime/sim/mapping.h"
#include "runtime/sim/model.h"

namespace parac::sim {

// One access, packed by ordering.h. 0 is no access.
using Stamp = uint64_t;

// Hands out zeroed arrays of stamps, and takes them all back at once.
class StampPool {
 public:
  Stamp* take(size_t count);
  // Starts a new generation, in which no earlier access counts.
  void forget();
  uint64_t generation() const { return generation_; }

 private:
  static constexpr size_t chunk_stamps = size_t{1} << 20;

  std::vector<std::unique_ptr<Mapping>> chunks_;
  size_t chunks_used_ = 0;
  size_t left_ = 0;
  uint64_t generation_ = 1;
};

// The state of 2 KiB of memory. All zeros means never written and never accessed.
struct ShadowPage {
  static constexpr size_t bytes = 2048;
  // Two for each kind of access that ordering.cpp tells apart.
  static constexpr size_t plane_count = 8;

  // One bit a byte. An aligned access never spans two of these.
  struct Bits {
    uint16_t written;
    uint16_t fenced;  // In global memory, between two buffers; in shared, awaiting a copy.
  };

  // A plane has a stamp for each cell, and exists once it holds one. Cells are as wide as the
  // narrowest access to the page, so bytes are told apart only where that matters.
  std::array<Stamp*, plane_count> planes;
  uint64_t generation;
  unsigned cell_shift;
  std::array<Bits, bytes / model::widest_access> bits;

  size_t cells() const { return bytes >> cell_shift; }

  // Makes the planes current, and fine enough for an access of 2^shift bytes.
  void prepare(StampPool& pool, unsigned shift) {
    if (generation != pool.generation()) {
      planes = {};
      generation = pool.generation();
      cell_shift = shift;
    } else if (shift < cell_shift) {
      refine(pool, shift);
    }
  }
  void refine(StampPool& pool, unsigned shift);
};

// The shadow of a range of memory, addressed by offset.
class Shadow {
 public:
  explicit Shadow(size_t bytes)
      : pages_(round_up(bytes, ShadowPage::bytes) / ShadowPage::bytes * sizeof(ShadowPage)) {}

  ShadowPage& page(size_t offset) const {
    return reinterpret_cast<ShadowPage*>(pages_.data())[offset / ShadowPage::bytes];
  }
  ShadowPage::Bits& bits(size_t offset) const {
    return page(offset).bits[offset % ShadowPage::bytes / model::widest_access];
  }
  static uint16_t mask(size_t offset, size_t size) {
    return ((1U << size) - 1) << (offset % model::widest_access);
  }

  // Calls `visit(bits, mask, offset, size)` for each piece of a range that one `Bits` covers.
  template <class Visit>
  void for_pieces(size_t offset, size_t size, Visit visit) const {
    for (const size_t end = offset + size; offset < end; offset += size) {
      size = std::min(end - offset, model::widest_access - offset % model::widest_access);
      visit(bits(offset), mask(offset, size), offset, size);
    }
  }

  // Readies the first bytes for a new block.
  void reset(size_t size, const StampPool& pool) const;
  void discard() { pages_.discard(); }

 private:
  Mapping pages_;
};

}  // namespace parac::sim
