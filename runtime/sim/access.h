// Checks and records one access by a device thread.
#pragma once

#include "runtime/sim/grid.h"
#include "runtime/sim/warp.h"

namespace parac::sim {

// Adds an event, at the call that made the frame, to the thread's trace.
inline void trace(Thread& thread, const Frame* frame, Access access, unsigned site = 0) {
  if (*thread.trace_end == thread.trace_limit) suspend(thread, State::TraceFull);
  const uint64_t height =
      (reinterpret_cast<const std::byte*>(frame) - thread.stack) / sizeof(Frame);
  const auto code = reinterpret_cast<uintptr_t>(frame->return_address);
  *(*thread.trace_end)++ = {(height << 32 | static_cast<uint32_t>(code)) << Sites::bits | site,
                            access};
}

// Throws if the access of 2^shift bytes is at fault. It is about to happen: other threads may run
// during this call, but none between its return and the access.
void check_access(Thread& thread, const Frame* frame, uintptr_t address, unsigned shift, Use use);

struct ShadowPlace {
  const Shadow& shadow;
  size_t offset;
};

// Of an address in global or shared memory, to which the thread has made a checked access.
ShadowPlace shadow_of(Thread& thread, uintptr_t address);

inline void note_progress(Thread& thread) {
  thread.idle_polls = 0;
  thread.launch->progressed = true;
}

// Notes an atomic that changes nothing. After many in a row, other threads get their turn.
void note_idle_poll(Thread& thread, const Frame* frame);

// Replaces `*address` with `update(*address)`, and returns the old value.
template <class T, class Update>
T atomic(const Frame* frame, T* address, Update update) {
  T old{};
  on_device(frame, [&](Thread& thread) {
    check_access(thread, frame, reinterpret_cast<uintptr_t>(address), __builtin_ctz(sizeof(T)),
                 Use::Atomic);
    old = *address;
    const T value = update(old);
    *address = value;
    if (bits_of(old) != bits_of(value)) {
      note_progress(thread);
    } else {
      note_idle_poll(thread, frame);
    }
  });
  return old;
}

}  // namespace parac::sim
