#include "runtime/data/presumed.h"

#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>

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
    if (process_vm_writev(getpid(), probes.data(), count, &whole, 1, 0) !=
        static_cast<ssize_t>(count))
      return false;
  }
  return true;
}

// From the first byte that differs to the last, in offsets.
Bytes changed_part(const char* old, const char* now, size_t bytes) {
  constexpr size_t stride = 256;  // memcmp is the faster, but does not say where
  size_t begin = 0;
  size_t end = bytes;
  while (end - begin > stride && std::memcmp(old + begin, now + begin, stride) == 0)
    begin += stride;
  while (begin < end && old[begin] == now[begin]) ++begin;
  while (end - begin > stride && std::memcmp(old + end - stride, now + end - stride, stride) == 0)
    end -= stride;
  while (begin < end && old[end - 1] == now[end - 1]) --end;
  return {begin, end};
}

}  // namespace

bool can_be_read(const ByteSet& bytes) {
  return std::ranges::all_of(bytes, [](Bytes part) {
    return (first_poisoned == nullptr ||
            first_poisoned(pointer_to(part.lower()), length(part)) == nullptr) &&
           is_mapped(part);
  });
}

ByteSet Presumptions::unfit_for(uintptr_t origin, Bytes touched, Bytes presumed_written) const {
  ByteSet unfit;
  for (const Presumption& each : all_) {
    if (each.origin == origin && each.original != nullptr) continue;
    const Bytes used = each.origin == origin ? presumed_written : touched;
    if (intersects(each.bytes, used)) unfit += each.bytes & used;
  }
  return unfit;
}

ByteSet Presumptions::of_arrays_in(Bytes range) const {
  ByteSet bytes;
  for (const Presumption& each : all_) {
    if (contains(range, each.origin)) bytes += each.bytes;
  }
  return bytes;
}

const char* Presumptions::add(uintptr_t origin, Bytes bytes, bool is_written) {
  Presumption& added = all_.emplace_back(Presumption{origin, ByteSet(bytes), bytes.lower()});
  if (!is_written) return pointer_to(bytes.lower());
  added.original = std::make_unique_for_overwrite<char[]>(length(bytes));
  // The copy may itself lie in these bytes.
  std::memmove(added.original.get(), pointer_to(bytes.lower()), length(bytes));
  return added.original.get();
}

void Presumptions::remove(const ByteSet& bytes) {
  for (Presumption& each : all_) each.bytes -= bytes;
  all_.remove_if([](const Presumption& each) { return each.bytes.empty(); });
}

// Only one array's kernels write the bytes of a presumption, so all between two changes is its own.
void Presumptions::store(Bytes to, const char* values) {
  const auto value_of = [&](Bytes part) { return values + (part.lower() - to.lower()); };
  ByteSet proved(to);
  for (const Presumption& each : all_) {
    for (const Bytes part : each.bytes& to) {
      const auto changed =
          changed_part(&each.original[part.lower() - each.start], value_of(part), length(part));
      proved -= part;
      proved += Bytes(part.lower() + changed.lower(), part.lower() + changed.upper());
    }
  }
  for (const Bytes part : proved)
    std::memcpy(pointer_to(part.lower()), value_of(part), length(part));
  remove(proved);
}

}  // namespace parac
