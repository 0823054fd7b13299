// Where data decides which elements a region touches, the survey counts all that it might. C allows
// the array to be shorter, so some of those bytes may be unmapped, or belong to something else.
#pragma once

#include <list>
#include <memory>

#include "runtime/data/bytes.h"

namespace parac {

// Whether to read them all would neither crash nor draw a report from the address sanitizer.
bool can_be_read(const ByteSet& bytes);

// Bytes that went to the device as part of an array, with no proof that they are.
class Presumptions {
 public:
  // Those which a use of the array at `origin` must not take as they are. Host code announces only
  // what it does to arrays, and only an original tells what a kernel has changed.
  ByteSet unfit_for(uintptr_t origin, Bytes touched, Bytes presumed_written) const;
  // All that was presumed of the arrays that start in the range.
  ByteSet of_arrays_in(Bytes range) const;

  // Gives the values to upload. If a kernel may write them, that is a copy which it keeps.
  const char* add(uintptr_t origin, Bytes bytes, bool is_written);
  void remove(const ByteSet& bytes);

  // Gives the host the device's values of `to`, but for presumed bytes that no kernel has reached.
  void store(Bytes to, const char* values);

 private:
  struct Presumption {
    uintptr_t origin;
    ByteSet bytes;
    uintptr_t start = 0;               // of the original
    std::unique_ptr<char[]> original;  // null if no kernel writes them
  };

  std::list<Presumption> all_;
};

}  // namespace parac
