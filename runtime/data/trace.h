// PARAC_TRACE: a line on standard error for each copy, and for each region that the host runs.
#pragma once

#include <cstdio>
#include <cstdlib>

namespace parac {

// The directive or the statement on whose behalf this thread acts.
inline thread_local const char* trace_place = "";

inline bool is_tracing() {
  static const bool is_on = [] {
    const char* value = std::getenv("PARAC_TRACE");
    return value != nullptr && *value != '\0' && *value != '0';
  }();
  return is_on;
}

inline void trace_copy(const char* direction, size_t bytes) {
  if (is_tracing())
    std::fprintf(stderr, "parac: %s: %zu bytes %s\n", trace_place, bytes, direction);
}

}  // namespace parac
