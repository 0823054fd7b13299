#include "runtime/sim/memory.h"

#include <link.h>

#include <algorithm>

#include "runtime/sim/card.h"
#include "runtime/sim/fault.h"

namespace parac::sim {
namespace {

constexpr size_t smallest_guard = size_t{16} << 20;
constexpr size_t freed_allocations_kept = 256;
constexpr size_t huge_page = size_t{2} << 20;

}  // namespace

Allocation::Allocation(Space space, size_t capacity)
    : memory(capacity, std::max(capacity, smallest_guard)),
      shadow(capacity),
      space(space),
      size(capacity) {}

std::string Allocation::describe(uintptr_t address) const {
  const std::string name = space == Space::Global ? "global allocation " + std::to_string(number)
                                                  : "dynamic shared memory";
  return "byte " + std::to_string(static_cast<int64_t>(address - memory.address())) + " of " +
         name + " (" + std::to_string(size) + " bytes)";
}

void Allocation::check_range(uintptr_t address, size_t bytes, const std::string& access) const {
  if (!freed && holds(address, bytes)) return;
  throw Fault{freed ? FaultKind::UseAfterFree : FaultKind::OutOfBounds,
              access + " at " + describe(address)};
}

Allocation& Memory::add(Space space, size_t capacity) {
  auto allocation = std::make_unique<Allocation>(space, capacity);
  const uintptr_t end = allocation->memory.guarded_end();
  return *(by_end_[end] = std::move(allocation));
}

Allocation& Memory::allocate_global(size_t bytes) {
  if (bytes > card().global_bytes - bytes_in_use_) {
    throw Fault{FaultKind::OutOfMemory, "cannot allocate " + std::to_string(bytes) + " bytes"};
  }
  Allocation& allocation = add(Space::Global, bytes);
  if (bytes >= huge_page) allocation.memory.prefer_huge_pages();
  allocation.number = ++allocations_;
  bytes_in_use_ += bytes;
  open_.push_back(&allocation);
  return allocation;
}

Allocation& Memory::allocate_shared() { return add(Space::Shared, model::largest_shared_bytes); }

void Memory::free(Allocation& allocation) {
  allocation.freed = true;
  allocation.memory.discard();
  allocation.shadow.discard();
  bytes_in_use_ -= allocation.size;
  freed_.push_back(&allocation);
  if (freed_.size() > freed_allocations_kept) {
    close_all();
    by_end_.erase(freed_.front()->memory.guarded_end());
    freed_.pop_front();
  }
}

Allocation* Memory::find_slowly(uintptr_t address, Recent& recent) {
  const auto next = by_end_.upper_bound(address);
  if (next == by_end_.end()) return nullptr;
  Allocation& allocation = *next->second;
  const uintptr_t begin = allocation.memory.guarded_begin();
  if (address < begin) return nullptr;
  if (!allocation.open) {
    if (!allocation.memory.allow(true)) throw std::bad_alloc();
    allocation.open = true;
    open_.push_back(&allocation);
  }
  recent = {begin, next->first - begin, &allocation};
  return &allocation;
}

void Memory::close_all() {
  for (Allocation* allocation : open_) allocation->open = !allocation->memory.allow(false);
  open_.clear();
  recent_ = {};
}

void ReadOnlyData::scan() {
  dl_iterate_phdr(
      [](dl_phdr_info* module, size_t /*size*/, void* ranges) {
        for (int i = 0; i < module->dlpi_phnum; ++i) {
          const auto& segment = module->dlpi_phdr[i];
          const bool constant = segment.p_type == PT_LOAD && (segment.p_flags & PF_W) == 0;
          if (!constant && segment.p_type != PT_GNU_RELRO) continue;
          const uintptr_t begin = module->dlpi_addr + segment.p_vaddr;
          static_cast<std::vector<Range>*>(ranges)->push_back({begin, begin + segment.p_memsz});
        }
        return 0;
      },
      &ranges_);
}

bool ReadOnlyData::holds(uintptr_t address, size_t bytes) {
  const auto covers = [&](const Range& range) {
    return address >= range.begin && address < range.end && bytes <= range.end - address;
  };
  if (covers(recent_)) return true;
  if (ranges_.empty()) scan();
  const auto range = std::ranges::find_if(ranges_, covers);
  if (range == ranges_.end()) return false;
  recent_ = *range;
  return true;
}

}  // namespace parac::sim
