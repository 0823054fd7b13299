// The part of an array whose old values a region never needs.
#pragma once

#include "ir/host.h"
#include "passes/regions/affine.h"

namespace paracc::passes {

// It is empty for calls in which the writes leave gaps.
Interval overwritten_by(const std::vector<Access>& accesses, AffineSpace& space);

}  // namespace paracc::passes
