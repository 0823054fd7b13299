// The benchmark on a GPU: times beside those of NVIDIA's libraries.
#include <algorithm>
#include <iostream>

#include "benchmarks/output.h"
#include "benchmarks/peers.h"

namespace bench {
namespace {

using Event = std::shared_ptr<CUevent_st>;

Event make_event() {
  cudaEvent_t created = nullptr;
  check(cudaEventCreate(&created));
  return {created, cudaEventDestroy};
}

// Enough copies that the L2 cache has dropped one before its next turn, up to one for each call.
std::vector<Buffers> rotating_buffers(const Problem& problem, size_t calls) {
  int cache_bytes = 0;
  check(cudaDeviceGetAttribute(&cache_bytes, cudaDevAttrL2CacheSize, 0));
  const size_t count =
      std::min(2 + 2 * static_cast<size_t>(cache_bytes) / floor_bytes(problem), calls);
  std::vector<Buffers> copies;
  while (copies.size() < count) copies.emplace_back(problem.matrices);
  return copies;
}

double median_microseconds(const Contender& contender, const std::vector<Buffers>& copies,
                           size_t calls) {
  std::vector<std::pair<Event, Event>> intervals;
  while (intervals.size() < calls) intervals.emplace_back(make_event(), make_event());

  // The first round warms up, and the second records over it. Nothing waits between calls.
  for (size_t call = 0; call < 2 * calls; ++call) {
    const Buffers& buffers = copies[call % copies.size()];
    const auto& [start, stop] = intervals[call % calls];
    contender.prepare(buffers);
    check(cudaEventRecord(start.get()));
    contender.run(buffers);
    check(cudaEventRecord(stop.get()));
  }
  check(cudaDeviceSynchronize());

  std::vector<float> milliseconds;
  for (const auto& [start, stop] : intervals) {
    check(cudaEventElapsedTime(&milliseconds.emplace_back(), start.get(), stop.get()));
  }
  std::ranges::sort(milliseconds);
  return 1000.0 * milliseconds[calls / 2];
}

void race(const Problem& problem, const std::vector<Contender>& peers, size_t calls,
          const Table& table) {
  const Results results = solve(problem, problem.generated);
  check_against_plain_code(problem, results);
  for (const Contender& peer : peers) check_against_peer(problem, results, peer);

  const std::vector<Buffers> copies = rotating_buffers(problem, calls);
  const double ours = median_microseconds(problem.generated, copies, calls);
  std::map<double, std::string> peer_by_time;
  for (const Contender& peer : peers)
    peer_by_time[median_microseconds(peer, copies, calls)] = peer.name;
  if (peers.empty()) return table.add(problem.title, {decimal(ours, 1), "-", "-", "none"});
  const auto& [theirs, name] = *peer_by_time.begin();
  table.add(problem.title, {decimal(ours, 1), decimal(theirs, 1), decimal(theirs / ours, 2), name});
}

void time_all(Scale scale) {
  const size_t calls = scale == Scale::Tiny ? 3 : 51;
  const std::string gpu = describe_gpu();
  std::cout << "Times on " << gpu << ", " << describe_cudnn() << ".\n"
            << "Medians of " << calls << " warm calls, in microseconds. "
            << "A ratio above 1 means that paracc is faster.\n";
  const Table table({"paracc us", "  peer us", "peer / paracc", "    fastest peer"});
  for (const SortCase& shape : sort_cases(scale))
    race(problem_of(shape), peers_of(shape), calls, table);
  for (const BatchnormCase& shape : batchnorm_cases(scale))
    race(problem_of(shape), peers_of(shape), calls, table);
  std::cout << "\nEvery result matches plain C++ and each peer.\n";
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  return bench::run_program(argc, argv, bench::Scale::Gpu, bench::time_all);
}
