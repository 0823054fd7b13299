#include <catch2/catch.hpp>

#include "tests/sim/planted.h"

using Catch::Contains;

TEST_CASE("a planted fault is caught at its line, and its corrected twin passes") {
  for (const Planted& example : planted_examples()) {
    DYNAMIC_SECTION(example.name) {
      {
        const Buffer<int> data(Planted::ints);
        const cudaError_t error = launch(example.kernel, example.shape, data.data(), true);
        const std::string message = cudaGetErrorString(error);
        REQUIRE(error != cudaSuccess);
        CHECK_THAT(message, Contains(std::string("in kernel ") + example.name + ", block "));
        for (const std::string& words : example.words) CHECK_THAT(message, Contains(words));
      }
      // Each launch runs its threads in another order.
      for (int order = 0; order < 8; ++order) {
        const Buffer<int> data(Planted::ints);
        CHECK_NOTHROW(check(launch(example.kernel, example.shape, data.data(), false)));
      }
    }
  }
}

TEST_CASE("with no mark in its function, a fault is placed in the .cu file") {
  const Buffer<int> data(1);
  CHECK_THROWS_WITH(check(launch(copy_one_unmarked, {1, 1}, data.data() + 1, data.data())),
                    Contains("planted.cu:" + std::to_string(unmarked_line) + ": error: out of"));
}

TEST_CASE("a fault fails later calls until its message is read") {
  const Buffer<int> data(2);
  REQUIRE(launch(copy_one, {1, 1}, data.data() + 2, data.data()) == cudaErrorIllegalAddress);
  CHECK(cudaGetLastError() == cudaErrorIllegalAddress);
  CHECK(cudaDeviceSynchronize() == cudaErrorIllegalAddress);
  CHECK(launch(copy_one, {1, 1}, data.data() + 1, data.data()) == cudaErrorIllegalAddress);
  CHECK_THAT(parac_sim_fault(), Catch::StartsWith("planted.parac:900: error: out of bounds"));
  CHECK(launch(copy_one, {1, 1}, data.data() + 1, data.data()) == cudaSuccess);
}
