#include "benchmarks/driver.h"

#include <cstdio>
#include <cstdlib>
#include <set>
#include <stdexcept>

namespace bench {
namespace {

template <typename Case>
void measure_case(const Case& shape, std::vector<Contender> (*peers)(const Case&),
                  const Meter& meter) {
  const Problem problem = problem_of(shape);
  describe(shape).add("floor_bytes", floor_bytes(problem)).print("case");
  std::vector<Contender> contenders = peers ? peers(shape) : std::vector<Contender>();
  contenders.insert(contenders.begin(), generated(shape));
  contenders.push_back(direct(shape));
  meter.measure(problem, contenders, meter.scale);
}

// Keeps the cases with these numbers, which start at `first`.
template <typename Case>
void keep_only(const std::set<int>& numbers, int first, std::vector<Case>& cases) {
  if (numbers.empty()) return;
  std::vector<Case> kept;
  for (const Case& shape : cases) {
    if (numbers.contains(first++)) kept.push_back(shape);
  }
  cases = std::move(kept);
}

void measure_all(const Meter& meter, const std::set<int>& numbers, int skipped) {
  std::vector<SortCase> sorts = sort_cases(meter.scale);
  std::vector<BatchnormCase> batchnorms = batchnorm_cases(meter.scale);
  keep_only(numbers, static_cast<int>(sorts.size()) + 1, batchnorms);
  keep_only(numbers, 1, sorts);
  meter.describe_machine().add("cases", sorts.size() + batchnorms.size()).print("machine");
  for (const SortCase& shape : sorts) {
    if (skipped-- <= 0) measure_case(shape, meter.sort_peers, meter);
  }
  for (const BatchnormCase& shape : batchnorms) {
    if (skipped-- <= 0) measure_case(shape, meter.batchnorm_peers, meter);
  }
}

}  // namespace

void attempt(const Contender& contender, const std::string& method,
             const std::function<Record()>& figures) {
  Record().add("contender", contender.name).add("method", method).print("attempt");
  try {
    figures().print("outcome");
  } catch (const std::runtime_error& failure) {
    Record().add("error", failure.what()).print("outcome");
    cudaGetLastError();  // or the next contender would be blamed
    check(cudaDeviceSynchronize());
  }
}

int run_program(int argc, char** argv, const Meter& meter) {
  Meter chosen = meter;
  std::set<int> numbers;
  int skipped = 0;
  for (int i = 1; i < argc; ++i) {
    const std::string argument = argv[i];
    if (argument == "--tiny") {
      chosen.scale = Scale::Tiny;
    } else if (argument == "--skip" && i + 1 < argc) {
      skipped = std::atoi(argv[++i]);
    } else if (argument == "--case" && i + 1 < argc) {
      numbers.insert(std::atoi(argv[++i]));
    } else {
      std::fprintf(stderr, "usage: %s [--tiny] [--case NUMBER]... [--skip CASES]\n", argv[0]);
      return 2;
    }
  }
  try {
    measure_all(chosen, numbers, skipped);
    return 0;
  } catch (const std::exception& failure) {
    std::fprintf(stderr, "error: %s\n", failure.what());
    return 1;
  }
}

}  // namespace bench
