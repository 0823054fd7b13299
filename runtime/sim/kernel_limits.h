// How much of a block's shared memory and registers a kernel may take.
#pragma once

#include <optional>
#include <string>

#include "runtime/sim/declarations.h"
#include "runtime/sim/model.h"
#include "runtime/sim/static_shared.h"

namespace parac::sim {

// What the program has declared, set and asked of a kernel.
struct KernelAttributes {
  explicit KernelAttributes(const void* kernel)
      : declared(declared_kernel(kernel)), statics(declared.shared_variables) {}

  uint64_t most_threads() const;
  uint64_t most_cluster_blocks() const;

  DeclaredKernel declared;
  StaticUse statics;
  std::optional<size_t> allowed_dynamic_bytes;
  unsigned cluster_size = model::portable_cluster;
  bool is_occupancy_known = false;
};

// Why a block cannot have this much dynamic shared memory, or empty.
std::string shared_size_problem(const KernelAttributes& kernel, size_t dynamic_bytes);

// The most that each thread of such a block can have.
unsigned registers_per_thread(uint64_t threads);

}  // namespace parac::sim
