#include "runtime/sim/kernel_limits.h"

#include <algorithm>

#include "runtime/sim/card.h"
#include "runtime/sim/mapping.h"

namespace parac::sim {
namespace {

uint64_t bounded(uint64_t most, uint64_t bound) { return bound > 0 ? std::min(most, bound) : most; }

}  // namespace

uint64_t KernelAttributes::most_threads() const {
  return bounded(model::threads_per_block, declared.most_threads);
}

uint64_t KernelAttributes::most_cluster_blocks() const {
  return bounded(cluster_size, declared.most_cluster_blocks);
}

std::string shared_size_problem(const KernelAttributes& kernel, size_t dynamic_bytes) {
  using std::to_string;
  const size_t fixed = kernel.statics.bytes();
  if (fixed > model::default_shared_bytes) {
    return to_string(fixed) + " bytes of __shared__ variables exceed " +
           to_string(model::default_shared_bytes) + "; only dynamic shared memory can opt in";
  }
  const std::string beside =
      fixed > 0 ? ", beside " + to_string(fixed) + " of __shared__ variables" : "";
  const size_t allowed = kernel.allowed_dynamic_bytes.value_or(model::default_shared_bytes - fixed);
  if (const size_t most = card().largest_shared_bytes() - fixed; allowed > most) {
    return "a block cannot have " + to_string(allowed) + " bytes of shared memory" + beside +
           ": the most is " + to_string(most);
  }
  if (dynamic_bytes <= allowed) return {};
  return to_string(dynamic_bytes) + " bytes of shared memory exceed the " + to_string(allowed) +
         " that cudaFuncAttributeMaxDynamicSharedMemorySize allows" + beside;
}

unsigned registers_per_thread(uint64_t threads) {
  // Each quarter of an SM has its own registers, and gives them to a thread in eights.
  const uint64_t share =
      model::registers_per_block / round_up(threads, uint64_t{4} * model::warp_size);
  return share / 8 * 8;
}

}  // namespace parac::sim
