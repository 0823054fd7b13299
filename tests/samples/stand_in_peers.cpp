// Peers and a clock with which the timed benchmark runs on the simulator. Each call takes one
// millisecond, and a peer adds its own delay.
#include <cstdlib>

#include "benchmarks/peers.h"

namespace {

float now = 0;
std::map<cudaEvent_t, float> recorded;

template <typename Case>
bench::Contender peer(const char* name, const Case& shape, float delay) {
  return {name,
          [delay, generated = problem_of(shape).generated](const bench::Buffers& buffers) {
            if (!std::getenv("STAND_IN_WRITES_NOTHING")) generated.run(buffers);
            now += delay;
          },
          [](const bench::Buffers&) { now += 100; }};
}

}  // namespace

// The linker's --wrap sends the benchmark's calls here.
extern "C" cudaError_t __wrap_cudaEventRecord(cudaEvent_t event, cudaStream_t /*stream*/) {
  recorded[event] = ++now;
  return cudaSuccess;
}

extern "C" cudaError_t __wrap_cudaEventElapsedTime(float* milliseconds, cudaEvent_t start,
                                                   cudaEvent_t stop) {
  *milliseconds = recorded.at(stop) - recorded.at(start);
  return cudaSuccess;
}

std::string bench::describe_gpu() { return "a stand-in"; }
std::string bench::describe_cudnn() { return "another"; }

std::vector<bench::Contender> bench::peers_of(const SortCase& /*shape*/) { return {}; }

std::vector<bench::Contender> bench::peers_of(const BatchnormCase& shape) {
  return {peer("slow", shape, 4), peer("quick", shape, 2), peer("slower", shape, 5)};
}
