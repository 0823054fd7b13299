#include "runtime/storage/twin.h"

#include <cstring>

#include "runtime/core/failure.h"

namespace parac::storage {
namespace {

// Copies between aligned addresses are the fastest.
size_t room_for(const Piece& piece) { return (piece.bytes + 15) / 16 * 16; }

}  // namespace

std::unique_ptr<Twin> Twin::of(const Pieces& originals, Queue queue, size_t most_host_bytes) {
  size_t host_bytes = 0;
  size_t device_bytes = 0;
  for (const Piece& piece : originals)
    (piece.is_on_device ? device_bytes : host_bytes) += room_for(piece);
  if (host_bytes > most_host_bytes) return nullptr;
  std::unique_ptr<Twin> twin(new Twin(queue));
  const parac_status status = as_status([&] {
    twin->on_host_ = std::make_unique_for_overwrite<char[]>(host_bytes);
    if (device_bytes > 0)
      twin->on_device_ = static_cast<char*>(queue.device->borrow_once(device_bytes, queue.stream));
  });
  if (status == PARAC_OUT_OF_MEMORY) return nullptr;
  check(status);
  char* next_on_host = twin->on_host_.get();
  char* next_on_device = twin->on_device_;
  for (Piece piece : originals) {
    char*& next = piece.is_on_device ? next_on_device : next_on_host;
    piece.memory = std::exchange(next, next + room_for(piece));
    twin->pieces_.push_back(piece);
  }
  return twin;
}

Twin::~Twin() {
  if (on_device_ != nullptr) queue_.device->give_back(on_device_, queue_.stream);
}

// The device's first, since only they can fail.
void Twin::copy(const Pieces& to, const Pieces& from) const {
  for (const bool on_device : {true, false}) {
    for (size_t position = 0; position < to.size(); ++position) {
      const Piece& target = to[position];
      if (target.is_on_device != on_device) continue;
      if (on_device) {
        queue_.device->start_copy(target.memory, from[position].memory, target.bytes,
                                  Direction::Within, queue_.stream);
      } else {
        std::memcpy(target.memory, from[position].memory, target.bytes);
      }
    }
  }
}

}  // namespace parac::storage
