"""The CPU target from the command line."""

import shlex

import numpy as np
import pytest
from test_cc import MAIN

TOTAL = """kernel total(in float x[N], out float sum) {
  sum = 0;
  for (i in N) sum += x[i];
}
"""


def test_cc_builds_a_program(paracc):
    paracc.write("main.c", MAIN)
    assert paracc("cc", "--device", "cpu", "main.c", "scale.parac", "-o", "app").stderr == ""
    assert paracc.execute("./app").stdout == "2 4 6\n"


@pytest.mark.parametrize("openmp", ["-fopenmp", "-fopenmp-simd"])
def test_the_source_builds_with_and_without_threads(paracc, openmp):
    def flags(item):
        words = shlex.split(paracc("config", item, "--device", "cpu").stdout)
        return [openmp if word == "-fopenmp" else word for word in words]

    paracc.write("main.c", MAIN)
    paracc("--target", "cpu", "scale.parac")
    paracc.execute("c++", "-Wall", "-Wextra", "-Werror", *flags("compile-flags"), "scale.cpu.cpp",
                   "main.c", *flags("link-flags"))
    assert paracc.execute("./a.out").stdout == "2 4 6\n"


def test_a_sum_has_the_same_bits_on_any_number_of_threads(paracc):
    paracc.write("total.parac", TOTAL)
    x = np.random.default_rng(0).random(1_000_003, np.float32)
    paracc.save("x.npy", x)
    sums = set()
    for threads in "137":
        paracc("run", "total.parac", "x=x.npy", "--device", "cpu", "--out-dir", threads,
               env={"OMP_NUM_THREADS": threads})
        sums.add(float(paracc.load(f"{threads}/sum.npy")))
    assert list(sums) == [pytest.approx(x.sum(dtype=np.float64), rel=1e-6)]


@pytest.mark.parametrize("command", ["check", "explain", "profile", "tune"])
def test_the_commands_about_cuda_refuse_it(paracc, command):
    paracc.refuses(command, "scale.parac", "N=5", "--device", "cpu", status=2, saying=["--device"])


def test_cuda_is_refused(paracc):
    paracc.write("own.cu", "__global__ void nothing() {}\n")
    paracc.refuses("cc", "--device", "cpu", "-c", "own.cu", saying=["own.cu is CUDA"])


def test_data_regions_do_nothing_and_pkg_config_links(paracc):
    paracc.write("main.c", """#include <parac/data.h>
    int main(void) {
      int a[6] = {0};
    #pragma opi data inout(a)
    #pragma opi kernel
      for (int i = 0; i < 6; i++) a[i] = i;
      return a[5] != 5 || parac_data_enter(a, 4, PARAC_DATA_IN) ||
             parac_data_device_pointer(a) != a;
    }""")
    paracc("cc", "--device=cpu", "-c", "main.c")
    package = paracc.binary.parents[1] / "lib/pkgconfig/parac-cpu.pc"
    flags = paracc.execute("pkg-config", "--libs", package)
    paracc.execute("cc", "main.o", *shlex.split(flags.stdout))
    assert paracc.execute("./a.out").stderr == ""
