// Stacks for device threads, and switching between them.
#pragma once

#include <algorithm>
// The plain switch, because a faulting thread is abandoned rather than unwound.
#include <boost/context/detail/fcontext.hpp>
#include <memory>
#include <vector>

#include "runtime/sim/mapping.h"
#include "runtime/sim/model.h"

namespace parac::sim {

using boost::context::detail::fcontext_t;
using boost::context::detail::jump_fcontext;
using boost::context::detail::make_fcontext;
using boost::context::detail::transfer_t;

// A guard page for each stack would exhaust the mappings that Linux allows a process, so stacks
// lie side by side, and the hook at the start of each basic block checks the depth.
class Stacks {
 public:
  // For the simulator's own calls and printf, below the deepest frame of device code.
  static constexpr size_t reserve = size_t{64} << 10;
  // The odd part keeps the tops of the stacks out of each other's cache sets.
  static constexpr size_t bytes = model::local_bytes + reserve + size_t{11} * 64;

  // The lowest address of a stack. The one given back last comes first, being still in the cache.
  std::byte* take() {
    if (unused_.empty()) grow();
    std::byte* stack = unused_.back();
    unused_.pop_back();
    return stack;
  }
  void give_back(std::byte* stack) { unused_.push_back(stack); }

  bool in_guard(uintptr_t address) const {
    return std::ranges::any_of(batches_, [&](const auto& mapping) {
      return address >= mapping->guarded_begin() && address < mapping->address();
    });
  }

  // Takes back every stack, whether or not its thread has finished.
  void reset() {
    batches_.clear();
    unused_.clear();
  }

 private:
  static constexpr size_t batch = 1024;
  static constexpr size_t guard = size_t{1} << 30;

  void grow() {
    const auto& mapping = batches_.emplace_back(std::make_unique<Mapping>(batch * bytes, guard));
    for (size_t i = 0; i < batch; ++i) unused_.push_back(mapping->data() + i * bytes);
  }

  std::vector<std::unique_ptr<Mapping>> batches_;
  std::vector<std::byte*> unused_;
};

}  // namespace parac::sim
