// The CUDA device. It is compiled into each generated file, so that the library needs no toolkit
// and the same text serves nvcc and the simulator. Not a stable interface.
#pragma once

#include <cuda_runtime.h>

#include <atomic>

#include "parac/hardware.cuh"
#include "parac/host.h"

// One process may load a file that was built for the GPU beside one built for the simulator.
#pragma GCC visibility push(hidden)

namespace parac {

#ifdef PARAC_SIMULATOR
constexpr bool simulated = true;
#else
constexpr bool simulated = false;
#endif

[[noreturn]] inline void fail_in_cuda(cudaError_t error, const char* action) {
#ifdef PARAC_SIMULATOR
  if (const char* fault = parac_sim_fault(); *fault != '\0' && error != cudaErrorMemoryAllocation)
    fail(PARAC_DEVICE_ERROR, "%s", fault);
#endif
  cudaGetLastError();  // we report it, so the caller's next check must not find it
  const char* name = cudaGetErrorName(error);
  if (error == cudaErrorInsufficientDriver) {
    fail(PARAC_NO_DEVICE, "no NVIDIA driver is installed, or it is too old for this CUDA (%s)",
         name);
  }
  if (error == cudaErrorNoDevice)
    fail(PARAC_NO_DEVICE, "the NVIDIA driver finds no GPU (%s)", name);
  fail(error == cudaErrorMemoryAllocation ? PARAC_OUT_OF_MEMORY : PARAC_DEVICE_ERROR,
       "cannot %s: %s (%s)", action, cudaGetErrorString(error), name);
}

inline void check_cuda(cudaError_t error, const char* action) {
  if (error != cudaSuccess) fail_in_cuda(error, action);
}

class CudaDevice final : public parac_device {
 public:
  int current() override {
    int device = 0;
    check_cuda(cudaGetDevice(&device), "find a GPU");
    return device;
  }

  void select(int number) override { check_cuda(cudaSetDevice(number), "choose a GPU"); }

  bool is_simulated() const noexcept override { return simulated; }

  bool holds(const void* address) override {
    cudaPointerAttributes attributes = {};
    check_cuda(cudaPointerGetAttributes(&attributes, address), "tell where memory is");
    return attributes.type == cudaMemoryTypeDevice || attributes.type == cudaMemoryTypeManaged;
  }

  void* allocate(size_t bytes) override {
    void* memory = nullptr;
    check_cuda(cudaMalloc(&memory, bytes), "allocate device memory");
    return memory;
  }

  void release(void* memory) noexcept override { cudaFree(memory); }

  void copy_to_device(void* to, const void* from, size_t bytes) override {
    check_cuda(cudaMemcpy(to, from, bytes, cudaMemcpyHostToDevice), "copy to the device");
    count(Counter::BytesToDevice, bytes, simulated);
  }

  void copy_to_host(void* to, const void* from, size_t bytes) override {
    check_cuda(cudaMemcpy(to, from, bytes, cudaMemcpyDeviceToHost), "copy from the device");
    count(Counter::BytesToHost, bytes, simulated);
  }

  void synchronize() override { check_cuda(cudaStreamSynchronize(nullptr), "run the kernel"); }

  // CUDA's stream-ordered allocator already keeps streams and threads apart. A graph that is being
  // captured comes to own the memory, so it needs no pool of ours.
  void* borrow(size_t bytes, void* on) override {
    auto* const stream = static_cast<cudaStream_t>(on);
    const int device = current();
    void* memory = nullptr;
    check_cuda(!is_capturing(stream) && device < most_pools
                   ? cudaMallocFromPoolAsync(&memory, bytes, pool_of(device), stream)
                   : cudaMallocAsync(&memory, bytes, stream),
               "allocate the workspace");
    return memory;
  }

  void* borrow_once(size_t bytes, void* stream) override {
    void* memory = nullptr;
    check_cuda(cudaMallocAsync(&memory, bytes, static_cast<cudaStream_t>(stream)),
               "allocate device memory");
    return memory;
  }

  void give_back(void* memory, void* stream) noexcept override {
    cudaFreeAsync(memory, static_cast<cudaStream_t>(stream));
  }

  void* work_stream() const noexcept override { return cudaStreamLegacy; }

  void* new_stream() override {
    cudaStream_t stream = nullptr;
    check_cuda(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "create a stream");
    return stream;
  }

