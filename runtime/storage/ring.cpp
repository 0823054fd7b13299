#include "runtime/storage/ring.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
#include <thread>

#include "runtime/storage/process.h"

namespace parac::storage {
namespace {

struct Rings {
  std::mutex mutex;
  std::condition_variable returned;
  std::array<Ring, 3> all;
};

// Least for a ring that takes no more memory, and makes the stream wait for no other.
int cost_of(const Ring& ring, void* stream) {
  if (ring.is_leased) return 3;
  if (ring.memory == nullptr) return 1;
  return ring.unfinished == 0 || ring.last_stream == stream ? 0 : 2;
}

void provide_memory(Ring& ring, parac_device* device) {
  if (ring.memory == nullptr) {
    // In huge pages a chunk is one stretch of physical memory, which a disk fills much faster.
    constexpr size_t huge_page_bytes = size_t{2} << 20;
    ring.memory = static_cast<char*>(std::aligned_alloc(huge_page_bytes, ring_bytes));
    if (ring.memory == nullptr) throw std::bad_alloc();
    madvise(ring.memory, ring_bytes, MADV_HUGEPAGE);
  }
  if (device == nullptr || ring.is_pinned) return;
  device->pin(ring.memory, ring_bytes);
  ring.is_pinned = true;
}

}  // namespace

void Lane::start(std::function<void()> task) {
  if (!has_thread_) std::thread([this] { serve(); }).detach();
  has_thread_ = true;
  {
    const std::scoped_lock lock(mutex_);
    task_ = std::move(task);
  }
  changed_.notify_all();
}

Outcome Lane::finish() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return !task_; });
  return std::exchange(outcome_, {});
}

void Lane::serve() {
  for (std::unique_lock lock(mutex_);;) {
    changed_.wait(lock, [&] { return static_cast<bool>(task_); });
    lock.unlock();
    Outcome outcome = Outcome::of(task_);
    lock.lock();
    outcome_ = std::move(outcome);
    task_ = nullptr;
    changed_.notify_all();
  }
}

Lease::Lease(Queue queue) {
  auto& rings = of_this_process<Rings>();
  std::unique_lock lock(rings.mutex);
  rings.returned.wait(lock, [&] { return !std::ranges::all_of(rings.all, &Ring::is_leased); });
  ring_ = &*std::ranges::min_element(rings.all, {},
                                     [&](const Ring& ring) { return cost_of(ring, queue.stream); });
  provide_memory(*ring_, queue.device);
  if (ring_->unfinished > 0 && ring_->last_use) {
    queue.device != nullptr ? ring_->last_use->precede(queue.stream) : ring_->last_use->wait();
  }
  ring_->last_stream = queue.stream;
  ring_->is_leased = true;
}

Lease::~Lease() {
  auto& rings = of_this_process<Rings>();
  const std::scoped_lock lock(rings.mutex);
  ring_->is_leased = false;
  rings.returned.notify_one();
}

}  // namespace parac::storage
