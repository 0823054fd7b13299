#include "runtime/storage/calibrate.h"

#include <algorithm>
#include <chrono>
#include <random>

#include "runtime/storage/replacement.h"
#include "runtime/storage/transfer.h"

namespace parac::storage {
namespace {

using Clock = std::chrono::steady_clock;

constexpr size_t mebibyte = size_t{1} << 20;
constexpr size_t sample_bytes = 64 * mebibyte;
constexpr int most_rounds = 5;
constexpr std::chrono::seconds patience(1);

struct Trial {
  Plan plan;
  std::vector<Clock::duration> times;

  Clock::duration median() const { return times[times.size() / 2]; }
};

// A file system may compress zeros, or not store them at all.
void fill(File& file, const Settings& settings) {
  std::vector<uint32_t> noise(mebibyte / sizeof(uint32_t));
  std::ranges::generate(noise, std::mt19937());
  Pieces pieces;
  for (size_t offset = 0; offset < sample_bytes; offset += mebibyte)
    pieces.push_back({offset, mebibyte, reinterpret_cast<char*>(noise.data())});
  transfer(file, pieces, settings);
}

}  // namespace

parac_storage_report calibrate(const std::string& folder, Settings settings) {
  // It is never committed.
  const Replacement scratch(folder + "/.parac-calibration");
  File written(scratch.draft(), Access::Write, settings.wants_direct(), folder);
  fill(written, settings);
  File file(scratch.draft(), Access::Read, settings.wants_direct(), folder);

  std::vector<Trial> trials;
  for (const size_t chunk : {2 * mebibyte, mebibyte / 2, 4 * mebibyte}) {
    for (const int depth : {16, 8, 4, 2}) {
      if (chunk * depth <= ring_bytes) trials.push_back({.plan = {chunk, depth}});
    }
  }
  // They take turns, since a disk's speed drifts.
  parac_storage_report report = {};
  const Clock::time_point deadline = Clock::now() + patience;
  for (int round = 0; round < most_rounds && Clock::now() < deadline; ++round) {
    for (Trial& trial : trials) {
      settings.plan = trial.plan;
      const Clock::time_point start = Clock::now();
      report = transfer(file, {{.bytes = sample_bytes}}, settings);
      const Clock::duration taken = Clock::now() - start;
      trial.times.insert(std::ranges::upper_bound(trial.times, taken), taken);
    }
  }
  const Plan best = std::ranges::min_element(trials, {}, &Trial::median)->plan;
  prefer(best, file.disk());
  report.chunk_bytes = best.chunk_bytes;
  report.depth = best.depth;
  return report;
}

}  // namespace parac::storage
