// Decides whether the modelled device would accept a launch.
#include <cuda_runtime.h>

#include <algorithm>
#include <cstring>
#include <span>

#include "runtime/sim/card.h"
#include "runtime/sim/device.h"
#include "runtime/sim/signals.h"

namespace parac::sim {
namespace {

// Registers are not counted, so a real device may hold fewer.
uint64_t blocks_per_sm(uint64_t threads, size_t shared_bytes) {
  const size_t shared =
      round_up(shared_bytes, card().shared_allocation_unit()) + card().reserved_shared_bytes();
  return std::min({uint64_t{card().blocks_per_sm},
                   card().threads_per_sm / round_up(threads, model::warp_size),
                   card().shared_bytes_per_sm / std::max(shared, size_t{1})});
}

bool fits(dim3 shape, dim3 limit) {
  return shape.x <= limit.x && shape.y <= limit.y && shape.z <= limit.z;
}

bool is_empty(dim3 shape) { return shape.x == 0 || shape.y == 0 || shape.z == 0; }

[[noreturn]] void refuse(const LaunchPlan& plan, FaultKind kind, const std::string& text) {
  throw Fault{.kind = kind, .text = text, .kernel = plan.kernel};
}

void check_shape(const LaunchPlan& plan, const KernelAttributes& kernel) {
  const auto refuse_shape = [&](const std::string& what, dim3 shape, const std::string& why) {
    refuse(plan, FaultKind::BadLaunch, "a " + what + " of " + shape_text(shape) + " " + why);
  };
  if (is_empty(plan.grid)) refuse_shape("grid", plan.grid, "blocks is empty");
  if (is_empty(plan.block)) refuse_shape("block", plan.block, "threads is empty");
  const dim3 largest_grid(model::grid_x, model::grid_yz, model::grid_yz);
  if (!fits(plan.grid, largest_grid)) {
    refuse_shape("grid", plan.grid, "blocks exceeds " + shape_text(largest_grid));
  }
  const dim3 largest_block(model::threads_per_block, model::threads_per_block, model::block_z);
  if (!fits(plan.block, largest_block) || volume(plan.block) > model::threads_per_block) {
    refuse_shape("block", plan.block,
                 "threads exceeds " + std::to_string(model::threads_per_block) + " in all, or " +
                     std::to_string(model::block_z) + " along z");
  }
  if (const uint64_t bound = kernel.most_threads(); volume(plan.block) > bound) {
    refuse(plan, FaultKind::OverBound,
           "a block of " + shape_text(plan.block) + " threads exceeds __launch_bounds__(" +
               std::to_string(bound) + ")");
  }
}

void check_opt_ins(const LaunchPlan& plan, const KernelAttributes& allowed) {
  if (const std::string problem = shared_size_problem(allowed, plan.shared_bytes); !problem.empty())
    refuse(plan, FaultKind::BadSharedSize, problem);
  const dim3 cluster = plan.cluster;
  const std::string name = "a cluster of " + shape_text(cluster) + " blocks ";
  if (is_empty(cluster) || plan.grid.x % cluster.x != 0 || plan.grid.y % cluster.y != 0 ||
      plan.grid.z % cluster.z != 0) {
    refuse(plan, FaultKind::BadCluster,
           name + "does not divide a grid of " + shape_text(plan.grid));
  }
  if (volume(cluster) > 1 && !card().has_clusters()) {
    refuse(plan, FaultKind::BadCluster, name + "needs sm_90, and the card is the " + card().name);
  }
  if (const uint64_t most = allowed.most_cluster_blocks(); volume(cluster) > most) {
    const char* limit = most < allowed.cluster_size
                            ? "__launch_bounds__"
                            : "cudaFuncAttributeNonPortableClusterSizeAllowed";
    refuse(plan, FaultKind::BadCluster,
           name + "exceeds the " + std::to_string(most) + " that " + limit + " allows");
  }
}

void apply_config(LaunchPlan& plan, const cudaLaunchConfig_t& config) {
  plan.grid = config.gridDim;
  plan.block = config.blockDim;
  plan.shared_bytes = config.dynamicSmemBytes;
  for (const cudaLaunchAttribute& attribute : std::span(config.attrs, config.numAttrs)) {
    const cudaLaunchAttributeValue& value = attribute.val;
    if (attribute.id == cudaLaunchAttributeCooperative) plan.cooperative = value.cooperative != 0;
    if (attribute.id == cudaLaunchAttributeClusterDimension) {
      plan.cluster = {value.clusterDim.x, value.clusterDim.y, value.clusterDim.z};
    }
  }
}

void plan_residency(LaunchPlan& plan, const KernelAttributes& kernel) {
  const uint64_t cluster = volume(plan.cluster);
  plan.resident_clusters =
      blocks_per_sm(volume(plan.block), plan.shared_bytes + kernel.statics.bytes()) * card().sms /
      cluster;
  const uint64_t resident = plan.resident_clusters * cluster;
  if (plan.cooperative && volume(plan.grid) > resident) {
    refuse(plan, FaultKind::NotCoResident,
           "a cooperative grid of " + shape_text(plan.grid) +
               " blocks is not co-resident: " + std::to_string(resident) + " fit");
  }
  if (plan.cooperative && volume(plan.grid) > card().sms && !kernel.is_occupancy_known) {
    refuse(plan, FaultKind::NotCoResident,
           "a cooperative grid of " + shape_text(plan.grid) + " blocks on " +
               std::to_string(card().sms) +
               " SMs may not have the registers: size it by "
               "cudaOccupancyMaxActiveBlocksPerMultiprocessor");
  }
}

// nvcc fits a kernel to its bounds. Without them it takes what registers it likes.
void plan_registers(LaunchPlan& plan, const KernelAttributes& kernel) {
  const unsigned registers = registers_per_thread(volume(plan.block));
  if (registers < model::registers_per_thread && kernel.declared.most_threads == 0)
    plan.scarce_registers = registers;
}

void set_attribute(KernelAttributes& kernel, cudaFuncAttribute attribute, int value) {
  switch (attribute) {
    case cudaFuncAttributeMaxDynamicSharedMemorySize: {
      KernelAttributes changed = kernel;
      changed.allowed_dynamic_bytes = value;
      if (const std::string problem = shared_size_problem(changed, 0); !problem.empty())
        throw Fault{FaultKind::BadArgument, problem};
      kernel = changed;
      return;
    }
    case cudaFuncAttributeNonPortableClusterSizeAllowed:
      if (!card().has_clusters())
        throw Fault{FaultKind::BadArgument, std::string("the ") + card().name + " has no clusters"};
      kernel.cluster_size = value != 0 ? model::largest_cluster : model::portable_cluster;
      return;
    case cudaFuncAttributePreferredSharedMemoryCarveout: return;
  }
  throw Fault{FaultKind::BadArgument, "unknown kernel attribute " + std::to_string(attribute)};
}

}  // namespace

cudaError_t launch(const cudaLaunchConfig_t* config, const void* kernel, void (*call)(void*),
                   const void* arguments, size_t bytes) {
  return use_stream(config->stream, [&](Device& device) {
    LaunchPlan plan{kernel, call};
    apply_config(plan, *config);
    const KernelAttributes& attributes = device.attributes_of(kernel);
    check_shape(plan, attributes);
    check_opt_ins(plan, attributes);
    plan_residency(plan, attributes);
    plan_registers(plan, attributes);
    // A graph outlives the caller's.
    std::vector<std::max_align_t> copy(bytes / sizeof(std::max_align_t) + 1);
    memcpy(copy.data(), arguments, bytes);
    device.enqueue(config->stream, [plan, copy](Device& on) mutable {
      plan.arguments = copy.data();
      ++on.counts.launches;
      const LaunchSignals signals;
      run_grid(on, plan);
    });
  });
}

}  // namespace parac::sim

