#include "runtime/sim/static_shared.h"

#include "runtime/sim/declarations.h"
#include "runtime/sim/mapping.h"
#include "runtime/sim/model.h"

namespace parac::sim {

StaticUse::StaticUse(const std::set<uintptr_t>& variables) {
  for (const uintptr_t address : variables) add(address);
}

bool StaticUse::add(uintptr_t address) {
  const auto counted = ends_.lower_bound(address);
  if (counted != ends_.end() && address < counted->second) return false;
  const SharedVariable variable = shared_variable_at(address);
  if (!ends_.emplace(variable.address, variable.address + variable.bytes).second) return false;
  bytes_ += variable.bytes;
  return true;
}

// Dynamic shared memory follows them, aligned for any access.
size_t StaticUse::bytes() const { return round_up(bytes_, model::widest_access); }

}  // namespace parac::sim
