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
  CHECK_THAT(parac_sim_fault(), Contains("launch refused") && Contains("beside 40960"));
  CHECK(launch(call_for_40_kib, {1, 1, 8192}, out.data()) == cudaSuccess);
}

TEST_CASE("so do those of a function that is not called this time") {
  const Buffer<int> out(1);
  CHECK(launch(choose_40_kib, {1, 1, 8193}, out.data(), false) == cudaErrorInvalidValue);
  CHECK_THAT(parac_sim_fault(), Contains("launch refused") && Contains("beside 40960"));
  CHECK(launch(choose_40_kib, {1, 1, 8192}, out.data(), false) == cudaSuccess);
}

TEST_CASE("those that constants rule out do not") {
  const Buffer<int> out(1);
  CHECK(launch(rule_out_40_kib, {1, 1, 48 << 10}, out.data()) == cudaSuccess);
}

TEST_CASE("those of another file count once they are touched") {
  const Buffer<int> out(1);
  CHECK(launch(call_elsewhere_for_40_kib, {1, 1, 8193}, out.data()) == cudaErrorInvalidValue);
  CHECK_THAT(parac_sim_fault(), Contains("too much shared memory") && Contains("beside 40960"));
  CHECK(launch(call_elsewhere_for_40_kib, {1, 1, 8192}, out.data()) == cudaSuccess);
}

TEST_CASE("launch bounds may be any constant expression") {
  const auto [kernel, most] = GENERATE(table<void (*)(), unsigned>({{bounded_by_constants, 96},
                                                                    {bounded_to_2_warps, 64},
                                                                    {bounded_to_5_warps, 160},
                                                                    {bounded_to_7_warps, 224}}));
  CHECK(launch(kernel, {1, most + 1}) == cudaErrorLaunchOutOfResources);
  CHECK_THAT(parac_sim_fault(), Contains("__launch_bounds__(" + std::to_string(most) + ")"));
  CHECK(launch(kernel, {1, most}) == cudaSuccess);
}

TEST_CASE("the third launch bound limits a cluster") {
  CHECK(launch(bounded_by_constants, {4, 1, 0, 4}) == cudaErrorInvalidClusterSize);
  CHECK_THAT(parac_sim_fault(), Contains("exceeds the 2 that __launch_bounds__ allows"));
  CHECK(launch(bounded_by_constants, {4, 1, 0, 2}) == cudaSuccess);
}

TEST_CASE("only a kernel can be launched") {
  CHECK(launch(+[] {}, {1, 1}) == cudaErrorInvalidDeviceFunction);
  CHECK_THAT(parac_sim_fault(), Contains("not __global__"));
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
