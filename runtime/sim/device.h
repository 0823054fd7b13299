// The one simulated device. Host threads take turns at it, and work is done when it is enqueued.
#pragma once

#include <deque>
#include <map>
#include <mutex>
#include <random>
#include <set>

#include "runtime/sim/capture.h"
#include "runtime/sim/grid.h"
#include "runtime/sim/kernel_limits.h"
#include "runtime/sim/profiler.h"

namespace parac::sim {

enum class HandleKind : uint8_t { Stream, Event, Pool, Graph, GraphInstance };

struct Pinned {
  uintptr_t end;
  bool is_ours;  // From cudaMallocHost.
};

struct Device {
  Device();

  KernelAttributes& attributes_of(const void* kernel) {
    return kernels.try_emplace(kernel, kernel).first->second;
  }
  std::unique_ptr<Block> take_block();
  // The addresses are never reused, so that one which is no longer live is an error.
  void* new_handle(HandleKind kind);
  void destroy_handle(const void* handle, HandleKind kind);
  void check_handle(const void* handle, HandleKind kind) const;
  void check_stream(cudaStream_t stream) const;
  // Takes the step now, or adds it to the graph that the stream is capturing.
  void enqueue(cudaStream_t stream, Step step);

  std::mutex mutex;
  std::minstd_rand random;
  Counts counts;
  std::unique_ptr<Profiler> profiler;  // Null unless a profile is being made.
  Memory memory;
  std::map<const void*, KernelAttributes> kernels;
  std::map<const void*, HandleKind> handles;
  std::deque<std::byte> handle_storage;
  void* default_pool;
  std::set<cudaStream_t> non_blocking;
  std::map<uintptr_t, Pinned> pinned;
  Captures captures;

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
cudaError_t use_stream(cudaStream_t stream, Work work) {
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
