#include "runtime/sim/counts.h"

#include <algorithm>
#include <functional>
#include <queue>

#include "runtime/sim/card.h"
#include "runtime/sim/profiler.h"

namespace parac::sim {
namespace {

using Cursors = std::array<Event*, model::warp_size>;

uint64_t sector_bytes(const Request& request, uint32_t lanes) {
  SmallSet sectors;
  for_lanes(lanes, [&](unsigned lane) {
    sectors.add(request.accesses[lane].address() / model::sector_bytes);
  });
  return uint64_t{sectors.size()} * model::sector_bytes;
}

// Wide accesses are served a half or a quarter of the warp at a time. Within such a phase, each
// bank delivers one word a pass. Lanes share a word for free, unless they update it atomically.
uint64_t bank_conflicts(const Request& request, uint32_t lanes, Access kind) {
  const unsigned width = std::max(kind.size(), model::bank_bytes);
  const unsigned phase_lanes = model::banks * model::bank_bytes / width;
  const unsigned width_shift = __builtin_ctz(width);
  uint64_t conflicts = 0;
  for (unsigned first = 0; first < model::warp_size; first += phase_lanes) {
    const uint32_t phase = lanes & (~0U >> (model::warp_size - phase_lanes) << first);
    std::array<uint8_t, model::banks> passes{};
    uint8_t most = 1;
    SmallSet words;
    for_lanes(phase, [&](unsigned lane) {
      const uint64_t word = request.accesses[lane].address() >> width_shift;
      if (kind.use() != Use::Atomic && !words.add(word)) return;
      most = std::max(most, ++passes[word & (phase_lanes - 1)]);
    });
    conflicts += most - 1;
  }
  return conflicts;
}

// Returns the bytes of global memory moved.
uint64_t count(const Request& request, Counts& counts, Profiler* profiler, unsigned site) {
  // A generic pointer may lead some lanes to shared memory and others to global.
  uint32_t shared = 0;
  for_lanes(request.lanes, [&](unsigned lane) {
    shared |= (request.accesses[lane].space() == Space::Shared ? 1U : 0U) << lane;
  });
  const uint32_t global = request.lanes & ~shared;
  if (shared != 0) {
    ++counts.shared_requests;
    counts.shared_accesses += __builtin_popcount(shared);
    const uint64_t conflicts = bank_conflicts(request, shared, request.first());
    counts.shared_conflicts += conflicts;
    if (profiler != nullptr)
      profiler->at(site) += {.shared_requests = 1, .shared_conflicts = conflicts};
  }
  if (global == 0) return 0;
  const uint64_t bytes = sector_bytes(request, global);
  counts.global_accesses += __builtin_popcount(global);
  (writes(request.first().use()) ? counts.global_write_bytes : counts.global_read_bytes) += bytes;
  if (profiler != nullptr) profiler->count_global(site, request, global, bytes);
  return bytes;
}

// The lanes whose next event has the lowest position.
uint32_t lanes_behind(const Cursors& next, uint32_t lanes) {
  uint64_t lowest = UINT64_MAX;
  uint32_t behind = 0;
  for_lanes(lanes, [&](unsigned lane) {
    const uint64_t position = next[lane]->position();
    if (position < lowest) {
      lowest = position;
      behind = 0;
    }
    if (position == lowest) behind |= 1U << lane;
  });
  return behind;
}

}  // namespace

void WarpTrace::clear() {
  for (unsigned lane = 0; lane < model::warp_size; ++lane) end(lane) = begin(lane);
}

uint64_t WarpTrace::replay(uint32_t unfinished, Counts& counts, Profiler* profiler) {
  Cursors next;
  uint32_t lanes = 0;
  for (unsigned lane = 0; lane < model::warp_size; ++lane) {
    next[lane] = begin(lane);
    if (next[lane] != end(lane)) lanes |= 1U << lane;
  }

  uint64_t bytes = 0;
  Request request;
  while (lanes != 0 && (lanes & unfinished) == unfinished) {
    request.lanes = 0;
    const uint32_t behind = lanes_behind(next, lanes);
    const Event& leader = *next[__builtin_ctz(behind)];
    for_lanes(behind, [&](unsigned lane) {
      request.accesses[lane] = next[lane]->access;
      if (next[lane]->access.exists()) request.lanes |= 1U << lane;
      if (++next[lane] == end(lane)) lanes &= ~(1U << lane);
    });
    if (request.lanes != 0) {
      bytes += count(request, counts, profiler, leader.site());
    } else if (profiler != nullptr) {
      profiler->count_step(static_cast<uint32_t>(leader.position()));
    }
  }

  for (unsigned lane = 0; lane < model::warp_size; ++lane) {
    if (next[lane] != begin(lane)) end(lane) = std::copy(next[lane], end(lane), begin(lane));
  }
  return bytes;
}

uint64_t busiest_sm(const std::vector<uint64_t>& bytes_of_blocks) {
  using Loads = std::vector<uint64_t>;
  std::priority_queue<uint64_t, Loads, std::greater<>> loads({}, Loads(card().sms));
  uint64_t busiest = 0;
  for (const uint64_t bytes : bytes_of_blocks) {
    const uint64_t load = loads.top() + bytes;
    loads.pop();
    loads.push(load);
    busiest = std::max(busiest, load);
  }
  return busiest;
}

}  // namespace parac::sim
