#include "runtime/sim/declarations.h"

#include <algorithm>
#include <map>
#include <mutex>

#include "runtime/sim/fault.h"

namespace parac::sim {
namespace {

struct Declarations {
  std::mutex mutex;  // One thread may load a library while another launches.
  std::map<const void*, DeclaredKernel> kernels;
  std::map<uintptr_t, size_t, std::greater<>> shared_bytes;
};

// Never destroyed, since a destructor of the program may launch a kernel.
Declarations& declarations() {
  static auto* const only = new Declarations;
  return *only;
}

}  // namespace

DeclaredKernel declared_kernel(const void* kernel) {
  const std::scoped_lock lock(declarations().mutex);
  const auto found = declarations().kernels.find(kernel);
  if (found != declarations().kernels.end()) return found->second;
  throw Fault{FaultKind::NotAKernel,
              "the function is not __global__, or was not compiled for the simulator"};
}

SharedVariable shared_variable_at(uintptr_t address) {
  const std::scoped_lock lock(declarations().mutex);
  const auto found = declarations().shared_bytes.lower_bound(address);
  if (found == declarations().shared_bytes.end()) return {address, 0};
  return {found->first, found->second};
}

}  // namespace parac::sim

using namespace parac::sim;

extern "C" {

void parac_sim_declare_kernel(const void* kernel, int64_t threads, int64_t cluster_blocks,
                              std::byte* shared_begin, std::byte* shared_end) {
  const std::scoped_lock lock(declarations().mutex);
  DeclaredKernel& declared = declarations().kernels[kernel];
  declared.most_threads = std::max<int64_t>(threads, 0);
  declared.most_cluster_blocks = std::max<int64_t>(cluster_blocks, 0);
  declared.shared_section = {shared_begin, shared_end};
}

void parac_sim_declare_shared(const void* variable, size_t bytes) {
  const std::scoped_lock lock(declarations().mutex);
  declarations().shared_bytes[reinterpret_cast<uintptr_t>(variable)] = bytes;
}

void parac_sim_declare_use(const void* kernel, const void* variable) {
  const std::scoped_lock lock(declarations().mutex);
  declarations().kernels[kernel].shared_variables.insert(reinterpret_cast<uintptr_t>(variable));
}
}
