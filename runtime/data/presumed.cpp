#include "runtime/data/presumed.h"

#include <cstring>

#include "runtime/data/host_memory.h"

namespace parac {
namespace {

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

// Host code announces neither a change to what is no array, nor the first values of a local one.
ByteSet Presumptions::unfit_for(uintptr_t origin, Bytes touched, Bytes presumed_written) const {
  ByteSet unfit;
  for (const Presumption& each : all_) {
    if (each.original == nullptr) unfit += common(each.bytes, ByteSet(presumed_written));
    if (each.origin == origin || !may_be_local(origin)) continue;
    for (const Bytes part : common(each.bytes, ByteSet(touched))) {
      if (each.original == nullptr ||
          std::memcmp(each.original_of(part), pointer_to(part.lower()), length(part)) != 0)
        unfit += part;
    }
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

ByteSet Presumptions::with_originals() const {
  ByteSet bytes;
  for (const Presumption& each : all_) {
    if (each.original != nullptr) bytes += each.bytes;
  }
  return bytes;
}

void Presumptions::add_read(uintptr_t origin, const ByteSet& bytes) {
  if (!bytes.empty()) all_.push_back({origin, bytes});
}

char* Presumptions::add_with_original(uintptr_t origin, Bytes bytes) {
  auto original = std::make_unique_for_overwrite<char[]>(length(bytes));
  // The copy may itself lie in these bytes.
  std::memmove(original.get(), pointer_to(bytes.lower()), length(bytes));
  all_.push_back({origin, ByteSet(bytes), bytes.lower(), std::move(original)});
  return all_.back().original.get();
}

void Presumptions::note_write(uintptr_t origin, Bytes bytes) {
  for (Presumption& each : all_)
    each.has_one_writer &= each.origin == origin || !intersects(each.bytes, bytes);
}

// What is only read may be constant, so its original stays.
void Presumptions::confirm(Bytes read, Bytes written) {
  remove((ByteSet(read) - with_originals()) + written);
}

void Presumptions::remove(const ByteSet& bytes) {
  for (Presumption& each : all_) each.bytes -= bytes;
  all_.remove_if([](const Presumption& each) { return each.bytes.empty(); });
}

void Presumptions::store(Bytes to, const char* values) {
  const auto value_of = [&](Bytes part) { return values + (part.lower() - to.lower()); };
  ByteSet proved(to);
  for (const Presumption& each : all_) {
    if (each.original == nullptr) continue;
    for (const Bytes part : common(each.bytes, ByteSet(to))) {
      char* original = each.original_of(part);
      const Bytes changed = changed_part(original, value_of(part), length(part));
      proved -= part;
      // All between two bytes of one array is its own.
      if (each.has_one_writer) {
        proved += Bytes(part.lower() + changed.lower(), part.lower() + changed.upper());
        continue;
      }
      for (size_t offset = changed.lower(); offset < changed.upper(); ++offset) {
        const char value = value_of(part)[offset];
        if (value != original[offset])
          *pointer_to(part.lower() + offset) = original[offset] = value;
      }
    }
  }
  for (const Bytes part : proved)
    std::memcpy(pointer_to(part.lower()), value_of(part), length(part));
  remove(proved);
}

}  // namespace parac
