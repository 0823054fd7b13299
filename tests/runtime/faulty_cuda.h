// The simulator's CUDA and the host's allocator, with one call that fails.
#pragma once

#include <atomic>

struct Faults {
  bool fails_host = false;
  std::atomic<int> until_failure = -1;
  std::atomic<bool> has_failed = false;
  // Allocations of the device's, pinned ones, streams, events and pools.
  std::atomic<int> live_objects = 0;
};

extern Faults faults;
