// Each expected count is derived in the comment beside it. A sector is 32 bytes.
#include <catch2/catch.hpp>
#include <numeric>

#include "tests/sim/counted.h"
#include "tests/sim/launch.h"

namespace {

template <class Kernel, class... Arguments>
Counts cost(Kernel kernel, const Shape& shape, Arguments... arguments) {
  return counts_of([&] { check(launch(kernel, shape, arguments...)); });
}

template <class T>
uint64_t sectors_read(int first, int stride) {
  const Buffer<T> x(1024);
  return cost(read_global<T>, {1, 32}, x.data(), first, stride)["global_read_bytes"] / 32;
}

template <class T>
uint64_t conflicts(int stride) {
  Counts counts = cost(write_shared<T>, {1, 32, 8192}, stride);
  CHECK(counts["shared_requests"] == 1);
  return counts["shared_conflicts"];
}

}  // namespace

TEST_CASE("transposes") {
  // 64 x 64 floats are 16,384 bytes, and take 4 blocks, 128 warps.
  std::vector<float> values(4096);
  std::iota(values.begin(), values.end(), 0.0F);
  const Buffer<float> x(values);
  const Buffer<float> y(4096);
  const Shape shape{{2, 2}, {32, 32}, sizeof(float) * 32 * 33};

  SECTION("directly, each lane writes a sector of its own") {
    Counts counts = cost(transpose_directly, shape, x.data(), y.data(), 64);
    CHECK(counts["global_read_bytes"] == 16384);
    CHECK(counts["global_write_bytes"] == 4096 * 32);
    CHECK(counts["global_accesses"] == 2 * 4096);
    CHECK(counts["span"] == 2);
    CHECK(counts["busiest_sm_bytes"] == (16384 + 4096 * 32) / 4);
  }
  SECTION("a column of a 32-wide tile lies in one bank: 31 extra passes a warp") {
    Counts counts = cost(transpose_by_tile, shape, x.data(), y.data(), 64, 32);
    CHECK(counts["global_read_bytes"] == 16384);
    CHECK(counts["global_write_bytes"] == 16384);
    CHECK(counts["shared_requests"] == 2 * 128);
    CHECK(counts["shared_conflicts"] == 128 * 31);
    CHECK(counts["span"] == 4);
    CHECK(counts["barriers"] == 1);
  }
  SECTION("padding spreads the column over the banks") {
    CHECK(cost(transpose_by_tile, shape, x.data(), y.data(), 64, 33)["shared_conflicts"] == 0);
  }
  CHECK(y.read()[3 * 64 + 40] == 40 * 64 + 3);
}

TEST_CASE("sectors of one request") {
  CHECK(sectors_read<float>(0, 0) == 1);    // One address.
  CHECK(sectors_read<float>(0, 1) == 4);    // Bytes 0 to 127.
  CHECK(sectors_read<float>(1, 1) == 5);    // Bytes 4 to 131.
  CHECK(sectors_read<float>(0, 2) == 8);    // Every other word of 256 bytes.
  CHECK(sectors_read<float>(0, 8) == 32);   // One word of each sector.
  CHECK(sectors_read<short>(0, 1) == 2);    // 64 bytes.
  CHECK(sectors_read<float4>(0, 1) == 16);  // 512 bytes.
}

TEST_CASE("a wide access is one access") {
  const Buffer<float4> x(32);
  CHECK(cost(read_global<float4>, {1, 32}, x.data(), 0, 1)["span"] == 1);
}

TEST_CASE("bank conflicts of one request") {
  CHECK(conflicts<float>(1) == 0);
  CHECK(conflicts<float>(2) == 1);    // Two words in each even bank.
  CHECK(conflicts<float>(3) == 0);    // 3 is prime to 32.
  CHECK(conflicts<float>(32) == 31);  // All in bank 0.
  CHECK(conflicts<short>(1) == 0);    // Two lanes share each word.
  CHECK(conflicts<double>(1) == 0);   // The two passes that 256 bytes need.
  CHECK(conflicts<double>(2) == 2);   // Each half of the warp takes two passes.
  CHECK(conflicts<float4>(1) == 0);   // The four passes that 512 bytes need.
  CHECK(conflicts<float4>(8) == 28);  // Each quarter takes eight.
}

