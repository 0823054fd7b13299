#include <catch2/catch.hpp>

#include "tests/frontend/reading.h"

namespace paracc::tests {
namespace {

Reading read_with(const std::string& pragma) {
  return read_text(
      "const int W = 32;\n"
      "kernel f(in float x[R][C], int n, inout float y[R][C]) {\n"
      "  const long cells = R * C;\n"
      "  float sum = 0;\n" +
      pragma +
      "\n"
      "  rows: for (r in R, c in C) { float t[4] = {x[r][c], 1, 2, 3}; sum += t[0]; }\n"
      "}\n");
}

void check_reads_as(const std::string& pragma, const std::string& clauses) {
  const Reading reading = read_with(pragma);
  CHECK(reading.messages.empty());
  CHECK_THAT(reading.ir, Catch::Contains("#pragma opi " + clauses + "\n"));
}

}  // namespace

TEST_CASE("every clause prints as it is written") {
  for (const std::string clauses :
       {"team(thread)", "team(warp, iterations: 8)", "team(block) threads(1024)",
        "team(cluster) cluster(4)", "team(blocks(3))", "team(grid)", "sequential", "tile(16, 10)",
        "interchange(c, r) collapse(2) skew(c, r)", "fuse distribute",
        "unroll(4) vectorize(8) coarsen(2, 3)", "cache(x: shared) cache(y: register)",
        "place(t: global)", "specialize(C: 64, 128) specialize(n: -1, 0)",
        "reduce(sum: tree) reduce(y: atomic) reduce(sum: ordered)", "privatize(y: shared)",
        "when(C <= 1024 && n > 0) team(warp)"}) {
    check_reads_as("#pragma opi " + clauses, clauses);
  }
}

TEST_CASE("values are constant expressions, and tune gives its first") {
  check_reads_as("#pragma opi threads(W > 8 ? max(W, 2) * 2 : 1)", "threads(64)");
  check_reads_as("#pragma opi tile(tune(8, W), (4)) team(tune(blocks(tune(2, 4)), warp))",
                 "tile(8, 4) team(blocks(2))");
  check_reads_as("#pragma opi cache(x: tune(register, shared))", "cache(x: register)");
  check_reads_as("#pragma opi fuse when(cells < W)", "when(R * C < 32) fuse");
}

TEST_CASE("a directive may be spaced, continued and commented") {
  check_reads_as("\t#  pragma\topi team ( warp , iterations : 2 ) // why",
                 "team(warp, iterations: 2)");
  check_reads_as("#pragma opi fuse \\\r\n  /* a\n b */ unroll(2), distribute",
                 "fuse unroll(2) distribute");
}

TEST_CASE("a directive may follow the label, and stand before any kind of loop") {
  const Reading reading = read_text(
      "kernel f(int n) {\n"
      "  first:\n"
      "#pragma opi unroll(2)\n"
      "  for (int i = 0; i < n; i++) {}\n"
      "#pragma opi reduce(n: ordered)\n"
      "  do n--; while (n > 0);\n"
      "}");
  CHECK_THAT(reading.ir, Catch::Contains("unroll(2)") && Catch::Contains("reduce(n"));
}

}  // namespace paracc::tests
