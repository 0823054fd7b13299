// The functions that Clang's instrumentation calls. In host code they do nothing.
#include <cuda_runtime.h>
#include <dlfcn.h>

#include <algorithm>
#include <cstring>

#include "runtime/sim/access.h"
#include "runtime/sim/device.h"

namespace parac::sim {
namespace {

// The thread's own variables and its built-in indices are neither checked nor counted.
bool needs_check(const void* pointer) {
  const auto address = reinterpret_cast<uintptr_t>(pointer);
  const Thread* thread = Current::thread();
  return thread != nullptr && !thread->owns(address) &&
         address - reinterpret_cast<uintptr_t>(&indices) >= sizeof indices;
}

[[gnu::noinline]] void access(const Frame* frame, const void* address, unsigned shift, Use use) {
  on_device(frame, [&](Thread& thread) {
    check_access(thread, frame, reinterpret_cast<uintptr_t>(address), shift, use);
  });
}

// In global memory a volatile access is a relaxed atomic. In shared memory it is held to the
// rules for plain ones, since there it is mostly the mark of a missing __syncwarp.
[[gnu::noinline]] void volatile_access(const Frame* frame, const void* pointer, unsigned shift,
                                       Use use) {
  on_device(frame, [&](Thread& thread) {
    const auto address = reinterpret_cast<uintptr_t>(pointer);
    const Allocation* allocation = thread.launch->device.memory.find(address);
    if (use == Use::Read) note_idle_poll(thread, frame);
    if (allocation != nullptr && allocation->space == Space::Global) {
      use = use == Use::Read ? Use::VolatileRead : Use::VolatileWrite;
    }
    check_access(thread, frame, address, shift, use);
  });
}

// A copy of up to 16 bytes whose size is a power of two is one access, and must be aligned as
// one. Any other is split into the widest pieces that its size and address allow.
[[gnu::noinline]] void access_range(const Frame* frame, const void* pointer, size_t bytes,
                                    Use use) {
  on_device(frame, [&](Thread& thread) {
    const auto address = reinterpret_cast<uintptr_t>(pointer);
    const bool single = bytes <= model::widest_access && (bytes & (bytes - 1)) == 0;
    const unsigned shift = __builtin_ctzl(bytes | model::widest_access | (single ? 0 : address));
    for (size_t done = 0; done < bytes; done += size_t{1} << shift) {
      check_access(thread, frame, address + done, shift, use);
    }
  });
}

[[gnu::noinline]] void trace_when_full(const Frame* frame) {
  on_device(frame, [&](Thread& thread) { trace(thread, frame, Access()); });
}

[[gnu::noinline]] void fail(const Frame* frame, FaultKind kind, const char* text) {
  on_device(frame, [&](Thread&) { throw Fault{kind, text}; });
}

// How Clang describes an array to its bounds check.
struct CheckedType {
  uint16_t kind;
  uint16_t info;  // For an integer, log2 of its bits and then whether it is signed.
  char name[1];
};

struct CheckedArray {
  const char* file;
  uint32_t line;
  uint32_t column;
  const CheckedType* array;
  const CheckedType* index;
};

// Calls the next function of that name, if this is host code and there is one.
template <typename... Arguments>
bool hand_on(const char* name, Arguments... arguments) {
  void* next = Current::thread() == nullptr ? dlsym(RTLD_NEXT, name) : nullptr;
  if (next != nullptr) reinterpret_cast<void (*)(Arguments...)>(next)(arguments...);
  return next != nullptr;
}

}  // namespace

void fail_assertion(const char* message) {
  if (Current::thread() == nullptr) record(Fault{FaultKind::Assertion, message});
  fail(this_frame(), FaultKind::Assertion, message);
}

}  // namespace parac::sim

using namespace parac::sim;

void __trap() { fail(this_frame(), FaultKind::Trap, "the kernel called __trap()"); }

extern "C" {

#define DEFINE_HOOK(name, handler, shift, use)                                 \
  void name(void* address) {                                                   \
    if (needs_check(address)) handler(this_frame(), address, shift, Use::use); \
  }
#define DEFINE_HOOKS(prefix, bytes, shift)                                \
  DEFINE_HOOK(prefix##read##bytes, access, shift, Read)                   \
  DEFINE_HOOK(prefix##write##bytes, access, shift, Write)                 \
  DEFINE_HOOK(prefix##volatile_read##bytes, volatile_access, shift, Read) \
  DEFINE_HOOK(prefix##volatile_write##bytes, volatile_access, shift, Write)
DEFINE_HOOKS(__tsan_, 1, 0)
DEFINE_HOOKS(__tsan_, 2, 1)
DEFINE_HOOKS(__tsan_, 4, 2)
DEFINE_HOOKS(__tsan_, 8, 3)
DEFINE_HOOKS(__tsan_, 16, 4)
DEFINE_HOOKS(__tsan_unaligned_, 2, 1)
DEFINE_HOOKS(__tsan_unaligned_, 4, 2)
DEFINE_HOOKS(__tsan_unaligned_, 8, 3)
DEFINE_HOOKS(__tsan_unaligned_, 16, 4)

void __tsan_init() {}
void __tsan_vptr_read(void** /*address*/) {}
void __tsan_vptr_update(void** /*address*/, void* /*value*/) {}

void* __tsan_memmove(void* to, const void* from, size_t bytes) {
  if (needs_check(from)) access_range(this_frame(), from, bytes, Use::Read);
  if (needs_check(to)) access_range(this_frame(), to, bytes, Use::Write);
  return memmove(to, from, bytes);
}
[[gnu::alias("__tsan_memmove")]] void* __tsan_memcpy(void* to, const void* from, size_t bytes);

void* __tsan_memset(void* to, int value, size_t bytes) {
  if (needs_check(to)) access_range(this_frame(), to, bytes, Use::Write);
  return memset(to, value, bytes);
}

// Called at the start of each basic block.
void __sanitizer_cov_trace_pc() {
  Thread* thread = Current::thread();
  if (thread == nullptr) return;
  const Frame* frame = this_frame();
  thread->last_block = frame->return_address;
  if (reinterpret_cast<const std::byte*>(frame) < thread->stack_floor) {
    return suspend(*thread, State::Overflowed);  // There may be no room here to build a fault.
  }
  if (*thread->trace_end == thread->trace_limit) return trace_when_full(frame);
  trace(*thread, frame, Access());
}

// The program's host code may have the real sanitizer, in a shared library or in an archive.
__attribute__((weak)) void __ubsan_handle_divrem_overflow(void* place, uintptr_t dividend,
                                                          uintptr_t divisor) {
  if (hand_on(__func__, place, dividend, divisor)) return;
  fail(this_frame(), FaultKind::DivisionByZero, "the divisor is an integer 0");
}

__attribute__((weak)) void __ubsan_handle_out_of_bounds(const CheckedArray* checked,
                                                        uintptr_t index) {
  if (hand_on(__func__, checked, index)) return;
  on_device(this_frame(), [&](Thread&) {
    const unsigned unused_bits = 64 - (1U << (checked->index->info >> 1));
    const bool is_signed = (checked->index->info & 1) != 0;
    const std::string value =
        is_signed ? std::to_string(static_cast<int64_t>(index << unused_bits) >> unused_bits)
                  : std::to_string(index);
    throw Fault{FaultKind::OutOfBounds,
                "index " + value + " of an array of type " + &checked->array->name[0]};
  });
}

}  // extern "C"
