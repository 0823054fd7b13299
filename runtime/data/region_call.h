// One arrival of the host at a region, or at a statement of its own that touches arrays.
#pragma once

#include <cstdarg>
#include <vector>

#include "parac/region_table.h"
#include "runtime/data/flow.h"

namespace parac {

class RegionCall {
 public:
  RegionCall(const parac_region& region, va_list arguments);

  // Loads the scalars, and finds what they say of the arrays.
  void survey();
  // Bounds the arrays that are still open, by what is resident or else by reading the data.
  void close_open_arrays();
  void refuse_overlaps() const;
  // Whether it writes, under another name, a scalar that the survey took as it is now.
  bool changes_own_scalars() const;
  // By the host, if it ran the code.
  ByteSet all_touched() const { return all_of(nullptr, &RegionCall::touched); }
  ByteSet all_written() const { return all_of(&RegionArgument::is_written, &RegionCall::written); }

  // The kernel's values, with host addresses for its matrices.
  std::vector<parac_value> kernel_values() const;
  // Of a matrix that starts where `kernel_values` says.
  Use use_of(size_t position, size_t matrix_bytes) const;
  void store_finals() const;

  size_t size() const { return pointers_.size(); }
  const RegionArgument& argument(size_t position) const {
    return region_.arguments.items[position];
  }

 private:
  // That part of each argument with the flag, or of each if that is null.
  ByteSet all_of(bool RegionArgument::* is_chosen, Bytes (RegionCall::*part)(size_t) const) const;
  uintptr_t origin_of(size_t position) const;
  uintptr_t address_of(size_t position) const {
    return reinterpret_cast<uintptr_t>(pointers_[position]);
  }
  Bytes bytes_of_elements(size_t position, Elements elements) const;
  Bytes touched(size_t position) const;
  Bytes written(size_t position) const;
  int64_t first_row(size_t position) const;

  const parac_region& region_;
  std::vector<char*> pointers_;  // null for a Value
  std::vector<parac_value> values_;
  std::vector<Footprint> footprints_;
};

}  // namespace parac
