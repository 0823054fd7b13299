// The pinned buffers that chunks pass through, and the threads that take them to and from the disk.
#pragma once

#include <array>
#include <condition_variable>
#include <functional>
#include <memory>

#include "runtime/data/link.h"
#include "runtime/storage/outcome.h"
#include "runtime/storage/pieces.h"
#include "runtime/storage/plan.h"

namespace parac::storage {

// A thread with one task at a time. It never calls the device, so a stream may wait for it.
class Lane {
 public:
  void start(std::function<void()> task);
  Outcome finish();

 private:
  [[noreturn]] void serve();

  std::mutex mutex_;
  std::condition_variable changed_;
  std::function<void()> task_;
  Outcome outcome_;
  bool has_thread_ = false;
};

// There are only a few, and they last as long as the process.
struct Ring {
  char* memory = nullptr;
  bool is_pinned = false;
  std::array<Lane, greatest_depth> lanes;

  bool is_leased = false;
  std::atomic<int> unfinished = 0;  // transfers
  void* last_stream = nullptr;
  std::shared_ptr<Event> last_use;
};

// The right to enqueue work on a ring. The queue first waits for what others have enqueued on it.
class Lease {
 public:
  explicit Lease(Queue queue);
  ~Lease();
  Lease(const Lease&) = delete;
  Lease& operator=(const Lease&) = delete;

  Ring& ring() const { return *ring_; }

 private:
  Ring* ring_ = nullptr;
};

}  // namespace parac::storage