  void release_stream(void* stream) noexcept override {
    cudaStreamDestroy(static_cast<cudaStream_t>(stream));
  }

  void* allocate_pinned(size_t bytes) override {
    void* memory = nullptr;
    check_cuda(cudaMallocHost(&memory, bytes), "allocate pinned memory");
    return memory;
  }

  void pin(void* memory, size_t bytes) override {
    check_cuda(cudaHostRegister(memory, bytes, cudaHostRegisterPortable), "pin memory");
  }

  void start_copy(void* to, const void* from, size_t bytes, Direction direction,
                  void* stream) override {
    check_cuda(
        cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, static_cast<cudaStream_t>(stream)),
        "start a copy");
    if (direction == Direction::Within) return;
    count(direction == Direction::ToDevice ? Counter::BytesToDevice : Counter::BytesToHost, bytes,
          simulated);
  }

  void* new_event() override {
    cudaEvent_t event = nullptr;
    check_cuda(cudaEventCreateWithFlags(&event, cudaEventDisableTiming), "create an event");
    return event;
  }

  void release_event(void* event) noexcept override {
    cudaEventDestroy(static_cast<cudaEvent_t>(event));
  }

  void record(void* event, void* stream) override {
    check_cuda(cudaEventRecord(static_cast<cudaEvent_t>(event), static_cast<cudaStream_t>(stream)),
               "record an event");
  }

  void wait_in_stream(void* stream, void* event) override {
    check_cuda(
        cudaStreamWaitEvent(static_cast<cudaStream_t>(stream), static_cast<cudaEvent_t>(event)),
        "order two streams");
  }

  void wait_on_host(void* event) override {
    check_cuda(cudaEventSynchronize(static_cast<cudaEvent_t>(event)), "wait for the device");
  }

  void wait_for_stream(void* stream) override {
    check_cuda(cudaStreamSynchronize(static_cast<cudaStream_t>(stream)), "wait for the device");
  }

  void call_in_stream(void (*function)(void*), void* argument, void* stream) override {
    check_cuda(cudaLaunchHostFunc(static_cast<cudaStream_t>(stream), function, argument),
               "enqueue work for the host");
  }

  bool is_capturing(void* stream) override {
    cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
    check_cuda(cudaStreamIsCapturing(static_cast<cudaStream_t>(stream), &capture),
               "use the stream");
    return capture != cudaStreamCaptureStatusNone;
  }

  void allow_reads(void* memory, size_t bytes) noexcept override { mark_readable(memory, bytes); }

  size_t gap_bytes() const noexcept override { return simulated ? 128 : 0; }

  void open_buffer(void* buffer, size_t bytes, size_t gap) noexcept override {
    mark_fresh(buffer, bytes);
    fence_off(static_cast<char*>(buffer) + bytes, gap);
  }

  void close_workspace(void* workspace, size_t bytes) noexcept override {
    mark_fresh(workspace, bytes);
  }

 private:
  static constexpr int most_pools = 64;

  // Unlike the default pool, ours keeps its memory when a stream is synchronised.
  cudaMemPool_t pool_of(int device) {
    cudaMemPool_t pool = pools_[device].load();
    if (pool != nullptr) return pool;
    cudaMemPoolProps properties = {};
    properties.allocType = cudaMemAllocationTypePinned;
    properties.location.type = cudaMemLocationTypeDevice;
    properties.location.id = device;
    cudaMemPool_t fresh = nullptr;
    check_cuda(cudaMemPoolCreate(&fresh, &properties), "create a pool for workspaces");
    uint64_t keep = UINT64_MAX;
    cudaMemPoolSetAttribute(fresh, cudaMemPoolAttrReleaseThreshold, &keep);
    if (pools_[device].compare_exchange_strong(pool, fresh)) return fresh;
    cudaMemPoolDestroy(fresh);
    return pool;
  }

  std::atomic<cudaMemPool_t> pools_[most_pools] = {};
};

inline CudaDevice cuda_device;

// Ahead of the constructors of the program's own objects.
__attribute__((constructor(101))) static void offer_cuda_device() { offer_device(cuda_device); }

struct Grid {
  Grid(int64_t blocks, int threads, int64_t shared_bytes = 0)
      : blocks(blocks), threads(threads), shared_bytes(shared_bytes) {}

