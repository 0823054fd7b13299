// real_cuda.sh checks what nvcc makes of the same kernels.
#include <catch2/catch.hpp>

#include "tests/sim/greedy.h"
#include "tests/sim/launch.h"

using Catch::Contains;

TEST_CASE("__shared__ variables count against a block's shared memory") {
  const Buffer<int> out(1);
  cudaFuncAttributes attributes{};
  check(cudaFuncGetAttributes(&attributes, reinterpret_cast<const void*>(declare_40_kib)));
  CHECK(attributes.sharedSizeBytes == 40960);
  CHECK(launch(declare_40_kib, {1, 1, 8193}, out.data()) == cudaErrorInvalidValue);
  CHECK_THAT(parac_sim_fault(), Contains("exceed the 8192") && Contains("beside 40960"));
  CHECK(out.read()[0] == 0);
  CHECK(launch(declare_40_kib, {1, 1, 8192}, out.data()) == cudaSuccess);

  int blocks = 0;
  check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, declare_40_kib, 32, 0));
  CHECK(blocks == 228 / 41);

  const auto dynamic = cudaFuncAttributeMaxDynamicSharedMemorySize;
  constexpr int rest = (227 - 40) << 10;
  CHECK(cudaFuncSetAttribute(declare_40_kib, dynamic, rest + 1) == cudaErrorInvalidValue);
  check(cudaFuncSetAttribute(declare_40_kib, dynamic, rest));
  CHECK(launch(declare_40_kib, {1, 1, rest}, out.data()) == cudaSuccess);
}

TEST_CASE("__shared__ variables cannot opt in to more than 48 KiB") {
  const Buffer<int> out(1);
  CHECK(launch(declare_52_kib, {1, 1}, out.data()) == cudaErrorInvalidValue);
  CHECK_THAT(parac_sim_fault(), Contains("53248 bytes of __shared__ variables exceed 49152"));
}

TEST_CASE("the __shared__ variables of a called function count too") {
  const Buffer<int> out(1);
  CHECK(launch(call_for_40_kib, {1, 1, 8193}, out.data()) == cudaErrorInvalidValue);
  CHECK_THAT(parac_sim_fault(), Contains("too much shared memory") && Contains("beside 40960"));
  CHECK(launch(call_for_40_kib, {1, 1, 8192}, out.data()) == cudaSuccess);
}

TEST_CASE("a large block of a kernel with no bounds must have room for its variables") {
  const Buffer<float> values(size_t{1024} * 80);
  CHECK(launch(hold_16, {1, 1024}, values.data(), 1) == cudaSuccess);
  CHECK(launch(hold_80, {1, 512}, values.data(), 1) == cudaSuccess);
  CHECK(launch(hold_80, {1, 1024}, values.data(), 1) == cudaErrorLaunchOutOfResources);
  CHECK_THAT(parac_sim_fault(),
             Contains("leaves each 64 registers") && Contains("__launch_bounds__(1024)"));
  CHECK(launch(hold_80_within_bounds, {1, 1024}, values.data(), 1) == cudaSuccess);
  CHECK(launch(hold_80_within_named_bounds, {1, 1024}, values.data(), 1) == cudaSuccess);
}
