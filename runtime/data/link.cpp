#include "runtime/data/link.h"

#include <algorithm>
#include <cstring>

namespace parac {

Link::Link(parac_device& device)
    : device_(device),
      uploads_(device),
      downloads_(device),
      allocated_(device),
      up_{Slot(device), Slot(device), Slot(device)},
      down_{Slot(device), Slot(device), Slot(device)} {
  // All at once, since data that cannot come back would be lost.
  auto* next = static_cast<char*>(device.allocate_pinned(2 * up_.size() * chunk_bytes));
  for (Ring* ring : {&up_, &down_}) {
    for (Slot& slot : *ring) {
      slot.buffer = next;
      next += chunk_bytes;
    }
  }
}

void* Link::allocate(size_t bytes) {
  void* memory = device_.borrow(bytes, uploads_);
  try {
    allocated_.record(uploads_);
    allocated_.precede(device_.work_stream());
  } catch (const Failure&) {
    device_.give_back(memory, uploads_);
    throw;
  }
  return memory;
}

Link::Slot& Link::take(Ring& ring, size_t turn) {
  Slot& slot = ring.at(turn % ring.size());
  slot.done.wait();
  return slot;
}

void Link::upload(char* to, const char* from, size_t bytes, const Event& after) {
  after.precede(uploads_);
  for (size_t offset = 0; offset < bytes; offset += chunk_bytes) {
    const size_t size = std::min(chunk_bytes, bytes - offset);
    Slot& slot = take(up_, uploaded_chunks_++);
    std::memcpy(slot.buffer, from + offset, size);
    device_.start_copy(to + offset, slot.buffer, size, Direction::ToDevice, uploads_);
    slot.done.record(uploads_);
    if (offset + size == bytes) slot.done.precede(device_.work_stream());
  }
}

void Link::download(const Receiver& receive, const char* from, size_t bytes, const Event& after) {
  after.precede(downloads_);
  const size_t chunks = (bytes + chunk_bytes - 1) / chunk_bytes;
  const auto size_of = [&](size_t chunk) {
    return std::min(chunk_bytes, bytes - (chunk * chunk_bytes));
  };
  for (size_t started = 0, finished = 0; finished < chunks; ++finished) {
    for (; started < std::min(chunks, finished + down_.size()); ++started) {
      Slot& slot = down_.at(started % down_.size());
      device_.start_copy(slot.buffer, from + (started * chunk_bytes), size_of(started),
                         Direction::ToHost, downloads_);
      slot.done.record(downloads_);
    }
    receive(finished * chunk_bytes, {take(down_, finished).buffer, size_of(finished)});
  }
}

}  // namespace parac
