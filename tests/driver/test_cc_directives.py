"""How paracc cc builds a C or C++ file that has directives."""

import json
import shutil

import pytest
from test_cc import AWKWARD, temporary_folder  # noqa: F401

SHIFT = """#include "offset.h"
void shift(int n, float* x) {
#ifndef PLAIN
  _Pragma("opi kernel")
#endif
  for (int i = 0; i < n; i++) x[i] += OFFSET;
}
"""
MAIN = """#include <stdio.h>
void shift(int n, float* x);
int main(void) {
  float x[] = {1, 2, 3};
  shift(3, x);
  printf("%g %g %g\\n", x[0], x[1], x[2]);
  return 0;
}
"""
STRICT = ("-Wall", "-Wextra", "-Wpedantic", "-Werror")


@pytest.fixture
def sources(paracc):
    paracc.write("main.c", MAIN)
    paracc.write("shift.c", SHIFT)
    paracc.write("offset.h", "#define OFFSET 10\n")
    return paracc


def run(paracc, program="./a.out"):
    """What it prints, and how many kernels it launches."""
    output = paracc.execute(program, env={"PARAC_REPORT": "report.json"}).stdout
    return output, json.loads(paracc.text("report.json"))["launches"]


def test_a_makefile_needs_only_another_compiler(sources):
    sources.write("Makefile", "app: main.o libshift.a\n\t$(CC) $(CFLAGS) main.o -L. -lshift -o $@\n"
                  "libshift.a: shift.o\n\tar rc $@ $^\n-include *.d\n")
    make = ("make", "-j3", f"CC='{sources.binary}' cc")
    done = sources.execute(*make, f"CFLAGS=-O2 -g -flto -MMD -MP {' '.join(STRICT)}")
    assert done.stderr == "" and run(sources, "./app") == ("11 12 13\n", 1)
    assert sources.text("shift.d").replace("\\\n", "").split() == [
        "shift.o:", "shift.c", "offset.h", "offset.h:"]
    assert b".paracc-" not in (sources / "shift.o").read_bytes()


def test_the_preprocessor_decides_whether_there_are_directives(sources):
    sources("cc", "-DPLAIN", "main.c", "shift.c", "-o", "ours")
    sources.execute("cc", "-DPLAIN", "main.c", "shift.c", "-o", "theirs")
    assert (sources / "ours").read_bytes() == (sources / "theirs").read_bytes()


def test_each_include_finds_what_it_would_under_cc(paracc):
    paracc.write(f"{AWKWARD}/shift.c", '#include <library.h>\n#include "../main.c"\n' + SHIFT)
    paracc.write(f"{AWKWARD}/offset.h", "#define OFFSET (10 + BASE)\n")
    paracc.write("main.c", MAIN)
    paracc.write("first/library.h", '#include "offset.h"\n')
    paracc.write("second/offset.h", "#define BASE 100\n")
    paracc("cc", "-Ifirst", "-Isecond", f"{AWKWARD}/shift.c", "--keep-dir", "kept")
    assert run(paracc) == ("111 112 113\n", 1)
    assert {path.name for path in (paracc / AWKWARD).iterdir()} == {"shift.c", "offset.h"}
    assert {path.name for path in (paracc / "kept").iterdir()} == {"shift.c.host.c", "shift.c.cu"}


def test_one_file_can_be_built_twice_into_a_program(sources):
    sources("cc", "-c", "shift.c", "-Dshift=first", "-o", "first.o")
    sources.write("offset.h", "#define OFFSET 20\n")
    sources.write("main.c", MAIN.replace("shift(3, x);", "void first(int, float*); first(3, x);"
                                         "shift(3, x);"))
    sources("cc", "main.c", "first.o", "shift.c")
    assert run(sources) == ("31 32 33\n", 2)


def test_cxx_from_standard_input_by_clang(sources):
    sources("c++", "-c", "main.c")
    compiler = shutil.which("clang++-19") or shutil.which("clang++")
    sources("c++", "--compiler", compiler, *STRICT, "-std=c++17", "main.o", "-lm", "-x", "c++", "-",
            "-L.", input=SHIFT)
    assert run(sources) == ("11 12 13\n", 1)


def test_side_outputs_have_the_names_that_cc_gives_them(sources):
    (sources / "out").mkdir()
    sources("cc", "--coverage", "-c", "shift.c", "-o", "out/s.o")
    sources("cc", "--coverage", "main.c", "out/s.o")
    assert run(sources) == ("11 12 13\n", 1)
    assert {path.name for path in (sources / "out").iterdir()} == {"s.o", "s.gcno", "s.gcda"}


def test_assembly_is_the_hosts_half(sources):
    assert "parac_run_region" in sources("cc", "-S", "shift.c", "-o", "-").stdout


def test_a_source_may_come_through_a_pipe(sources):
    command = '"$0" cc -I. -S -o - -x c <(cat shift.c)'
    assert "parac_run_region" in sources.execute("bash", "-c", command, sources.binary).stdout


def test_the_real_compilers_error_names_the_original_and_keeps_the_old_object(sources):
    sources.write("shift.o", "earlier")
    sources.write("shift.c", SHIFT + "static int unused;\n")
    sources.refuses("cc", "-c", "shift.c", *STRICT, saying=["shift.c:8:12: error"])
    sources.write("shift.c", SHIFT + '#include "absent.h"\n')
    sources.refuses("cc", "-c", "shift.c", saying=["shift.c:8", "absent.h"])


def test_a_program_and_a_library_share_their_data_regions(sources):
    sources("cc", "-shared", "-fPIC", "shift.c", "-o", "libshift.so")
    sources.write("main.c", MAIN.replace("  shift(3, x);", """
        #pragma opi data inout(x[0:3])
        for (int step = 0; step < 5; step++) shift(3, x);"""))
    sources("cc", "main.c", "-L.", "-lshift", "-Wl,-rpath,$ORIGIN")
    assert run(sources) == ("51 52 53\n", 5)
    assert json.loads(sources.text("report.json"))["bytes_to_device"] == 12


def test_the_c_interface_of_data_regions_needs_no_kernel(paracc):
    paracc.write("main.c", """#include <parac/data.h>
        int main(void) {
          static char bytes[64];
          return parac_data_enter(bytes, 64, PARAC_DATA_IN) || !parac_data_device_pointer(bytes) ||
                 parac_data_exit(bytes, 64);
        }""")
    paracc("cc", "-c", "main.c")
    paracc("cc", "main.o")
    assert run(paracc) == ("", 0)
