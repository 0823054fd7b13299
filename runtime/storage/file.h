// A regular file that is read and written past the page cache, where its file system allows that.
#pragma once

#include <sys/stat.h>

#include <atomic>
#include <cstdint>
#include <string>
#include <utility>

namespace parac::storage {

// Direct transfers need offsets, sizes and addresses that are multiples of this.
constexpr size_t page_bytes = 4096;
constexpr uint64_t page_below(uint64_t offset) { return offset / page_bytes * page_bytes; }
constexpr uint64_t page_above(uint64_t offset) { return page_below(offset + page_bytes - 1); }

// "cannot VERB NAME: CAUSE"
[[noreturn]] void fail_on_file(const char* verb, const std::string& name, int error);

class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  int number() const { return number_; }
  explicit operator bool() const { return number_ >= 0; }
  bool is_same_file(const struct stat& other) const;

 private:
  int number_;
};

enum class Access : uint8_t { Read, Write };

class File {
 public:
  // Messages call it `name`, or else by its path.
  File(const std::string& path, Access access, bool wants_direct, const std::string& name = {});

  const std::string& name() const { return name_; }
  Access access() const { return access_; }
  dev_t disk() const { return disk_; }
  uint64_t size() const;
  // Whether it is so still: some file systems refuse only the first transfer.
  bool is_direct() const { return is_direct_; }
  int direct_descriptor() const { return direct_.number(); }

  // In both, `pages` is aligned, and stands for the whole pages that the range touches.
  void read(char* pages, uint64_t begin, uint64_t end);
  void write(const char* pages, uint64_t begin, uint64_t end);
  // These two go through the page cache.
  std::string read_text(uint64_t begin, size_t bytes);
  void write_text(uint64_t begin, std::string text);

  // Fails unless the file reaches that far.
  void require(uint64_t end) const;
  // Finds a full disk early, and lets direct writes run side by side.
  void reserve(uint64_t begin, uint64_t end);

 private:
  // Moves at least `least` bytes and at most `most`.
  void move(char* memory, uint64_t offset, size_t least, size_t most, bool is_aligned);

  std::string name_;
  Access access_;
  Descriptor plain_;
  Descriptor direct_;
  std::atomic<bool> is_direct_ = false;
  dev_t disk_ = 0;
};

}  // namespace parac::storage
