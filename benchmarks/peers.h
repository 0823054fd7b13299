// What the timed benchmark takes from NVIDIA's libraries.
#pragma once

#include <string>
#include <vector>

#include "benchmarks/cases.h"

namespace bench {

// The card, and the versions of CUDA and Thrust.
std::string describe_gpu();
std::string describe_cudnn();

std::vector<Contender> peers_of(const SortCase& shape);
// One for each mode of cuDNN, or none without it.
std::vector<Contender> peers_of(const BatchnormCase& shape);

}  // namespace bench
