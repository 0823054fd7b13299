// A device whose streams do as little as they may, or some of them as much. The simulator runs
// each call at once, so only this shows a missing wait.
#pragma once

#include <algorithm>
#include <array>
#include <cstring>
#include <deque>
#include <functional>
#include <list>
#include <mutex>
#include <string>
#include <vector>

#include "parac/device.h"

class DeferredDevice : public parac_device {
 public:
  enum Stream : uint8_t { Work, Uploads, Downloads };

  void enqueue(void* stream, std::string name, std::function<void()> action) {
    add(stream, {.name = std::move(name), .action = std::move(action)});
  }

  void finish() {
    const std::scoped_lock lock(mutex_);
    for (Queue& queue : queues_) run({&queue, queue.done + queue.pending.size()});
  }

  std::array<bool, 3> is_eager{};
  std::vector<std::string> log;  // of what has run
  size_t live_bytes = 0;
  bool is_full = false;

  int current() override { return 0; }
  void select(int /*number*/) override {}
  bool is_simulated() const noexcept override { return false; }
  bool holds(const void* address) override {
    const std::scoped_lock lock(mutex_);
    return std::ranges::any_of(memory_, [&](const std::vector<char>& block) {
      return address >= block.data() && address < block.data() + block.size();
    });
  }

  void* allocate(size_t bytes) override { return borrow(bytes, nullptr); }
  void release(void* memory) noexcept override { give_back(memory, work_stream()); }
  void copy_to_device(void* to, const void* from, size_t bytes) override {
    memcpy(to, from, bytes);
  }
  void copy_to_host(void* to, const void* from, size_t bytes) override { memcpy(to, from, bytes); }
  void synchronize() override { finish(); }

  void* borrow(size_t bytes, void* /*stream*/) override {
    const std::scoped_lock lock(mutex_);
    if (is_full) parac::fail(PARAC_OUT_OF_MEMORY, "the device is full");
    live_bytes += bytes;
    return memory_.emplace_back(bytes, 'u').data();
  }

  void* borrow_once(size_t bytes, void* stream) override { return borrow(bytes, stream); }

  void give_back(void* memory, void* stream) noexcept override {
    enqueue(stream, "free", [this, memory] {
      for (std::vector<char>& block : memory_) {
        if (block.data() != memory) continue;
        live_bytes -= block.size();
        memset(memory, 'f', block.size());
      }
    });
  }

  void* work_stream() const noexcept override { return const_cast<Queue*>(queues_.data()); }
  void* new_stream() override {
    const std::scoped_lock lock(mutex_);
    return &queues_.at(++streams_);
  }
  void release_stream(void* /*stream*/) noexcept override {}
  void* allocate_pinned(size_t bytes) override {
    const std::scoped_lock lock(mutex_);
    return pinned_.emplace_back(bytes).data();
  }
  void pin(void* /*memory*/, size_t /*bytes*/) override {}

  void start_copy(void* to, const void* from, size_t bytes, parac::Direction direction,
                  void* stream) override {
    enqueue(stream, std::array{"upload", "download", "move"}.at(static_cast<size_t>(direction)),
            [=] { memcpy(to, from, bytes); });
  }

  void* new_event() override {
    const std::scoped_lock lock(mutex_);
    return &events_.emplace_back();
  }
  void release_event(void* /*event*/) noexcept override {}
  void record(void* event, void* stream) override {
    const std::scoped_lock lock(mutex_);
    Queue& queue = queue_of(stream);
    *static_cast<Point*>(event) = {&queue, queue.done + queue.pending.size()};
  }
  void wait_in_stream(void* stream, void* event) override {
    add(stream, {.after = *static_cast<Point*>(event)});
  }
  void wait_on_host(void* event) override {
    const std::scoped_lock lock(mutex_);
    run(*static_cast<Point*>(event));
  }
  void wait_for_stream(void* stream) override {
    Point end;
    record(&end, stream);
    wait_on_host(&end);
  }
  void call_in_stream(void (*function)(void*), void* argument, void* stream) override {
    enqueue(stream, "host", [=] { function(argument); });
  }
  bool is_capturing(void* /*stream*/) override { return false; }

  void allow_reads(void* /*memory*/, size_t /*bytes*/) noexcept override {}
  size_t gap_bytes() const noexcept override { return 0; }
  void open_buffer(void* /*buffer*/, size_t /*bytes*/, size_t /*gap*/) noexcept override {}
  void close_workspace(void* /*workspace*/, size_t /*bytes*/) noexcept override {}

 private:
  struct Queue;
  struct Point {
    Queue* queue = nullptr;
    size_t count = 0;
  };
  struct Task {
    Point after;
    std::string name;
    std::function<void()> action;
  };
  struct Queue {
    std::deque<Task> pending;
    size_t done = 0;
  };

  Queue& queue_of(void* stream) {
    return stream != nullptr ? *static_cast<Queue*>(stream) : queues_[Work];
  }

  void add(void* stream, Task task) {
    const std::scoped_lock lock(mutex_);
    queue_of(stream).pending.push_back(std::move(task));
    for (size_t each = 0; each < is_eager.size(); ++each) {
      Queue& queue = queues_.at(each);
      while (is_eager.at(each) && !queue.pending.empty() && is_reached(queue.pending[0].after))
        run({&queue, queue.done + 1});
    }
  }

  static bool is_reached(Point point) {
    return point.queue == nullptr || point.queue->done >= point.count;
  }

  void run(Point point) {
    while (!is_reached(point)) {
      const Task task = point.queue->pending.front();
      run(task.after);
      if (task.action) task.action();
      if (task.action) log.push_back(task.name);
      point.queue->pending.pop_front();
      ++point.queue->done;
    }
  }

  std::recursive_mutex mutex_;
  std::array<Queue, 16> queues_;
  size_t streams_ = 0;
  std::list<Point> events_;
  std::list<std::vector<char>> memory_;
  std::list<std::vector<char>> pinned_;
};
