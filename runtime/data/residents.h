// The memory that data regions keep on the device. There is one table for all threads.
#pragma once

#include <mutex>
#include <vector>

#include "parac/data.h"
#include "runtime/data/copies.h"

namespace parac {

// Guards the link, the residents and what threads know of each other's copies.
std::unique_lock<std::mutex> lock_data();

// Made on first use, for the device that generated code has offered.
Link& the_link();

class Residents {
 public:
  void enter(Bytes bytes, parac_data_use use);
  void exit(Bytes bytes);
  void update_device(const ByteSet& bytes);

  // The stretch of resident bytes around an address, or nothing.
  Bytes around(uintptr_t address) const;
  void note_use(Bytes span, Bytes written);

  Copies copies;

 private:
  std::vector<Bytes> entries_;
  ByteSet returning_;  // named by `out` or `inout`
  ByteSet blank_;      // neither copied in nor written yet
};

// None while this thread runs a region on the host, since the host then has every current value.
Residents* visible_residents();
Residents& all_residents();

// Brackets such a region. It may touch and write only these bytes.
void enter_host(const ByteSet& touched, const ByteSet& written);
void leave_host();

}  // namespace parac
