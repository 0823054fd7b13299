// The arrays that one thread's regions have left on the device with no directive.
#pragma once

#include <mutex>

#include "runtime/data/copies.h"

namespace parac {

// What one kernel does with one array.
struct Use {
  Bytes touched;
  Bytes written;
  Bytes overwritten;
  Bytes room;                // the whole of the kernel's matrix
  bool is_scalar = false;    // which the host needs at once
  bool is_presumed = false;  // the array may be shorter than `touched`
  const char* name = nullptr;
  uintptr_t origin = 0;  // the same for the members of an array of structs
};

// Whether the flow of this thread holds anything. It needs no lock.
bool flow_holds_data();
// The rest do.
void flow_to_host(const ByteSet& read, const ByteSet& written);
void flush_flow();
void forget_in_flow(Bytes bytes);
// The same for an object whose life ends.
void end_in_flow(Bytes bytes);

// Gives one kernel its arrays, from the residents or else from the flow.
class Operands {
 public:
  // If this fails, no value has changed or been lost.
  Operands(std::vector<Use> uses, std::unique_lock<std::mutex>& lock);
  ~Operands();
  Operands(const Operands&) = delete;
  Operands& operator=(const Operands&) = delete;

  // The start of the room of a use.
  void* address(size_t position) const { return addresses_[position]; }
  // Follows the kernel's launches.
  void finish();

 private:
  void upload_missing() const;

  std::vector<Use> uses_;
  std::vector<bool> is_resident_;
  std::vector<void*> addresses_;
  // For matrices of which nothing is touched.
  std::vector<std::shared_ptr<void>> spare_;
};

}  // namespace parac
