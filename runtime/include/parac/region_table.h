// How a generated file describes a region of C to the runtime. Not a stable interface.
#pragma once

#include "parac/entry.h"

namespace parac {

// Elements from a pointer on. It is empty unless begin < end.
struct Elements {
  int64_t begin = 0;
  int64_t end = 0;
};

// What one run of a region does with one of its arguments.
struct Footprint {
  Elements touched;
  Elements written;
  Elements overwritten;  // each before it is read, so that its old value is not needed
  int64_t row = 1;       // elements
  bool is_open = false;  // then only data can tell what is touched
  int64_t final_value = 0;
};

enum class Passing : uint8_t {
  Value,    // a scalar, as C passes a variable argument
  Address,  // of a scalar that is read, or null
  Array,
  Result,  // the address of a scalar that the kernel writes
  Final,   // the address of a counter whose last value the survey knows
};

struct RegionArgument {
  const char* name;
  Passing passing;
  parac_type type;
  bool is_written;
  bool is_inspected;  // the host reads it to learn the subscripts of others
  bool is_presumed;   // it may lack elements that the survey counts and the region skips
  int object;         // arguments of one object never alias, though they may interleave
  // Positions among the kernel's values, or -1.
  int value;
  int first_row;
  int rows;
};

// Sets a Footprint for each argument, or fails if the kernel would be wrong for these values.
using Survey = parac_status (*)(void*, const parac_value*, Footprint*);

template <auto function>
constexpr Survey survey = detail::Callback<function>::call;

}  // namespace parac

struct parac_region {
  const char* where;
  parac::List<parac::RegionArgument> arguments;
  int value_count;
  parac::Survey survey;
  parac::Survey inspect;          // reads arrays on the host to close what is open; or null
  const parac_signature* kernel;  // null for a statement of the host
};

// A function, since OpenMP's `default(none)` would forbid the host's code to name a variable.
#define PARAC_REGION(name, ...)                                                       \
  extern "C" __attribute__((weak, visibility("hidden"))) const parac_region* name() { \
    static constexpr parac_region region = {__VA_ARGS__};                             \
    return &region;                                                                   \
  }
