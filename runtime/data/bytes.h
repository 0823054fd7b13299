// Ranges and sets of host addresses.
#pragma once

#include <boost/icl/interval_set.hpp>
#include <boost/icl/right_open_interval.hpp>
#include <cstdint>

namespace parac {

using Bytes = boost::icl::right_open_interval<uintptr_t>;
using ByteSet = boost::icl::interval_set<uintptr_t, std::less, Bytes>;
using boost::icl::contains;
using boost::icl::hull;
using boost::icl::is_empty;
using boost::icl::length;

inline bool intersects(Bytes one, Bytes other) { return boost::icl::intersects(one, other); }

// Boost may not be asked to search a set for an empty range.
inline bool intersects(const ByteSet& set, Bytes range) {
  return !is_empty(range) && boost::icl::intersects(set, range);
}

// In place of `&`, in which GCC 12 sees a dangling pointer that is not there.
inline ByteSet common(const ByteSet& one, const ByteSet& other) {
  ByteSet both;
  add_intersection(both, one, other);
  return both;
}

inline const Bytes all_memory(0, UINTPTR_MAX);

inline Bytes bytes_at(const void* first, size_t count) {
  const auto address = reinterpret_cast<uintptr_t>(first);
  return {address, address + count};
}

inline char* pointer_to(uintptr_t address) {
  return reinterpret_cast<char*>(address);  // NOLINT(performance-no-int-to-ptr)
}

}  // namespace parac
