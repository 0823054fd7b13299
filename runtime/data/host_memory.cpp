#include "runtime/data/host_memory.h"

#include <pthread.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>

#include "runtime/core/failure.h"

// Null unless the program has the sanitizer.
[[gnu::weak]] void* first_poisoned(void* begin, size_t bytes) __asm__("__asan_region_is_poisoned");

namespace parac {
namespace {

// The system reads a byte of each page on our behalf, and fails where we would crash.
bool is_mapped(Bytes bytes) {
  const auto page = static_cast<uintptr_t>(sysconf(_SC_PAGESIZE));
  std::array<iovec, 256> probes;
  std::array<char, probes.size()> sink;
  for (uintptr_t next = bytes.lower(); next < bytes.upper();) {
    size_t count = 0;
    for (; count < probes.size() && next < bytes.upper(); next += page - (next % page))
      probes.at(count++) = {pointer_to(next), 1};
    const iovec whole{sink.data(), count};
    const ssize_t done = process_vm_writev(getpid(), probes.data(), count, &whole, 1, 0);
    if (done < 0 && errno != EFAULT)
      fail(PARAC_NO_DEVICE, "cannot probe an array: process_vm_writev: %s", std::strerror(errno));
    if (done != static_cast<ssize_t>(count)) return false;
  }
  return true;
}

Bytes own_stack() {
  pthread_attr_t attributes;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0) return {};
  void* first = nullptr;
  size_t bytes = 0;
  pthread_attr_getstack(&attributes, &first, &bytes);
  pthread_attr_destroy(&attributes);
  return bytes_at(first, bytes);
}

}  // namespace

bool can_be_read(const ByteSet& bytes) {
  return std::ranges::all_of(bytes, [](Bytes part) {
    return (first_poisoned == nullptr ||
            first_poisoned(pointer_to(part.lower()), length(part)) == nullptr) &&
           is_mapped(part);
  });
}

// A coroutine has its stack elsewhere, and the sanitizer its locals.
bool may_be_local(uintptr_t address) {
  thread_local const Bytes stack = own_stack();
  const auto frame = reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
  return contains(stack, address) || !contains(stack, frame) || first_poisoned != nullptr;
}

}  // namespace parac
