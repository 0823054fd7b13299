// Copies from global to shared memory that a thread starts, and waits for later.
//
// The bytes move at once. But on a GPU they may move at any time until the wait, so until then the
// destination is fenced off, and at the wait both ends count as accessed again.
#include <device_functions.h>

#include <array>
#include <cstring>

#include "runtime/sim/access.h"
#include "runtime/sim/device.h"
#include "runtime/sim/ordering.h"

namespace parac::sim {
namespace {

uintptr_t address_of(const void* pointer) { return reinterpret_cast<uintptr_t>(pointer); }

std::vector<StartedCopy>& copies_of(Thread& thread) {
  Block& block = *thread.block;
  block.copies.resize(block.threads.size());
  return block.copies[&thread - block.threads.data()];
}

void start(Thread& thread, const Frame* frame, void* to, const void* from, size_t bytes) {
  if (bytes != 4 && bytes != 8 && bytes != model::widest_access) {
    throw Fault{FaultKind::Assertion, "an asynchronous copy has 4, 8 or 16 bytes"};
  }
  const unsigned shift = __builtin_ctzl(bytes);
  std::array<std::byte, model::widest_access> values{};
  check_access(thread, frame, address_of(from), shift, Use::Read);
  memcpy(values.data(), from, bytes);
  check_access(thread, frame, address_of(to), shift, Use::Write);
  memcpy(to, values.data(), bytes);

  Memory& memory = thread.launch->device.memory;
  const Allocation* source = memory.find(address_of(from));
  const Allocation* destination = memory.find(address_of(to));
  if (source == nullptr || source->space != Space::Global ||
      (destination != nullptr && destination != thread.block->shared)) {
    throw Fault{FaultKind::Assertion,
                "an asynchronous copy goes from global memory to the block's own shared memory"};
  }
  const ShadowPlace place = shadow_of(thread, address_of(to));
  place.shadow.bits(place.offset).fenced |= Shadow::mask(place.offset, bytes);
  copies_of(thread).push_back({to, from, shift});
}

void finish(Thread& thread, const StartedCopy& copy, Stamp stamp) {
  const size_t bytes = size_t{1} << copy.shift;
  const ShadowPlace to = shadow_of(thread, address_of(copy.to));
  to.shadow.bits(to.offset).fenced &= ~Shadow::mask(to.offset, bytes);
  record_access(thread, to.shadow.page(to.offset), to.offset, copy.shift, Use::Write, stamp);

  const ShadowPlace from = shadow_of(thread, address_of(copy.from));
  record_access(thread, from.shadow.page(from.offset), from.offset, copy.shift, Use::Read, stamp);
  if (memcmp(copy.to, copy.from, bytes) == 0) return;
  const Allocation& source = *thread.launch->device.memory.find(address_of(copy.from));
  throw Fault{FaultKind::UnfinishedCopy,
              source.describe(address_of(copy.from)) + " changed while a copy was reading it"};
}

}  // namespace
}  // namespace parac::sim

using namespace parac::sim;

void __pipeline_memcpy_async(void* to, const void* from, size_t bytes) {
  const Frame* frame = this_frame();
  on_device(frame, [&](Thread& thread) { start(thread, frame, to, from, bytes); });
}

void __pipeline_commit() {
  on_device(this_frame(), [](Thread& thread) {
    for (StartedCopy& copy : copies_of(thread)) ++copy.commits;
  });
}

void __pipeline_wait_prior(size_t newest_groups) {
  const Frame* frame = this_frame();
  on_device(frame, [&](Thread& thread) {
    const Stamp stamp = make_stamp(thread, thread.launch->device.sites.number(frame, thread.root));
    std::vector<StartedCopy>& copies = copies_of(thread);
    auto copy = copies.begin();
    for (; copy != copies.end() && copy->commits > newest_groups; ++copy)
      finish(thread, *copy, stamp);
    copies.erase(copies.begin(), copy);
  });
}
