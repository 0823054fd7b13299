// The benchmark without a GPU: what the simulator counts.
#include <parac_sim.h>

#include <cinttypes>
#include <cstdio>
#include <stdexcept>

#include "benchmarks/driver.h"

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

Record describe_simulator() {
  const auto ask = [](cudaDeviceAttr attribute) {
    int value = 0;
    check(cudaDeviceGetAttribute(&value, attribute, 0));
    return std::to_string(value);
  };
  const std::string card = "simulated sm_" + ask(cudaDevAttrComputeCapabilityMajor) +
                           ask(cudaDevAttrComputeCapabilityMinor) + " with " +
                           ask(cudaDevAttrMultiProcessorCount) + " SMs";
  return Record().add("device", "sim").add("card", card);
}

void count(const Problem& problem, const std::vector<Contender>& contenders, Scale /*scale*/) {
  const Buffers buffers(problem);
  for (const Contender& contender : contenders) {
    attempt(contender, "counted", [&] {
      buffers.load();
      const Counts before = read_totals();
      contender.run(buffers);
      const Counts after = read_totals();
      buffers.check_results();
      Record spent;
      for (const auto& [key, total] : after) {
        if (!key.starts_with("bytes_to_")) spent.add(key, total - before.at(key));
      }
      return spent;
    });
  }
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  using namespace bench;
  return run_program(argc, argv, {Scale::Simulator, describe_simulator, count, nullptr, nullptr});
}
