// Which `__shared__` variables count against a kernel's shared memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <set>

namespace parac::sim {

class StaticUse {
 public:
  explicit StaticUse(const std::set<uintptr_t>& variables);

  // Those of a function in another file show only when they are touched.
  // Says whether the variable at this address is new.
  bool add(uintptr_t address);
  size_t bytes() const;

 private:
  std::map<uintptr_t, uintptr_t, std::greater<>> ends_;  // Of each variable, by its address.
  size_t bytes_ = 0;
};

}  // namespace parac::sim
