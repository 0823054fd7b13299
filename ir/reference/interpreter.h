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

// The run has used up Options::most_turns.
struct TooLong : Fault {
  using Fault::Fault;
};

// The defaults give the program's meaning. The rest make an oracle of it: they give a more
// accurate result, or show how far from that a correct device may land.
struct Options {
  // Floating-point sums and products are carried in extended precision.
  bool widens_reductions = false;
  // If not 0, each step of those, each product and each math function gets a small random error.
  uint64_t rounding_seed = 0;
  // If not 0, a `parallel for` whose atomics show its order runs in another: backwards for 1.
  uint64_t order_seed = 0;
  // Updates and products that stay as they are written.
  std::vector<SourceRange> exact;
  uint64_t most_turns = UINT64_MAX;  // of all loops together
};

// What a call passes for one parameter or size.
struct Actual {
  Value value;           // a scalar or a size
  void* data = nullptr;  // a matrix, as C lays it out
};

using Shape = std::vector<int64_t>;

// How often a For runs its body. The step is not 0.
constexpr uint64_t turns_of(int64_t begin, int64_t end, int64_t step) {
  if (step > 0 ? begin >= end : begin <= end) return 0;
  // Unsigned, since the distance between two longs may not be one.
  const auto forwards = [&](uint64_t distance) { return step > 0 ? distance : -distance; };
  return ((forwards(static_cast<uint64_t>(end) - begin) - 1) / forwards(step)) + 1;
}

// Both take an Actual for each parameter, then each size, then each flag, and throw Fault.

// Checks the kernel's requirements, and gives the shape of each parameter. It reads no matrix.
std::vector<Shape> shapes_of(const Function& kernel, std::span<const Actual> actuals);

// Each matrix must have the shape that `shapes_of` gives. printf writes to `output`.
// Says whether a seed of the options had anything to act on.
bool run(const Function& kernel, std::span<const Actual> actuals, std::ostream& output,
         const Options& options = {});

}  // namespace paracc::ir::reference
