#include "runtime/storage/pieces.h"

#include "runtime/core/failure.h"
#include "runtime/data/flow.h"
#include "runtime/data/residents.h"

namespace parac::storage {
namespace {

void order(parac_device& device, void* earlier, void* later) {
  Event event(device);
  event.record(earlier);
  event.precede(later);
}

}  // namespace

uint64_t bytes_of(std::span<const Piece> pieces) {
  uint64_t total = 0;
  for (const Piece& piece : pieces) total += piece.bytes;
  return total;
}

Queue Queue::on(void* stream) {
  parac_device* device = offered_device();
  if (device == nullptr) return {};
  const parac_status found = as_status([&] { device->current(); });
  if (found == PARAC_NO_DEVICE) return {};
  check(found);
  if (device->is_capturing(stream))
    fail(PARAC_INVALID_ARGUMENT, "a transfer of a file cannot be captured in a graph");
  return {device, stream};
}

Placement::Placement(const Pieces& ranges, Queue queue) : queue_(queue) {
  for (const Piece& range : ranges) {
    if (queue.device == nullptr) {
      pieces_.push_back(range);
    } else if (queue.device->holds(range.memory)) {
      pieces_.push_back({range.offset, range.bytes, range.memory, true});
    } else {
      add_host_range(range);
    }
  }
  if (resident_.empty()) {
    lock_ = {};
  } else {
    order(*queue.device, queue.device->work_stream(), queue.stream);
  }
}

void Placement::add_host_range(const Piece& range) {
  if (!lock_) lock_ = lock_data();
  const Bytes whole = bytes_at(range.memory, range.bytes);
  flow_to_host({}, ByteSet(whole));
  uintptr_t next = whole.lower();
  const auto add_until = [&](uintptr_t end, char* memory, bool is_on_device) {
    if (next < end)
      pieces_.push_back({range.offset + (next - whole.lower()), end - next, memory, is_on_device});
    next = end;
  };
  if (Residents* residents = visible_residents()) {
    for (const Bytes part : residents->copies.stretches_in(whole)) {
      add_until(part.lower(), pointer_to(next), false);
      add_until(part.upper(), residents->copies.address_of(part, next), true);
      resident_.emplace_back(pointer_to(part.lower()), length(part));
    }
  }
  add_until(whole.upper(), pointer_to(next), false);
}

void Placement::finish(Access access) {
  if (resident_.empty()) return;
  order(*queue_.device, queue_.stream, queue_.device->work_stream());
  for (const std::span<char> host : resident_) {
    const Bytes part = bytes_at(host.data(), host.size());
    all_residents().note_use(part, access == Access::Read ? part : Bytes());
  }
}

}  // namespace parac::storage