using namespace parac::sim;

cudaError_t cudaFuncSetAttribute(const void* kernel, cudaFuncAttribute attribute, int value) {
  return call_device(
      [&](Device& device) { set_attribute(device.attributes_of(kernel), attribute, value); });
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* kernel) {
  return call_device([&](Device& device) {
    give(attributes, {.sharedSizeBytes = device.attributes_of(kernel).statics.bytes(),
                      .ptxVersion = card().architecture});
  });
}

cudaError_t cudaOccupancyMaxPotentialClusterSize(int* blocks, const void* kernel,
                                                 const cudaLaunchConfig_t* config) {
  return call_device([&](Device& device) {
    const KernelAttributes& allowed = device.attributes_of(kernel);
    give(blocks,
         card().has_clusters() && shared_size_problem(allowed, config->dynamicSmemBytes).empty()
             ? static_cast<int>(allowed.most_cluster_blocks())
             : 0);
  });
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* kernel,
                                                          int threads, size_t shared_bytes) {
  return call_device([&](Device& device) {
    if (threads <= 0) throw Fault{FaultKind::BadArgument, "a block needs at least one thread"};
    KernelAttributes& own = device.attributes_of(kernel);
    own.is_occupancy_known = true;
    const bool launchable = static_cast<unsigned>(threads) <= own.most_threads() &&
                            shared_size_problem(own, shared_bytes).empty();
    const uint64_t resident = blocks_per_sm(threads, shared_bytes + own.statics.bytes());
    give(blocks, launchable ? static_cast<int>(resident) : 0);
  });
}
