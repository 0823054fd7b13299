// A variance in one sweep and one meeting, where the source has two of each.
#pragma once

#include "passes/elastic/sweeps.h"

namespace paracc::passes {

// Where one sweep sums a value and the next only sums its squared distance from the mean, the first
// takes over the second's work.
void merge_deviations(const Facts& facts, SweptNest& nest);

}  // namespace paracc::passes
