#include "runtime/storage/plan.h"

#include <algorithm>
#include <bit>
#include <map>
#include <mutex>

#include "runtime/storage/process.h"

namespace parac::storage {
namespace {

constexpr Plan usual_for_large = {.chunk_bytes = size_t{2} << 20, .depth = 16};
// Below this, a request's fixed cost outweighs the overlap that splitting it gives.
constexpr size_t smallest_chunk = size_t{1} << 20;

struct Calibrations {
  std::mutex mutex;
  std::map<dev_t, Plan> of_disk;
};

Plan for_large(dev_t disk) {
  auto& known = of_this_process<Calibrations>();
  const std::scoped_lock lock(known.mutex);
  const auto found = known.of_disk.find(disk);
  return found != known.of_disk.end() ? found->second : usual_for_large;
}

}  // namespace

Plan plan_for(uint64_t bytes, dev_t disk, Plan wanted) {
  const Plan large = for_large(disk);
  // The last chunk's copy overlaps with nothing, so it should be a small part of the whole.
  const size_t fitting = std::max<uint64_t>(std::bit_floor(bytes / 16), smallest_chunk);
  const size_t chunk =
      wanted.chunk_bytes != 0 ? wanted.chunk_bytes : std::min(fitting, large.chunk_bytes);
  const int depth = wanted.depth != 0 ? wanted.depth : large.depth;
  return {chunk, std::min(depth, static_cast<int>(ring_bytes / chunk))};
}

void prefer(Plan plan, dev_t disk) {
  auto& known = of_this_process<Calibrations>();
  const std::scoped_lock lock(known.mutex);
  known.of_disk[disk] = plan;
}

}  // namespace parac::storage
