// Address space that costs memory only where it is touched.
#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <cstdint>
#include <new>

namespace parac::sim {

constexpr size_t round_up(size_t value, size_t unit) { return (value + unit - 1) / unit * unit; }

// Zeroed bytes between two guards, which no access survives.
class Mapping {
 public:
  explicit Mapping(size_t bytes, size_t guard = 0)
      : bytes_(round_up(bytes + 1, unit)), guard_(round_up(guard, unit)) {
    void* start = mmap(nullptr, bytes_ + 2 * guard_, PROT_NONE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (start == MAP_FAILED) throw std::bad_alloc();
    data_ = static_cast<std::byte*>(start) + guard_;
    if (!allow(true)) {
      munmap(start, bytes_ + 2 * guard_);
      throw std::bad_alloc();
    }
  }
  Mapping(const Mapping&) = delete;
  Mapping& operator=(const Mapping&) = delete;
  ~Mapping() { munmap(data_ - guard_, bytes_ + 2 * guard_); }

  std::byte* data() const { return data_; }
  uintptr_t address() const { return reinterpret_cast<uintptr_t>(data_); }
  uintptr_t guarded_begin() const { return address() - guard_; }
  uintptr_t guarded_end() const { return address() + bytes_ + guard_; }

  bool allow(bool access) {
    return mprotect(data_, bytes_, access ? PROT_READ | PROT_WRITE : PROT_NONE) == 0;
  }
  void prefer_huge_pages() { madvise(data_, bytes_, MADV_HUGEPAGE); }
  // Gives the memory back, and keeps the addresses.
  void discard() { madvise(data_, bytes_, MADV_DONTNEED); }

 private:
  static constexpr size_t unit = size_t{64} << 10;  // A multiple of every page size in use.

  std::byte* data_;
  size_t bytes_;
  size_t guard_;
};

}  // namespace parac::sim
