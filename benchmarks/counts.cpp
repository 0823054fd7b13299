// The benchmark without a GPU: what the simulator counts.
#include <parac_sim.h>

#include <cinttypes>
#include <cstdio>
#include <iostream>
#include <stdexcept>

#include "benchmarks/output.h"

namespace bench {
namespace {

using Counts = std::map<std::string, uint64_t>;

// The simulator's totals so far. Its report has one key a line.
Counts read_totals() {
  const std::shared_ptr<FILE> file(std::tmpfile(), [](FILE* open) {
    if (open) std::fclose(open);
  });
  if (!file ||
      parac_sim_write_report(("/dev/fd/" + std::to_string(fileno(file.get()))).c_str()) != 0) {
    throw std::runtime_error("cannot write the simulator's report to a temporary file");
  }
  Counts totals;
  for (char line[256]; std::fgets(line, sizeof line, file.get());) {
    char key[sizeof line];
    uint64_t value = 0;
    if (std::sscanf(line, " \"%[a-z_]\": %" SCNu64, key, &value) == 2) totals[key] = value;
  }
  return totals;
}

void count(const Problem& problem, const Table& table) {
  const Buffers buffers(problem.matrices);
  const Counts before = read_totals();
  problem.generated.run(buffers);
  const Counts after = read_totals();
  check_against_plain_code(problem, read_results(problem, buffers));

  const auto spent = [&](const char* key) { return after.at(key) - before.at(key); };
  const uint64_t bytes = spent("global_read_bytes") + spent("global_write_bytes");
  table.add(problem.title, {std::to_string(spent("launches")), std::to_string(bytes),
                            decimal(static_cast<double>(bytes) / floor_bytes(problem), 2),
                            std::to_string(spent("span")), std::to_string(spent("barriers"))});
}

void count_all(Scale scale) {
  std::cout << "Counts from the simulator, not times. Speed is not yet measured on a GPU.\n"
               "The floor reads each input once and writes each output once. The span is the most\n"
               "memory accesses by one thread.\n";
  const Table table({"launches", "global bytes", "over floor", "   span", "barriers"});
  for (const SortCase& shape : sort_cases(scale)) count(problem_of(shape), table);
  for (const BatchnormCase& shape : batchnorm_cases(scale)) count(problem_of(shape), table);
  std::cout << "\nEvery result matches plain C++.\n";
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  return bench::run_program(argc, argv, bench::Scale::Simulator, bench::count_all);
}