TEST_CASE("lanes that read one word share a pass") {
  // The write puts 32 words in bank 0, for 31 extra passes; the read asks for 1 or 4 of them.
  CHECK(cost(broadcast, {1, 32, 4096}, 1)["shared_conflicts"] == 31);
  CHECK(cost(broadcast, {1, 32, 4096}, 4)["shared_conflicts"] == 31 + 3);
}

TEST_CASE("divergent lanes") {
  const Buffer<int> x(1024);
  SECTION("a loop that lanes leave one by one") {
    // Round i has lanes i to 31, in 4 - i / 8 sectors: 8 * (4 + 3 + 2 + 1) in all.
    Counts counts = cost(triangle, {1, 32}, x.data());
    CHECK(counts["global_read_bytes"] == 80 * 32);
    CHECK(counts["span"] == 32);
  }
  SECTION("even and odd lanes read in alternate rounds, so they never share a request") {
    // Each round touches all 4 sectors. There are far more rounds than a trace holds.
    CHECK(cost(alternate, {1, 32}, x.data(), 1000)["global_read_bytes"] == 1000 * 4 * 32);
  }
  SECTION("two branches make a request each, and the lanes then meet again") {
    CHECK(cost(branch_then_join, {1, 32}, x.data())["global_read_bytes"] == 3 * 4 * 32);
  }
  SECTION("a partial warp") {
    // 100 ints end in the 13th sector.
    CHECK(cost(branch_then_join, {1, 100}, x.data())["global_read_bytes"] == 3 * 13 * 32);
  }
}

TEST_CASE("atomics") {
  const Buffer<int> bins(32);
  // In shared memory, 8 lanes update each of 4 words in turn. In global, the 4 share a sector.
  Counts counts = cost(count_in_bins, {1, 32}, bins.data(), 4);
  CHECK(counts["shared_requests"] == 2);
  CHECK(counts["shared_conflicts"] == 7);
  CHECK(counts["global_write_bytes"] == 32);
  CHECK(counts["global_read_bytes"] == 0);
  CHECK(bins.read()[3] == 8);
}

TEST_CASE("the busiest SM") {
  // A block costs 32 bytes, and 128 a row. The 133rd joins an SM that has a block of one row.
  std::vector<int> rows(133, 1);
  rows.front() = 5;
  rows.back() = 10;
  const Buffer<int> x(32);
  const Buffer<int> rows_of_block(rows);
  CHECK(cost(read_rows, {133, 32}, x.data(), rows_of_block.data())["busiest_sm_bytes"] ==
        (32 + 128) + (32 + 1280));
}

TEST_CASE("barriers") {
  // Block 1 passes two of its own, one of the cluster and two of the grid.
  Counts counts = cost(pass_barriers, {4, 64, 0, 2, true});
  CHECK(counts["barriers"] == 5);
  CHECK(counts["grid_barriers"] == 2);
}

TEST_CASE("launches and transfers add up") {
  Counts counts = counts_of([] {
    const Buffer<int> x(1024);
    check(cudaMemset(x.data(), 0, 16));
    for (int i = 0; i < 2; ++i) check(launch(triangle, {1, 32}, x.data()));
    int first = 0;
    check(cudaMemcpy(&first, x.data(), 4, cudaMemcpyDeviceToHost));
  });
  CHECK(counts["launches"] == 3);
  CHECK(counts["span"] == 64);
  CHECK(counts["bytes_to_device"] == 4096);
  CHECK(counts["bytes_to_host"] == 4);
}
