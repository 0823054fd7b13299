#include <bucket_sort.h>

#include <algorithm>
#include <random>

#include "benchmarks/cases.h"

namespace bench {

std::vector<SortCase> sort_cases(Scale scale) {
  if (scale == Scale::Tiny) return {{2500}};
  if (scale == Scale::Simulator) return {{10'000}, {50'000}, {100'000}, {200'000}};
  return {{10'000}, {50'000}, {100'000}, {200'000}, {500'000}, {1'000'000}};
}

Problem problem_of(const SortCase& shape) {
  const int64_t n = shape.keys;
  std::mt19937 random;
  std::uniform_real_distribution<float> uniform(-1, 1);
  Values keys(n);
  for (float& key : keys) key = uniform(random);
  Values sorted = keys;
  std::ranges::sort(sorted);

  const auto enqueue = [n](const parac_launch* on, const Buffers& buffers) {
    return bucket_sort_float_async(on, buffers.at("keys"), buffers.at("sorted"), n);
  };
  return {"sort, " + std::to_string(n) + " floats",
          {{"keys", Storage::Float, keys, {}}, {"sorted", Storage::Float, {}, sorted}},
          0,
          generated_call(bucket_sort_float_workspace_bytes(n), enqueue)};
}

}  // namespace bench
