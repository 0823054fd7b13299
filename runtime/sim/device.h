// The one simulated device. Host threads take turns at it, and work is done when it is enqueued.
#pragma once

#include <deque>
#include <map>
#include <mutex>
#include <random>

#include "runtime/sim/grid.h"
#include "runtime/sim/profiler.h"

namespace parac::sim {

// What a kernel has opted in to.
struct KernelAttributes {
  size_t shared_bytes = model::default_shared_bytes;
  unsigned cluster_size = model::portable_cluster;
};

// Streams, events and pools have no state, but using one that is not live is an error.
enum class HandleKind : uint8_t { Stream, Event, Pool };

struct Device {
  Device();

  std::unique_ptr<Block> take_block();
  void check_stream(cudaStream_t stream) const;
  void check_handle(const void* handle, HandleKind kind) const;

  std::mutex mutex;
  std::minstd_rand random;
  Counts counts;
  std::unique_ptr<Profiler> profiler;  // Null unless a profile is being made.
  Memory memory;
  std::map<const void*, KernelAttributes> kernels;
  std::map<const void*, HandleKind> handles;
  std::deque<std::byte> handle_storage;
  void* default_pool;

  // Kept from launch to launch, to save making them.
  StampPool stamps;
  Sites sites;
  WarpTrace trace;
  Stacks stacks;
  std::vector<std::unique_ptr<Block>> idle_blocks;
};

Device& the_device();

// The calling host thread's turn at the device.
class HostCall {
 public:
  HostCall() { in_progress_ = true; }
  HostCall(const HostCall&) = delete;
  HostCall& operator=(const HostCall&) = delete;
  ~HostCall() { in_progress_ = false; }

  static bool in_progress() { return in_progress_; }

  Device& device = the_device();

 private:
  static inline thread_local bool in_progress_ = false;
  std::scoped_lock<std::mutex> lock_{device.mutex};
};

inline thread_local bool is_in_host_function = false;

// Does `work(device)` as one CUDA call.
template <class Work>
cudaError_t call_device(Work work) {
  const HostCall call;
  cudaError_t error = cudaSuccess;
  try {
    if (is_in_host_function)
      throw Fault{FaultKind::BadArgument, "a host function in a stream may not call CUDA"};
    work(call.device);
  } catch (const Fault& fault) {
    error = record(fault);
  } catch (const std::bad_alloc&) {
    error = record(Fault{FaultKind::OutOfMemory, "the simulator ran out of host memory"});
  }
  call.device.memory.close_all();
  return error;
}

// The same for a call that gives a stream work, which an unread fault prevents.
template <class Work>
cudaError_t enqueue(cudaStream_t stream, Work work) {
  if (const cudaError_t error = unread_fault()) return error;
  return call_device([&](Device& device) {
    device.check_stream(stream);
    work(device);
  });
}

// Stores a call's result.
template <class T>
void give(T* result, std::type_identity_t<T> value) {
  if (result == nullptr) throw Fault{FaultKind::BadArgument, "the result pointer is null"};
  *result = value;
}

}  // namespace parac::sim
