// Device copies of host memory, and which side has the current value of each byte.
#pragma once

#include <list>
#include <vector>

#include "runtime/data/bytes.h"
#include "runtime/data/link.h"
#include "runtime/data/presumed.h"

namespace parac {

class Copies {
 public:
  // Makes `span` one piece of device memory. A kernel may also read the rest of `room`, though it
  // uses nothing of it. False if that would move memory whose address is lent.
  bool reserve(Link& link, Bytes span, Bytes room, bool is_blank = false);
  // Of a host address in the room of a span that is reserved.
  char* address_of(Bytes span, uintptr_t host);
  // The valid bytes of a range, cut so that each stretch is one piece of device memory.
  std::vector<Bytes> stretches_in(Bytes range) const;
  // From now on, work that we cannot see may use and change the copy.
  char* lend(uintptr_t host);

  void upload(const ByteSet& bytes);
  // From elsewhere than their own addresses. They must be in one reserved span.
  void upload(Bytes bytes, const char* values);
  // Puts in `values` those of them that the device may have changed, and leaves the host's alone.
  void peek(Bytes bytes, char* values);
  // Those of them that the device may have changed.
  void download(const ByteSet& bytes);
  // Counts them as valid without a copy.
  void assume(const ByteSet& bytes) { valid_ += bytes; }
  // Follows the launches of a kernel.
  void note_use(Bytes span, Bytes written);
  // Frees the memory that holds nothing valid any more.
  void drop(const ByteSet& bytes);

  const ByteSet& valid() const { return valid_; }
  const ByteSet& newer() const { return newer_; }
  Presumptions& presumptions() { return presumptions_; }
  bool is_empty() const { return pieces_.empty(); }

 private:
  struct Piece {
    Piece(Link& link, Bytes span, Bytes room);
    ~Piece() { link.release(memory); }
    Piece(const Piece&) = delete;
    Piece& operator=(const Piece&) = delete;

    char* address_of(uintptr_t host) const { return memory + (host - room.lower()); }
    void note_use(bool writes);

    Link& link;
    Bytes span;  // no two overlap
    Bytes room;
    Event used;
    Event written;
    char* memory;
    bool is_lent = false;
  };

  Piece& piece_of(Bytes span);
  // Passes on each piece of the bytes that the device may have changed.
  using Receiver = std::function<void(Bytes bytes, const char* values)>;
  void fetch(const ByteSet& bytes, const Receiver& receive);

  std::list<Piece> pieces_;
  ByteSet valid_;
  ByteSet newer_;  // than the host's
  Presumptions presumptions_;
};

}  // namespace parac