  Grid in_clusters(int count) {
    cluster = count;
    return *this;
  }

  // Teams of this many blocks wait for each other.
  Grid in_teams(int count) {
    team = count;
    return *this;
  }

  Grid in_elastic_teams(int count, bool is_cooperative) {
    return is_cooperative ? in_teams(count) : in_clusters(count);
  }

  int64_t blocks;
  int threads;
  int64_t shared_bytes;
  int cluster = 1;
  int team = 1;
};

// The largest grid of such teams. The memory through which they meet is laid out for it.
constexpr int most_cooperating_blocks = 528;

inline int device_attribute(cudaDeviceAttr attribute) {
  int value = 0;
  check_cuda(cudaDeviceGetAttribute(&value, attribute, cuda_device.current()), "query the GPU");
  return value;
}

// The most shared memory that a block can have on the current GPU.
inline int shared_limit() { return device_attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin); }

// Asks for all there is, since another thread may be about to launch with more than we need.
inline void allow_shared_memory(const void* kernel, int64_t bytes) {
  const int most = shared_limit();
  if (bytes > most) {
    fail(PARAC_DEVICE_ERROR, "a block needs %lld bytes of shared memory, but this GPU has %d",
         static_cast<long long>(bytes), most);
  }
  check_cuda(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, most),
             "reserve shared memory");
}

constexpr int portable_cluster = 8;

inline void allow_large_clusters(const void* kernel) {
  check_cuda(cudaFuncSetAttribute(kernel, cudaFuncAttributeNonPortableClusterSizeAllowed, 1),
             "allow large clusters");
}

// The whole teams that the GPU can run at once take the grid's work in turns.
inline int64_t resident_blocks(const void* kernel, const Grid& grid) {
  int each = 0;
  check_cuda(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&each, kernel, grid.threads,
                                                           static_cast<size_t>(grid.shared_bytes)),
             "query the GPU");
  const int64_t all = int64_t{each} * device_attribute(cudaDevAttrMultiProcessorCount);
  return all < grid.blocks ? all / grid.team * grid.team : grid.blocks;
}

// `attribute` must outlive the result.
inline cudaLaunchConfig_t prepare_launch(const void* kernel, Grid grid,
                                         cudaLaunchAttribute& attribute) {
  constexpr int64_t default_shared_bytes = 48 << 10;
  if (grid.blocks > INT32_MAX) {
    fail(PARAC_ARITHMETIC_ERROR, "the sizes need %lld blocks, which overflows a grid",
         static_cast<long long>(grid.blocks));
  }
  if (grid.shared_bytes > default_shared_bytes) allow_shared_memory(kernel, grid.shared_bytes);
  if (grid.cluster > portable_cluster) allow_large_clusters(kernel);
  if (grid.cluster > 1) {
    attribute.id = cudaLaunchAttributeClusterDimension;
    attribute.val.clusterDim = {static_cast<unsigned>(grid.cluster), 1, 1};
  } else if (grid.team > 1) {
    grid.blocks = resident_blocks(kernel, grid);
    attribute.id = cudaLaunchAttributeCooperative;
    attribute.val.cooperative = 1;
  }
  cudaLaunchConfig_t config = {};
  config.gridDim = dim3(static_cast<unsigned>(grid.blocks));
  config.blockDim = dim3(static_cast<unsigned>(grid.threads));
  config.dynamicSmemBytes = static_cast<size_t>(grid.shared_bytes);
  config.attrs = &attribute;
  config.numAttrs = attribute.id == cudaLaunchAttributeIgnore ? 0 : 1;
  return config;
}

template <typename... Parameters, typename... Arguments>
void launch(void (*kernel)(Parameters...), Grid grid, cudaStream_t stream, Arguments... arguments) {
  if (grid.blocks <= 0) return;
  cudaLaunchAttribute attribute = {};
  cudaLaunchConfig_t config =
      prepare_launch(reinterpret_cast<const void*>(kernel), grid, attribute);
  config.stream = stream;
  const Running running(Running::Code::Kernel);
  check_cuda(cudaLaunchKernelEx(&config, kernel, arguments...), "launch a kernel");
  count(Counter::Launches, 1, simulated);
}

}  // namespace parac

#pragma GCC visibility pop
