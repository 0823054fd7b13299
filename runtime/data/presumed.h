// Where data decides which elements a region touches, the survey counts all that it might. C allows
// the array to be shorter, so some of those bytes may be unmapped, or belong to something else.
#pragma once

#include <list>
#include <memory>

#include "runtime/data/bytes.h"

namespace parac {

// Bytes that the device has as part of an array, with no proof that they are.
class Presumptions {
 public:
  // Those which a use of the array at `origin` must upload anew.
  ByteSet unfit_for(uintptr_t origin, Bytes touched, Bytes presumed_written) const;
  // All that was presumed of the arrays that start in the range.
  ByteSet of_arrays_in(Bytes range) const;
  // Those whose original values are kept, to tell what kernels have changed.
  ByteSet with_originals() const;

  void add_read(uintptr_t origin, const ByteSet& bytes);
  // Gives the original, which starts as a copy of the host's bytes. The device must have the same.
  char* add_with_original(uintptr_t origin, Bytes bytes);
  void note_write(uintptr_t origin, Bytes bytes);
  void confirm(Bytes read, Bytes written);
  void remove(const ByteSet& bytes);

  // Gives the host the device's values of `to`, but for presumed bytes that no kernel has reached.
  void store(Bytes to, const char* values);

 private:
  struct Presumption {
    char* original_of(Bytes part) const { return &original[part.lower() - start]; }

    uintptr_t origin;
    ByteSet bytes;
    uintptr_t start = 0;               // of the original
    std::unique_ptr<char[]> original;  // may be null if no kernel writes them
    bool has_one_writer = true;
  };

  std::list<Presumption> all_;
};

}  // namespace parac
