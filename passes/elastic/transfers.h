// Which matrices the sweeps of a nest can move in vectors, and whether its other accesses are safe.
#pragma once

#include "passes/elastic/sweeps.h"

namespace paracc::passes {

// Whether the element's subscripts are the indices of these axes, and its matrix has their extents.
using AxesTest = std::function<bool(const Expr& element, const std::vector<Axis>& axes)>;

// Fills in the transfers and tables of each sweep, or the objection.
void find_transfers(SweptNest& nest, const AxesTest& follows_axes);

}  // namespace paracc::passes
