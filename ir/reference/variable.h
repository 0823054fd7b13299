// The scalars and matrices of a running program.
#pragma once

#include <cstddef>

#include "ir/reference/freedoms.h"
#include "ir/reference/promises.h"

namespace paracc::ir::reference {

// The elements of an argument or of a local matrix.
struct Storage {
  std::byte* data = nullptr;
  bool is_absent = false;  // an optional matrix that the call leaves out
  std::vector<std::byte> owned;
  // The clock at each element's last write, so that declaring a matrix again costs nothing.
  // Empty while every element is known to have a value.
  std::vector<uint64_t> written_at;
  History history;
  std::vector<Accumulator> accumulators;  // empty until a widened update needs one
};

// ParaC has no recursion, so one of these serves a symbol for the whole run.
struct Variable {
  Symbol symbol;
  Storage own;

  Value value;
  bool has_value = true;

  // A matrix is a dense part of its own storage, or of a caller's.
  Storage* storage = nullptr;
  size_t first = 0;
  Shape shape;
  uint64_t valid_since = 0;  // an element last written before this has no value

  size_t element_count() const;
  // These two need the shape, and throw Fault if it is negative or too large.
  void allocate();
  void borrow(void* data);
  void forget_values(uint64_t clock);

  // Elements count from the start of the storage.
  bool is_written(size_t element) const {
    return valid_since == 0 || storage->written_at[element] >= valid_since;
  }
  Value load(size_t element) const;
  void store(size_t element, Value stored, uint64_t clock) const;
  // Such as x[2][5].
  std::string element_name(size_t element) const;
};

// The subscripts of the element at this position of a dense matrix.
Shape indices_of(size_t position, const Shape& shape);
// Such as [2][5].
std::string bracketed(std::span<const int64_t> numbers);

}  // namespace paracc::ir::reference
