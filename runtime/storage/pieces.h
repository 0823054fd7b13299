// What a transfer moves, and where each byte of the caller's memory has its current value.
#pragma once

#include <mutex>
#include <span>
#include <vector>

#include "parac/device.h"
#include "runtime/storage/file.h"

namespace parac::storage {

// Bytes that are adjacent both in the file and in memory. None is empty.
struct Piece {
  uint64_t offset = 0;
  size_t bytes = 0;
  char* memory = nullptr;  // null if they are only to be looked at
  bool is_on_device = false;

  uint64_t end() const { return offset + bytes; }
};

// In the file's order, and with no overlaps there.
using Pieces = std::vector<Piece>;

uint64_t bytes_of(std::span<const Piece> pieces);

// Where a call's copies are ordered. With no device, all memory is the host's.
struct Queue {
  parac_device* device = nullptr;
  void* stream = nullptr;

  // Has the program's device, if that works.
  static Queue on(void* stream);
  void wait() const {
    if (device != nullptr) device->wait_for_stream(stream);
  }
};

// Finds the caller's memory on the device, on the host or in a data region. While this lasts,
// resident copies stay where they are.
class Placement {
 public:
  Placement(const Pieces& ranges, Queue queue);

  const Pieces& pieces() const { return pieces_; }
  // Follows the last use of the pieces that is enqueued.
  void finish(Access access);

 private:
  void add_host_range(const Piece& range);

  Queue queue_;
  std::unique_lock<std::mutex> lock_;
  Pieces pieces_;
  std::vector<std::span<char>> resident_;
};

}  // namespace parac::storage
