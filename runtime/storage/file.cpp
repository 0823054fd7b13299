#include "runtime/storage/file.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cinttypes>
#include <system_error>

#include "parac/device.h"

namespace parac::storage {
namespace {

const char* verb_of(Access access) { return access == Access::Read ? "read" : "write"; }

}  // namespace

void fail_on_file(const char* verb, const std::string& name, int error) {
  fail(error == ENOENT ? PARAC_NO_FILE : PARAC_FILE_ERROR, "cannot %s %s: %s", verb, name.c_str(),
       std::generic_category().message(error).c_str());
}

Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

bool Descriptor::is_same_file(const struct stat& other) const {
  struct stat own = {};
  return fstat(number_, &own) == 0 && own.st_dev == other.st_dev && own.st_ino == other.st_ino;
}

File::File(const std::string& path, Access access, bool wants_direct, const std::string& name)
    : name_(name.empty() ? path : name), access_(access) {
  // To open a pipe would otherwise wait for its other end.
  const int flags = (access == Access::Read ? O_RDONLY : O_WRONLY) | O_CLOEXEC;
  plain_ = Descriptor(
      open(path.c_str(), flags | O_NONBLOCK | (access == Access::Write ? O_CREAT : 0), 0666));
  struct stat facts = {};
  if (!plain_ || fstat(plain_.number(), &facts) != 0) fail_on_file(verb_of(access), name_, errno);
  if (!S_ISREG(facts.st_mode))
    fail(PARAC_FILE_ERROR, "cannot %s %s: it is no regular file", verb_of(access), name_.c_str());
  disk_ = facts.st_dev;
  if (wants_direct) direct_ = Descriptor(open(path.c_str(), flags | O_DIRECT));
  // A save may have replaced the file in between.
  is_direct_ = direct_ && direct_.is_same_file(facts);
}

uint64_t File::size() const {
  struct stat facts = {};
  if (fstat(plain_.number(), &facts) != 0) fail_on_file(verb_of(access_), name_, errno);
  return facts.st_size;
}

void File::require(uint64_t end) const {
  if (const uint64_t present = size(); present < end) {
    fail(PARAC_BAD_FILE, "%s has %" PRIu64 " bytes, but the range ends at %" PRIu64, name_.c_str(),
         present, end);
  }
}

void File::reserve(uint64_t begin, uint64_t end) {
  if (end <= size()) return;
  if (fallocate(plain_.number(), 0, begin, end - begin) == 0) return;
  if (errno == ENOSPC || errno == EDQUOT || errno == EFBIG) fail_on_file("write", name_, errno);
}

void File::move(char* memory, uint64_t offset, size_t least, size_t most, bool is_aligned) {
  for (size_t done = 0; done < least;) {
    // What a short transfer leaves may no longer be aligned.
    const bool directly = is_aligned && is_direct_ && done % page_bytes == 0;
    const int descriptor = (directly ? direct_ : plain_).number();
    const size_t wanted = (directly ? most : least) - done;
    const ssize_t moved = access_ == Access::Read
                              ? pread(descriptor, memory + done, wanted, offset + done)
                              : pwrite(descriptor, memory + done, wanted, offset + done);
    if (moved > 0) {
      done += moved;
    } else if (moved == 0 && access_ == Access::Read) {
      fail(PARAC_BAD_FILE, "%s was cut short while it was read, before byte %" PRIu64,
           name_.c_str(), offset + least);
    } else if (moved < 0 && directly && (errno == EINVAL || errno == EFAULT)) {
      is_direct_ = false;
    } else if (moved == 0 || errno != EINTR) {
      fail_on_file(verb_of(access_), name_, moved == 0 ? ENOSPC : errno);
    }
  }
}

void File::read(char* pages, uint64_t begin, uint64_t end) {
  const uint64_t first = page_below(begin);
  move(pages, first, end - first, page_above(end) - first, true);
}

// Parts of pages go through the page cache, which keeps the bytes beside them.
void File::write(const char* pages, uint64_t begin, uint64_t end) {
  const auto part = [&](uint64_t from, uint64_t to, bool is_aligned) {
    move(const_cast<char*>(pages) + (from - page_below(begin)), from, to - from, to - from,
         is_aligned);
  };
  const uint64_t whole_begin = std::min(page_above(begin), end);
  const uint64_t whole_end = std::max(page_below(end), whole_begin);
  part(begin, whole_begin, false);
  part(whole_begin, whole_end, true);
  part(whole_end, end, false);
}

std::string File::read_text(uint64_t begin, size_t bytes) {
  std::string text(bytes, '\0');
  move(text.data(), begin, bytes, bytes, false);
  return text;
}

void File::write_text(uint64_t begin, std::string text) {
  move(text.data(), begin, text.size(), text.size(), false);
}

}  // namespace parac::storage
