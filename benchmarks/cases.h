// What is measured.
#pragma once

#include <cstdint>
#include <vector>

#include "benchmarks/problem.h"

namespace bench {

// The matrices are `keys` and `sorted`.
struct SortCase {
  int64_t keys;
};

enum class Pass { Forward, Backward };
enum class Format { FloatNchw, HalfNhwc };

// The matrices have the names of the kernel's parameters.
struct BatchnormCase {
  Pass pass;
  Format format;
  int n, c, h, w;
};

constexpr float momentum = 0.1F;
constexpr float epsilon = 1e-5F;

enum class Scale { Tiny, Simulator, Gpu };

std::vector<SortCase> sort_cases(Scale scale);
std::vector<BatchnormCase> batchnorm_cases(Scale scale);

Problem problem_of(const SortCase& shape);
Problem problem_of(const BatchnormCase& shape);

}  // namespace bench
