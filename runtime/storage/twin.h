// Room for a second copy of some pieces, each on its own side: a snapshot to save, or a load that
// is not yet known to be sound.
#pragma once

#include <memory>

#include "runtime/storage/pieces.h"

namespace parac::storage {

class Twin {
 public:
  static constexpr size_t usual_host_limit = size_t{8} << 20;

  // Null if there is no room, or it would take more than that of the host's memory.
  static std::unique_ptr<Twin> of(const Pieces& originals, Queue queue, size_t most_host_bytes);
  ~Twin();
  Twin(const Twin&) = delete;
  Twin& operator=(const Twin&) = delete;

  const Pieces& pieces() const { return pieces_; }
  // These copy the host's pieces at once, and the device's in the queue.
  void take(const Pieces& originals) const { copy(pieces_, originals); }
  void give(const Pieces& originals) const { copy(originals, pieces_); }
  // For a twin that may outlive the caller's stream.
  void move_to(void* stream) { queue_.stream = stream; }

 private:
  explicit Twin(Queue queue) : queue_(queue) {}
  void copy(const Pieces& to, const Pieces& from) const;

  Queue queue_;
  std::unique_ptr<char[]> on_host_;
  char* on_device_ = nullptr;
  Pieces pieces_;
};

}  // namespace parac::storage
