// Where the elements of a matrix lie in memory.
#pragma once

#include <array>

#include "parac/parac.h"

namespace parac {

struct View {
  using Axes = std::array<int64_t, PARAC_MAX_RANK>;

  char* data = nullptr;  // the element whose subscripts are all 0
  int64_t element_bytes = 0;
  int rank = 0;
  Axes extents = {};
  Axes strides = {};  // in elements

  // With C's strides if there are none, and for each axis whose stride is never used.
  static View of(void* data, parac_type type, int rank, const int64_t* extents,
                 const int64_t* strides = nullptr);

  bool is_empty() const;
  bool is_dense() const;
  // The bytes from the first of the lowest element to the last of the highest, and how many of them
  // come before `data`. Both fail if they overflow.
  size_t span_bytes() const;
  size_t bytes_before() const;
  char* lowest() const { return data - bytes_before(); }
  View at(void* other_data) const;
};

// Both say true if the strides are too tangled to tell.
bool may_share_bytes(const View& one, const View& other);
bool may_repeat_elements(const View& view);

// Between views of one shape and type.
void copy_elements(const View& to, const View& from);

}  // namespace parac
