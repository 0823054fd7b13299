// A directive has no status to return. These say what becomes of its failure.
#pragma once

#include <atomic>
#include <cstdio>
#include <cstdlib>

#include "parac/parac.h"
#include "runtime/data/trace.h"

namespace parac {

// The device had the only current values, so to go on would give wrong results.
inline void stop_unless_ok(const char* where, parac_status status) {
  if (status == PARAC_OK) return;
  std::fprintf(stderr, "parac: %s: error: %s\n", where, parac_last_message());
  std::fflush(nullptr);
  std::_Exit(EXIT_FAILURE);
}

// For a failure that has changed nothing. The first for want of a device or of memory is shown.
inline void go_on_without_device(const char* where, parac_status status, const char* outcome) {
  if (status == PARAC_DEVICE_ERROR) stop_unless_ok(where, status);
  static std::atomic_flag has_warned;
  const bool is_lacking = status == PARAC_NO_DEVICE || status == PARAC_OUT_OF_MEMORY;
  if (is_tracing() || (is_lacking && !has_warned.test_and_set()))
    std::fprintf(stderr, "parac: %s: %s: %s\n", where, outcome, parac_last_message());
}

}  // namespace parac
