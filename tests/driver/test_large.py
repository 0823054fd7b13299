"""Matrices of over 2^31 elements, which `ref` has no room for, and files past a limit."""

import re
import resource
from pathlib import Path

import pytest

SPARSE = """
kernel sparse(in float x[K], long rows, long width, out float y[K]) {
  char big[rows][width];
  for (r in rows, k in K) big[r][width - 1 - k] = x[k] + 10 * r;
  for (k in K) y[k] = big[rows - 1][width - K + k] + big[0][width - 1];
}
"""


def test_offsets_pass_32_bits(paracc):
    paracc.write("sparse.parac", SPARSE)
    paracc("run", "sparse.parac", "x=x.npy", "rows=2", "width=1100000000", "--device=sim",
           "--out-dir=out")
    assert paracc.load("out/y.npy").tolist() == [14, 13, 12, 11, 10]


def test_the_cpu_runs_a_loop_of_over_2_to_the_31(paracc):
    paracc.write("count.parac", """kernel count(long n, out long total, out uchar last) {
      uchar big[n];
      for (i in n) big[i] = i % 4;
      total = 0;
      for (i in n) total += big[n - 1 - i];
      last = big[n - 1];
    }""")
    paracc("run", "count.parac", f"n={(1 << 31) + 8}", "--device=cpu")
    assert (paracc.load("total.npy"), paracc.load("last.npy")) == (6 * ((1 << 29) + 2), 3)


@pytest.mark.parametrize("count, is_narrow", [(1 << 20, True), (1 << 31, False), (1 << 45, False)])
def test_the_launcher_widens_the_indices_and_keeps_the_grid_legal(paracc, count, is_narrow):
    account = paracc("explain", "scale.parac", f"N={count}").stdout
    assert f"for 32-bit indices: {'yes' if is_narrow else 'no'}" in account
    blocks, = re.findall(r"launch \w+: (\d+) blocks", account)
    assert 0 < int(blocks) < 1 << 31


@pytest.mark.parametrize("schedule", [[], ["--schedule=long.opi"]])
def test_a_file_of_too_many_tokens_is_refused_in_little_memory(paracc, schedule):
    paracc.write("long.opi" if schedule else "scale.parac", "(" * (15 << 20))
    done = paracc("scale.parac", *schedule, status=1,
                  preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (1 << 29, 1 << 29)))
    assert "1:1000001: error: the file passes the limit of 1,000,000 tokens" in done.stderr


@pytest.mark.parametrize("last, message", [
    ("int t" + "[1]" * 9 + ";", "'t' has rank 9, and the limit is 8"),
    ("{" * 300 + "}" * 300, "statements pass the nesting limit of 256")], ids=["rank", "nesting"])
def test_the_parse_tree_of_a_long_file_is_never_held_whole(paracc, last, message):
    paracc.write("long.parac", f"kernel f(out int y[N]) {{{'y[0] = y[0] + 1; ' * 82000}{last}}}")
    done = paracc("long.parac", status=1,
                  preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (3 << 27, 3 << 27)))
    assert message in done.stderr


def test_a_table_for_each_thread_does_not_cost_ordinary_calls_their_32_bit_indices(paracc):
    source = Path(__file__).parents[1] / "programs/scheduler/large_scratch.parac"
    account = paracc("explain", source, "--kernel=distances", "B=4", "M=200", "N=200").stdout
    assert "for 32-bit indices: yes" in account and ": 4 blocks of 256 threads" in account


def test_over_a_hundred_errors_in_one_value_are_refused_like_one(paracc):
    value = "".join(f"a{count}=" for count in range(120)) + "1"
    paracc.write("fill.parac",
                 "const int K = 1; kernel fill(out int y[N]) { rows: for (i in N) y[i] = K; }")
    assert "[bad-override]" in paracc("fill.parac", f"-DK={value}", status=1).stderr
    paracc.write("fill.opi", f"opi 1\nkernel fill {{\n  rows: when({value}) unroll(2)\n}}\n")
    assert "unknown name 'a0'" in paracc("fill.parac", "--schedule=fill.opi", status=1).stderr


@pytest.mark.parametrize("count, message", [(64, "limit of 64 versions"),
                                            (65, "limit of 64 lines"), (5000, "limit of 64 lines")])
def test_a_ladder_of_conditions_is_refused_once(paracc, count, message):
    lines = "".join(f"#pragma opi when(N > {n}) threads(64)\n" for n in range(count))
    paracc.write("ladder.parac", f"kernel k(out int y[N]) {{\n{lines}for (i in N) y[i] = 1;\n}}")
    said = paracc("ladder.parac", status=1).stderr
    assert message in said and said.count("error:") == 1


def test_each_loop_of_a_distributed_nest_has_its_own_limit_of_versions(paracc):
    rows = "".join(f"for (j in W) a[i][j] += {n};\n" for n in range(70))
    paracc.write("many.parac", "kernel k(inout int a[H][W]) {\n#pragma opi distribute\n"
                 f"for (i in H) {{\n{rows}}}}}")
    paracc("many.parac", "-o", "many.cu")
    assert paracc.text("many.cu").count("__global__") >= 70


def test_the_text_of_a_time_loop_grows_with_its_nests_and_no_faster(paracc):
    def length(count):
        sums = "".join(f"for (i in {n}:N) z[{n}] += x[i][t];\n" for n in range(count))
        paracc.write("sums.parac",
                     f"kernel k(in float x[N][T], inout float z[N]) {{ for (t in T) {{\n{sums}}}}}")
        paracc("sums.parac", "-o", "sums.cu", "-Wno-runs-in-order")
        return len(paracc.text("sums.cu"))
    assert length(100) < 11 * length(10)
