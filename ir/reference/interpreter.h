// The `ref` device: runs a kernel as it was written, in order, with every check.
#pragma once

#include <iosfwd>
#include <span>
#include <stdexcept>

#include "ir/diagnostic.h"
#include "ir/function.h"

namespace paracc::ir::reference {

// An error of the program at run time.
struct Fault : std::runtime_error {
  Fault(SourceRange range, const std::string& text, std::vector<Note> notes = {})
      : std::runtime_error(text), range(range), notes(std::move(notes)) {}

  SourceRange range;
  std::vector<Note> notes;
};

// What a call passes for one parameter or size.
struct Actual {
  Value value;           // a scalar or a size
  void* data = nullptr;  // a matrix, as C lays it out
};

using Shape = std::vector<int64_t>;

// Both take an Actual for each parameter and then for each size, and throw Fault.

// Checks the kernel's requirements, and gives the shape of each parameter. It reads no matrix.
std::vector<Shape> shapes_of(const Function& kernel, std::span<const Actual> actuals);

// Each matrix must have the shape that `shapes_of` gives. printf writes to `output`.
void run(const Function& kernel, std::span<const Actual> actuals, std::ostream& output);

}  // namespace paracc::ir::reference
