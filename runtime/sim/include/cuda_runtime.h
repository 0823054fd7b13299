// Stand-in for CUDA's main header: with it a .cu file is host C++ that runs on the simulator.
#pragma once

#include <stdio.h>
#include <string.h>

#include "cuda_runtime_api.h"
#include "device_functions.h"
#include "math_functions.h"
#include "parac_sim.h"

#define __host__
#define __device__
#define __constant__
#define __grid_constant__
#define __forceinline__ inline
#define __align__(bytes) __attribute__((aligned(bytes)))
// One section holds all static shared variables, so the simulator knows them by address.
#define __shared__ static __attribute__((section("parac_shared"), aligned(128)))

// The simulator's plugin for Clang reads the annotations. Other compilers see only host code.
#ifdef __clang__
#define __global__ __attribute__((annotate("parac_kernel")))
#define __launch_bounds__(...) \
  __attribute__((annotate("parac_bounds", ::parac::sim::LaunchBounds(__VA_ARGS__))))
#define PARAC_UNCHECKED __attribute__((no_sanitize("thread", "coverage")))
#else
#define __global__
#define __launch_bounds__(...)
#define PARAC_UNCHECKED
#endif

namespace parac::sim {

struct LaunchBounds {
  constexpr explicit LaunchBounds(long threads, long blocks_per_sm = 0, long cluster_blocks = 0)
      : threads(threads), blocks_per_sm(blocks_per_sm), cluster_blocks(cluster_blocks) {}

  long threads;
  long blocks_per_sm;
  long cluster_blocks;
};

// What hardware.cuh builds on.
unsigned char* shared_memory();
unsigned cluster_rank();
unsigned cluster_size();
void cluster_sync();
void* peer_shared(const void* address, unsigned rank);
void grid_sync();
void fail_assertion(const char* message);
void fence_off(void* device_address, size_t bytes);
void mark_fresh(void* device_address, size_t bytes);
void mark_readable(void* device_address, size_t bytes);

// Runs `call` on a copy of the arguments, once for each thread of the grid.
cudaError_t launch(const cudaLaunchConfig_t* config, const void* kernel, void (*call)(void*),
                   const void* arguments, size_t bytes);

template <class Body>
PARAC_UNCHECKED void call_body(void* body) {
  (*static_cast<Body*>(body))();
}

template <class... Parameters>
struct Launcher {
  // NOLINTNEXTLINE(bugprone-sizeof-expression): a pointer takes its own size
  static_assert((sizeof(Parameters) + ... + 0) <= 32764, "a GPU takes no more bytes of parameters");

  static cudaError_t run(const cudaLaunchConfig_t* config, void (*kernel)(Parameters...),
                         Parameters... values) {
    // Unchecked, because each thread copies its arguments out of host memory. Inlined, because
    // each access walks the frames above it.
    auto body = [=]() PARAC_UNCHECKED __attribute__((always_inline)) { kernel(values...); };
    return launch(config, reinterpret_cast<const void*>(kernel), call_body<decltype(body)>, &body,
                  sizeof body);
  }
};

}  // namespace parac::sim

#undef PARAC_UNCHECKED

template <class... Parameters, class... Arguments>
cudaError_t cudaLaunchKernelEx(const cudaLaunchConfig_t* config, void (*kernel)(Parameters...),
                               Arguments&&... arguments) {
  return parac::sim::Launcher<Parameters...>::run(config, kernel,
                                                  static_cast<Arguments&&>(arguments)...);
}

namespace parac::sim {

// What `paracc cc` makes of <<<...>>>.
class Configured {
 public:
  template <class Launch>
  struct WithArguments {
    Launch launch;
    template <class... Parameters>
    friend void operator*(void (*kernel)(Parameters...), const WithArguments& call) {
      call.launch(kernel);
    }
  };

  Configured(dim3 grid, dim3 block, size_t shared_bytes = 0, cudaStream_t stream = nullptr)
      : config_{grid, block, shared_bytes, stream, nullptr, 0} {}

  template <class... Arguments>
  auto operator()(Arguments... arguments) const {
    const auto launch = [=, this](auto* kernel) {
      cudaLaunchKernelEx(&config_, kernel, arguments...);
    };
    return WithArguments<decltype(launch)>{launch};
  }

 private:
  cudaLaunchConfig_t config_;
};

}  // namespace parac::sim

template <class Kernel>
cudaError_t cudaFuncSetAttribute(Kernel* kernel, cudaFuncAttribute attribute, int value) {
  return cudaFuncSetAttribute(reinterpret_cast<const void*>(kernel), attribute, value);
}

template <class Kernel>
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, Kernel kernel, int threads,
                                                          size_t shared_bytes) {
  return cudaOccupancyMaxActiveBlocksPerMultiprocessor(
      blocks, reinterpret_cast<const void*>(kernel), threads, shared_bytes);
}

template <class T>
cudaError_t cudaMalloc(T** pointer, size_t bytes) {
  return cudaMalloc((void**)pointer, bytes);
}

template <class T>
cudaError_t cudaMallocAsync(T** pointer, size_t bytes, cudaStream_t stream) {
  return cudaMallocAsync((void**)pointer, bytes, stream);
}

template <class T>
cudaError_t cudaMallocFromPoolAsync(T** pointer, size_t bytes, cudaMemPool_t pool,
                                    cudaStream_t stream) {
  return cudaMallocFromPoolAsync((void**)pointer, bytes, pool, stream);
}
