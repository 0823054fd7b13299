#!/usr/bin/env python3
"""Times paracc on programs of two lengths, and fails if the time grows faster than the length."""

import argparse
import resource
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path


def repeated(count: int, text: str) -> str:
    return "".join(text.replace("@", str(n)).replace("$", str(n + 1)) + "\n" for n in range(count))


def kernel(parameters: str, body: str, name: str = "many") -> str:
    return f"kernel {name}({parameters}) {{\n{body}}}\n"


GRIDS = "inout float a[H][W], inout float b[H][W]"
SWEEPS = """for (i in 1:H, j in 1:W) b[i][j] = a[i - 1][j] + a[i][j - 1] * @;
for (i in 1:H, j in 1:W) a[i][j] = b[i - 1][j] + b[i][j - 1] * @;"""
ROWS = """for (r in H) {
  float sum = @;
  for (c in W) sum += a[r][c];
  for (c in W) b[H - 1 - r][c] = a[r][c] / sum;
}
a[0][0] = b[0][0];"""
REGION = """int i@;
#pragma scop
const float step@ = @;
for (i@ = 0; i@ < n; i@++) x[i@] += step@;
#pragma endscop"""

SHAPES: dict[str, Callable[[int], str]] = {
    "stencils": lambda count: kernel(GRIDS, repeated(count // 2, SWEEPS)),
    "updates": lambda count: kernel(
        GRIDS, repeated(count, "for (i in H, j in W) a[i][j] = a[i][j] * b[i][j] + @;")),
    "temporaries": lambda count: kernel(
        "in float t0[N], out float y[N]",
        repeated(count, "float t$[N]; for (i in N) t$[i] = t@[i] * 2 + @;")
        + f"for (i in N) y[i] = t{count}[i];\n"),
    "reductions": lambda count: kernel(
        f"in float x[N], out float y[{count}]",
        repeated(count, "float s@ = 0; for (i in N) s@ += x[i] * @; y[@] = s@;")),
    "kept sums": lambda count: kernel(
        f"in float x[N], out float y[{count}]",
        repeated(count, "float s@ = 0;") + repeated(count, "for (i in N) s@ += x[i] * @;")
        + repeated(count, "y[@] = s@;")),
    "calls": lambda count: "static " + kernel(GRIDS, repeated(1, SWEEPS), "sweep")
    + kernel(GRIDS, repeated(count // 2, "sweep(a, b);")),
    "tiles": lambda count: kernel(
        "inout float a[N][N], inout float b[N][N]",
        repeated(count // 2, "#pragma opi tile(8, 8)\nfor (i in N, j in N) b[i][j] = a[j][i];\n"
                 "for (i in N, j in N) a[i][j] = b[j][i] + @;")),
    "kernels": lambda count: repeated(count, kernel(GRIDS, SWEEPS.split("\n")[0], "k@")),
    "time loop": lambda count: kernel(
        GRIDS + ", int steps", f"for (t in steps) {{\n{repeated(count // 2, SWEEPS)}}}\n"),
    "distributed": lambda count: kernel(
        GRIDS, "#pragma opi distribute\nfor (i in H) {\n"
        + repeated(count, "for (j in $:W) a[i][j] = @;") + "}\n"),
    "counter": lambda count: kernel(
        "out long y[N]",
        f"for (i in N) {{\nlong n = i;\n{repeated(count, 'n += $;')}y[i] = n;\n}}\n"),
    "stores": lambda count: kernel(
        GRIDS, f"for (i in H, j in W) {{\n{repeated(count, 'a[i][j] = b[i][j] + @;')}}}\n"),
    "sums in time": lambda count: kernel(
        "in float x[N][T], inout float z[N]",
        f"for (t in T) {{\n{repeated(count, 'for (i in @:N) z[@] += x[i][t];')}}}\n"),
    "rows": lambda count: kernel(GRIDS, repeated(count, ROWS)),
    "parameters": lambda count: kernel(
        repeated(count, "in float p@[M@],") + "out float y[N]", "for (i in N) y[i] = 1;\n"),
    "C functions": lambda count: repeated(count, f"void f@(int n, float* x) {{\n{REGION}\n}}"),
    "C regions": lambda count: f"void f(int n, float* x) {{\n{repeated(count, REGION)}}}\n",
}


def cost_of(program: str, suffix: str, paracc: str, in_seconds: bool) -> float:
    """Billions of instructions, which are the same on every run, or else user CPU seconds."""
    with tempfile.TemporaryDirectory() as scratch:
        source, counts = Path(scratch) / f"many{suffix}", Path(scratch) / "counts"
        source.write_text(program)
        counter = [] if in_seconds else ["valgrind", "--tool=cachegrind", "--cache-sim=no",
                                         f"--log-file={counts}.log",
                                         f"--cachegrind-out-file={counts}"]
        before = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime
        subprocess.run([*counter, paracc, source, "-Wno-runs-in-order", "-o",
                        source.with_suffix(".cu")], check=True)
        if in_seconds:
            return resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime - before
        return int(counts.read_text().rsplit("summary:", 1)[1]) / 1e9


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shapes", nargs="*", help=f"of {', '.join(SHAPES)}; the default is all")
    parser.add_argument("--paracc", default="build/bin/paracc")
    parser.add_argument("--nests", type=int, default=100, help="in the shorter program")
    parser.add_argument("--most", type=float, default=20, help="ratio, for ten times the nests")
    parser.add_argument("--seconds", action="store_true", help="instead of instructions")
    options = parser.parse_args()
    print(f"| program | {options.nests:,} nests | {10 * options.nests:,} nests | ratio |")
    print("|---|---:|---:|---:|")
    worst = 0.0
    for shape in options.shapes or SHAPES:
        suffix = ".c" if shape.startswith("C ") else ".parac"
        short, long = (cost_of(SHAPES[shape](times * options.nests), suffix, options.paracc,
                               options.seconds)
                       for times in (1, 10))
        print(f"| {shape} | {short:.2f} | {long:.2f} | {long / short:.1f} |", flush=True)
        worst = max(worst, long / short)
    return int(worst > options.most)


if __name__ == "__main__":
    sys.exit(main())
