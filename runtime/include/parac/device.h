// What the runtime needs of a device, and how its C++ code reports a failure.
#pragma once

#include "parac/parac.h"

namespace parac {
enum class Direction : uint8_t { ToDevice, ToHost, Within };
}

// Every operation that is not noexcept fails by parac::fail.
struct parac_device {
  // The number of the device that this thread uses. Fails with PARAC_NO_DEVICE if there is none.
  virtual int current() = 0;
  virtual void select(int number) = 0;
  virtual bool is_simulated() const noexcept = 0;
  // False for the host's memory.
  virtual bool holds(const void* address) = 0;

  virtual void* allocate(size_t bytes) = 0;
  virtual void release(void* memory) noexcept = 0;
  // These three act on the default stream, and return when they are done.
  virtual void copy_to_device(void* to, const void* from, size_t bytes) = 0;
  virtual void copy_to_host(void* to, const void* from, size_t bytes) = 0;
  virtual void synchronize() = 0;

  // Memory for the work that is enqueued on a stream between these two calls. Neither waits.
  virtual void* borrow(size_t bytes, void* stream) = 0;
  // The same, but the runtime does not keep it for the next call.
  virtual void* borrow_once(size_t bytes, void* stream) = 0;
  virtual void give_back(void* memory, void* stream) noexcept = 0;

  // Where kernels on resident data run.
  virtual void* work_stream() const noexcept = 0;
  // It waits for no other stream unless it is told to.
  virtual void* new_stream() = 0;
  virtual void release_stream(void* stream) noexcept = 0;
  // These two last as long as the process.
  virtual void* allocate_pinned(size_t bytes) = 0;
  virtual void pin(void* memory, size_t bytes) = 0;
  virtual void start_copy(void* to, const void* from, size_t bytes, parac::Direction direction,
                          void* stream) = 0;
  // A wait is for the latest record so far, and ends at once if there is none.
  virtual void* new_event() = 0;
  virtual void release_event(void* event) noexcept = 0;
  virtual void record(void* event, void* stream) = 0;
  virtual void wait_in_stream(void* stream, void* event) = 0;
  virtual void wait_on_host(void* event) = 0;
  virtual void wait_for_stream(void* stream) = 0;
  // The stream waits for the function, which must neither call the device nor wait for it.
  virtual void call_in_stream(void (*function)(void*), void* argument, void* stream) = 0;
  virtual bool is_capturing(void* stream) = 0;

  // Says that a kernel may read this memory though nothing has written it.
  virtual void allow_reads(void* memory, size_t bytes) noexcept = 0;
  // The least gap to leave after a buffer of the workspace, for a device that checks accesses.
  virtual size_t gap_bytes() const noexcept = 0;
  // Says that a call is about to use a buffer, whatever it holds, and not the gap after it.
  virtual void open_buffer(void* buffer, size_t bytes, size_t gap) noexcept = 0;
  // Says that the call has enqueued all that uses the workspace.
  virtual void close_workspace(void* workspace, size_t bytes) noexcept = 0;

 protected:
  ~parac_device() = default;
};

namespace parac {

// Never crosses the C interface. Its text is parac_last_message().
struct Failure {
  parac_status status;
};

[[noreturn]] void fail(parac_status status, const char* format, ...)
    __attribute__((format(printf, 2, 3)));

// Data regions use the device of the first CUDA source that is loaded. Null if there is none.
void offer_device(parac_device& device) noexcept;
parac_device* offered_device() noexcept;
// Code for the CPU target says this instead. With no device beside it, all memory counts as
// resident.
void offer_host() noexcept;
bool is_host_the_device() noexcept;

// What PARAC_REPORT can say of a real device.
enum class Counter : uint8_t { Launches, BytesToDevice, BytesToHost };
void count(Counter counter, size_t amount, bool is_simulated);

}  // namespace parac

// For `paracc run --report`: writes those counts now. Returns 0, or -1 with errno set.
extern "C" int parac_device_write_report(const char* path);
