// What the program's files say of their kernels as they load. plugin/ writes those calls.
#pragma once

#include <cstddef>
#include <cstdint>
#include <set>
#include <span>

namespace parac::sim {

struct DeclaredKernel {
  // From `__launch_bounds__`, or 0.
  uint64_t most_threads = 0;
  uint64_t most_cluster_blocks = 0;
  std::set<uintptr_t> shared_variables;  // Those that it can reach within its file.
  std::span<std::byte> shared_section;   // All those of its program or shared library.
};

struct SharedVariable {
  uintptr_t address;
  size_t bytes;
};

// Throws a Fault unless the function is a kernel.
DeclaredKernel declared_kernel(const void* kernel);
// The last one that starts at or before the address.
SharedVariable shared_variable_at(uintptr_t address);

}  // namespace parac::sim
