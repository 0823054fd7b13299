// The device, its attributes, and its streams, events and pools.
#include "runtime/sim/device.h"

#include <cstdlib>

#include "runtime/sim/card.h"
#include "runtime/sim/report.h"
#include "runtime/sim/signals.h"

namespace parac::sim {
namespace {

const ReportAtExit report_at_exit;

constexpr uint64_t default_seed = 1;

uint64_t seed() {
  const char* text = getenv("PARAC_SEED");
  return text != nullptr ? strtoull(text, nullptr, 0) : default_seed;
}

// Stands for a stream, an event or a pool. The addresses are never reused.
void* new_handle(Device& device, HandleKind kind) {
  void* handle = &device.handle_storage.emplace_back();
  device.handles[handle] = kind;
  return handle;
}

template <class Handle>
cudaError_t create(Handle* handle, HandleKind kind) {
  return call_device(
      [&](Device& device) { give(handle, static_cast<Handle>(new_handle(device, kind))); });
}

cudaError_t destroy(const void* handle, HandleKind kind) {
  return call_device([&](Device& device) {
    device.check_handle(handle, kind);
    device.handles.erase(handle);
  });
}

cudaError_t use_event(cudaEvent_t event, cudaStream_t stream) {
  return enqueue(stream, [&](Device& device) { device.check_handle(event, HandleKind::Event); });
}

size_t attribute_value(cudaDeviceAttr attribute) {
  switch (attribute) {
    case cudaDevAttrMaxThreadsPerBlock: return model::threads_per_block;
    case cudaDevAttrMaxGridDimX: return model::grid_x;
    case cudaDevAttrMaxGridDimY:
    case cudaDevAttrMaxGridDimZ: return model::grid_yz;
    case cudaDevAttrMaxSharedMemoryPerBlock: return model::default_shared_bytes;
    case cudaDevAttrWarpSize: return model::warp_size;
    case cudaDevAttrMultiProcessorCount: return card().sms;
    case cudaDevAttrL2CacheSize: return card().l2_bytes;
    case cudaDevAttrMaxThreadsPerMultiProcessor: return card().threads_per_sm;
    case cudaDevAttrComputeCapabilityMajor: return card().architecture / 10;
    case cudaDevAttrComputeCapabilityMinor: return card().architecture % 10;
    case cudaDevAttrMaxSharedMemoryPerMultiprocessor: return card().shared_bytes_per_sm;
    case cudaDevAttrMaxSharedMemoryPerBlockOptin: return card().largest_shared_bytes();
    case cudaDevAttrMaxBlocksPerMultiprocessor: return card().blocks_per_sm;
    case cudaDevAttrCooperativeLaunch:
    case cudaDevAttrMemoryPoolsSupported: return 1;
    case cudaDevAttrClusterLaunch: return card().has_clusters() ? 1 : 0;
  }
  throw Fault{FaultKind::BadArgument, "unknown device attribute " + std::to_string(attribute)};
}

}  // namespace

Device::Device() : random(seed()), default_pool(new_handle(*this, HandleKind::Pool)) {
  install_signal_handlers();
}

std::unique_ptr<Block> Device::take_block() {
  if (idle_blocks.empty()) {
    auto block = std::make_unique<Block>();
    block->shared = &memory.allocate_shared();
    block->shared->owner = block.get();
    return block;
  }
  std::unique_ptr<Block> block = std::move(idle_blocks.back());
  idle_blocks.pop_back();
  return block;
}

void Device::check_handle(const void* handle, HandleKind kind) const {
  const auto found = handles.find(handle);
  if (found != handles.end() && found->second == kind) return;
  constexpr std::array names = {"stream", "event", "pool"};
  const std::string name = names[static_cast<size_t>(kind)];
  throw Fault{FaultKind::BadHandle, "the " + name + " was never created, or has been destroyed"};
}

void Device::check_stream(cudaStream_t stream) const {
  if (stream == nullptr || stream == cudaStreamLegacy || stream == cudaStreamPerThread) return;
  check_handle(stream, HandleKind::Stream);
}

// Never destroyed: the user's destructors may still free memory.
Device& the_device() {
  static auto* const device = new Device;
  return *device;
}

}  // namespace parac::sim

using namespace parac::sim;

cudaError_t cudaGetDeviceCount(int* count) {
  return call_device([&](Device&) { give(count, 1); });
}
cudaError_t cudaGetDevice(int* device) {
  return call_device([&](Device&) { give(device, 0); });
}
cudaError_t cudaSetDevice(int device) {
  return record(device == 0 ? cudaSuccess : cudaErrorInvalidDevice);
}
cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device) {
  if (const cudaError_t error = cudaSetDevice(device)) return error;
  return call_device([&](Device&) { give(value, static_cast<int>(attribute_value(attribute))); });
}
cudaError_t cudaDeviceSynchronize() { return unread_fault(); }

cudaError_t cudaStreamCreate(cudaStream_t* stream) { return create(stream, HandleKind::Stream); }
cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned /*flags*/) {
  return cudaStreamCreate(stream);
}
cudaError_t cudaStreamDestroy(cudaStream_t stream) { return destroy(stream, HandleKind::Stream); }
cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  return enqueue(stream, [](Device&) {});
}
cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned /*flags*/) {
  return use_event(event, stream);
}
cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus* status) {
  return enqueue(stream, [&](Device&) { give(status, cudaStreamCaptureStatusNone); });
}
cudaError_t cudaLaunchHostFunc(cudaStream_t stream, void (*function)(void*), void* argument) {
  const cudaError_t error = cudaStreamSynchronize(stream);
  if (error != cudaSuccess) return error;
  is_in_host_function = true;
  function(argument);
  is_in_host_function = false;
  return cudaSuccess;
}

cudaError_t cudaEventCreate(cudaEvent_t* event) { return create(event, HandleKind::Event); }
cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned /*flags*/) {
  return cudaEventCreate(event);
}
cudaError_t cudaEventDestroy(cudaEvent_t event) { return destroy(event, HandleKind::Event); }
cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return use_event(event, stream);
}
cudaError_t cudaEventQuery(cudaEvent_t event) { return use_event(event, nullptr); }
cudaError_t cudaEventSynchronize(cudaEvent_t event) { return use_event(event, nullptr); }
cudaError_t cudaEventElapsedTime(float* /*milliseconds*/, cudaEvent_t /*start*/,
                                 cudaEvent_t /*end*/) {
  return record(cudaErrorNotSupported);
}

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t* pool, int device_number) {
  if (const cudaError_t error = cudaSetDevice(device_number)) return error;
  return call_device(
      [&](Device& device) { give(pool, static_cast<cudaMemPool_t>(device.default_pool)); });
}
cudaError_t cudaMemPoolCreate(cudaMemPool_t* pool, const cudaMemPoolProps* /*properties*/) {
  return create(pool, HandleKind::Pool);
}
cudaError_t cudaMemPoolDestroy(cudaMemPool_t pool) { return destroy(pool, HandleKind::Pool); }
cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t pool, cudaMemPoolAttr /*attribute*/,
                                    void* /*value*/) {
  return call_device([&](Device& device) { device.check_handle(pool, HandleKind::Pool); });
}
