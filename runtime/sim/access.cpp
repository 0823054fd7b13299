#include "runtime/sim/access.h"

#include <device_functions.h>

#include <algorithm>
#include <string_view>
#include <utility>

#include "runtime/sim/device.h"
#include "runtime/sim/ordering.h"

namespace parac::sim {

namespace {

// An access under examination.
struct Attempt {
  Thread& thread;
  const Frame* frame;
  uintptr_t address;
  unsigned shift;
  Use use;
  const Allocation* allocation = nullptr;  // Null for a `__shared__` variable.

  size_t size() const { return size_t{1} << shift; }

  std::string name() const { return std::to_string(size()) + "-byte " + name_of(use); }

  std::string where() const {
    if (allocation != nullptr) return allocation->describe(address);
    const size_t offset = thread.launch->offset_in_statics(address);
    return "byte " + std::to_string(offset) + " of static shared memory";
  }

  [[noreturn, gnu::cold]] void fail(FaultKind kind, const char* remark = "") const {
    throw Fault{kind, name() + " at " + where() + remark};
  }

  [[noreturn, gnu::cold]] void fail(Conflict conflict) const {
    throw Fault{.kind = FaultKind::Race,
                .text = name() + " at " + where(),
                .notes = {describe(*thread.launch, conflict)}};
  }
};

// The checks that global and shared memory have in common. Returns the access's stamp.
[[gnu::always_inline]] inline Stamp check_bytes(const Attempt& attempt, const Shadow& shadow,
                                                size_t offset, Space space) {
  Thread& thread = attempt.thread;
  if ((attempt.address & (attempt.size() - 1)) != 0) attempt.fail(FaultKind::Misaligned);
  const unsigned site = thread.launch->device.sites.number(attempt.frame, thread.root);
  // How often a wait polls depends on timing, so it counts once.
  const uintptr_t polled = attempt.use == Use::VolatileRead ? attempt.address : 0;
  const bool still_waits = std::exchange(thread.polled, polled) == attempt.address;
  if (!still_waits || polled == 0) {
    trace(thread, attempt.frame, Access(attempt.address, attempt.shift, attempt.use, space), site);
    ++thread.accesses;
  }

  ShadowPage::Bits& bits = shadow.bits(offset);
  const uint16_t mask = Shadow::mask(offset, attempt.size());
  if ((bits.fenced & mask) != 0) {
    if (space == Space::Global) attempt.fail(FaultKind::OutOfBounds, ", between two buffers");
    attempt.fail(FaultKind::UnfinishedCopy, ", before the thread that copies there has waited");
  }

  const Stamp stamp = make_stamp(thread, site);
  const Conflict conflict =
      record_access(thread, shadow.page(offset), offset, attempt.shift, attempt.use, stamp);
  if (conflict.stamp != 0) attempt.fail(conflict);

  if (!reads(attempt.use)) {
    bits.written |= mask;
  } else if ((bits.written & mask) != mask) {
    attempt.fail(FaultKind::Uninitialised);
  }
  if (is_atomic(attempt.use) && reads(attempt.use)) {
    thread.used_atomic = true;
  } else {
    note_progress(thread);
  }
  return stamp;
}

void check_allocation(const Attempt& attempt, const Allocation& allocation) {
  if (allocation.freed) attempt.fail(FaultKind::UseAfterFree);
  Block* owner = allocation.owner;
  const Block* visitor = attempt.thread.block;
  const bool remote = owner != nullptr && owner != visitor;
  if (remote && owner->cluster != visitor->cluster) {
    attempt.fail(FaultKind::OutOfBounds, ", which belongs to a block outside the cluster");
  }
  if (remote && owner->cluster->synced == 0)
    attempt.fail(FaultKind::Race,
                 " in another block, which may not have started: no cluster barrier has passed");
  if (!allocation.holds(attempt.address, attempt.size())) attempt.fail(FaultKind::OutOfBounds);

  const size_t offset = attempt.address - allocation.memory.address();
  const Stamp stamp = check_bytes(attempt, allocation.shadow, offset, allocation.space);
  if (!remote) return;
  owner->visitor = stamp;
  if (owner->state == State::Exited) check_visitors_have_left(*attempt.thread.launch, *owner);
}

void check_static_shared(const Attempt& attempt, size_t offset, size_t bytes) {
  Launch& launch = *attempt.thread.launch;
  Block& block = *attempt.thread.block;
  if (attempt.size() > bytes - offset) attempt.fail(FaultKind::OutOfBounds);
  KernelAttributes& kernel = launch.device.attributes_of(launch.plan.kernel);
  if (kernel.statics.add(attempt.address)) {
    const std::string problem = shared_size_problem(kernel, launch.plan.shared_bytes);
    if (!problem.empty()) throw Fault{FaultKind::TooMuchShared, problem};
  }
  // Blocks are reused, and the last kernel may have been another library's.
  if (block.statics == nullptr || block.statics->saved.size() != bytes)
    block.statics = std::make_unique<StaticShared>(bytes);
  if (!block.uses_statics) {
    block.statics->shadow.reset(bytes, launch.device.stamps);
    swap_in_statics(launch, block);
    block.uses_statics = true;
  }
  check_bytes(attempt, block.statics->shadow, offset, Space::Shared);
}

}  // namespace

ShadowPlace shadow_of(Thread& thread, uintptr_t address) {
  if (const Allocation* allocation = thread.launch->device.memory.find(address))
    return {allocation->shadow, address - allocation->memory.address()};
  return {thread.block->statics->shadow, thread.launch->offset_in_statics(address)};
}

void require_global(const void* address) {
  on_device(this_frame(), [&](Thread& thread) {
    const auto number = reinterpret_cast<uintptr_t>(address);
    const Launch& launch = *thread.launch;
    const Allocation* allocation = launch.device.memory.find(number);
    const bool is_shared = allocation != nullptr
                               ? allocation->space == Space::Shared
                               : launch.offset_in_statics(number) < launch.statics.size();
    if (!is_shared && !thread.owns(number)) return;
    throw Fault{FaultKind::WrongSpace, std::string("an access with a cache hint is to ") +
                                           (is_shared ? "shared" : "local") + " memory"};
  });
}

void swap_in_statics(Launch& launch, Block& block) {
  Block* owner = std::exchange(launch.statics_owner, &block);
  if (owner == &block) return;
  if (owner != nullptr) std::ranges::copy(launch.statics, owner->statics->saved.data());
  if (block.uses_statics) std::ranges::copy(block.statics->saved, launch.statics.data());
}

// Device code keeps all its variables on the stack. If that is as it was a turn ago, the thread is
// going round in circles.
void note_idle_poll(Thread& thread, const Frame* frame) {
  constexpr unsigned polls_in_a_turn = 60;  // Whole rounds of any loop with up to six atomics.
  if (++thread.idle_polls % polls_in_a_turn != 0) return;
  const size_t state = std::hash<std::string_view>()(
      {reinterpret_cast<const char*>(frame), reinterpret_cast<const char*>(thread.root)});
  if (std::exchange(thread.polling_state, state) != state) thread.launch->progressed = true;
  thread.waiting_frame = frame;
  suspend(thread, State::Polling);
}

void check_access(Thread& thread, const Frame* frame, uintptr_t address, unsigned shift, Use use) {
  Launch& launch = *thread.launch;
  Attempt attempt{thread, frame, address, shift, use};

  if (const size_t offset = launch.offset_in_statics(address); offset < launch.statics.size())
    return check_static_shared(attempt, offset, launch.statics.size());

  attempt.allocation = launch.device.memory.find(address);
  if (attempt.allocation != nullptr) return check_allocation(attempt, *attempt.allocation);

  if (use == Use::Read && launch.read_only.holds(address, attempt.size())) return;
  throw Fault{FaultKind::HostMemory, attempt.name() + " at address " + hex(address)};
}

}  // namespace parac::sim
