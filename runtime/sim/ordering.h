// Finds races: conflicting accesses that no synchronisation orders.
//
// Each cluster has a clock that ticks at every barrier and __syncwarp. An access leaves a stamp of
// its thread and time, and is ordered before a later one if the two threads have met since.
#pragma once

#include "runtime/sim/grid.h"

namespace parac::sim {

// From the lowest bit: the thread's id, the time and the site.
constexpr unsigned stamp_site_shift = 64 - Sites::bits;

inline Stamp make_stamp(const Thread& thread, unsigned site) {
  return Stamp{site} << stamp_site_shift | thread.block->cluster->now << thread.launch->id_bits |
         thread.id;
}

struct Conflict {
  Stamp stamp = 0;
  Use use = Use::Read;
};

// Records an aligned access of 2^shift bytes, and returns an earlier one that it races with.
Conflict record_access(const Thread& thread, ShadowPage& page, size_t offset, unsigned shift,
                       Use use, Stamp stamp);
Fault::Note describe(const Launch& launch, Conflict conflict);

void order_lanes(Warp& warp, uint32_t lanes);
void order_block(Block& block);
void order_cluster(Cluster& cluster);

// Throws if the block, which has exited, may still be accessed by another of its cluster.
void check_visitors_have_left(const Launch& launch, const Block& block);

}  // namespace parac::sim
