"""What the command line of paracc does with a C file."""

import json
import shutil
import sys
from pathlib import Path

import pytest

sys.path.insert(0, str(Path(__file__).parents[1] / "driver"))
from conftest import paracc  # noqa: E402, F401

SOURCE = "my src/shift.c"
SHIFT = """#include "base.h"
void shift(int n, long* x) {
#pragma opi kernel
  for (int i = 0; i < n; i++) x[i] += __STDC_VERSION__ * BASE + EXTRA;
}
"""
FLAGS = ("-Iinc", "-DEXTRA=5", "-std=c99")


@pytest.fixture
def project(paracc):  # noqa: F811
    paracc.write(SOURCE, SHIFT)
    paracc.write("inc/base.h", "#define BASE 10\n")
    paracc.write("build/compile_commands.json", json.dumps([{
        "directory": str(paracc / "build"), "file": f"../{SOURCE}",
        "command": f"gcc -I../inc -DEXTRA=3 -std=gnu11 -fipa-pta -c '../{SOURCE}'"}]))
    return paracc


def test_flags_decide_what_a_region_computes(project):
    project(SOURCE, *FLAGS, "-o", "shift.cu", "-MD")
    assert "1999015" in project.text("shift.cu")
    assert "parac_run_region" in project.text("shift.host.c")
    assert project.text("shift.d") == "shift.cu shift.host.c: my\\ src/shift.c inc/base.h\n"
    assert "x goes to the device" in project("explain", SOURCE, *FLAGS).stdout


def test_a_database_gives_the_flags_that_the_command_does_not(project):
    assert "2011123" in project(SOURCE, "-p", "build", "-o", "-").stdout
    assert "2011127" in project(SOURCE, "-p", "build/compile_commands.json", "-DEXTRA=7",
                                "-o", "-").stdout
    project.write("compile_commands.json", project.text("build/compile_commands.json"))
    assert "x goes to the device" in project("explain", SOURCE).stdout


def test_what_cannot_be_read_is_named(project):
    project.refuses(SOURCE, saying=["shift.c:1:10: error: 'base.h' file not found", "-p"])
    project.refuses(SOURCE, *FLAGS[:2], "-std=c77", saying=["invalid value 'c77'"])
    project.refuses(SOURCE, "-p", "inc", saying=["cannot read 'inc/compile_commands.json'"])
    project.write("other.c", SHIFT)
    project.refuses("other.c", "-p", "build", saying=["has no command for", "other.c"])
    project.write("compile_commands.json", "[{")
    project.refuses(SOURCE, saying=["cannot read", "compile_commands.json"])


def test_a_schedule_names_a_region_by_its_function(project):
    emitted = project("explain", SOURCE, *FLAGS, "--emit-schedule").stdout
    project.write("same.opi", emitted)
    project.write("narrow.opi", "opi 1\nkernel shift { @1: threads(96) }\n")
    assert (project(SOURCE, *FLAGS, "--schedule", "same.opi", "-o", "-").stdout
            == project(SOURCE, *FLAGS, "-o", "-").stdout)
    assert "96 threads" in project("explain", SOURCE, *FLAGS, "--schedule", "narrow.opi",
                                   "n=1000").stdout


@pytest.mark.parametrize("command", ["run", "check", "profile", "tune"])
def test_commands_that_call_a_kernel_say_what_to_do_instead(project, command):
    project.refuses(command, SOURCE, saying=["paracc cc"], status=2)


def test_a_region_in_a_header_sees_current_values(project):
    project.write("triple.h", """static inline void triple(int* x) {
        #pragma opi kernel
        for (int i = 0; i < 4; i++) x[i] *= 3;
    }""")
    # Saved as on Windows, in an 8-bit encoding.
    project.write("main.c", b"\xef\xbb\xbf" + b"""#include <stdio.h>  // \xe9
    #include "triple.h"
    int main(void) {
      int x[4] = {1, 2, 3, 4};
      #  pragma  opi data \\
          inout(x)  /* \xe9 */
      for (int t = 0; t < 2; t++) {
        #pragma\topi kernel
        for (int i = 0; i < 4; i++) x[i] += 1;
        #pragma \\
          GCC unroll 2
        for (int i = 0; i < 4; i++) x[i] += 1;
        triple(x);
      }
      printf("%d %d\\n", x[3], __LINE__);
    }""".replace(b"\n", b"\r\n"))
    warning = project("cc", "--device", "sim", "main.c").stderr
    assert "triple.h:2:9: warning: this region stays on the host" in warning
    assert project.execute("./a.out").stdout == "60 15\n"


def test_clang_finds_nothing_to_warn_of_in_what_is_added(project):
    compiler = shutil.which("clang-19") or shutil.which("clang")
    project("cc", "--device", "sim", "--compiler", compiler, "-fsyntax-only", "-std=c89", "-Wall",
            "-Wextra", "-pedantic", "-Wshadow", "-Wno-unused-but-set-variable", "-Werror",
            Path(__file__).parent / "programs/solvers.c")


def test_a_function_is_visited_once_however_many_calls_lead_to_it(project):
    project.write("calls.c", """float f0(const float* x) {
      float sum = 0;
      #pragma opi kernel
      for (int i = 0; i < 9; i++) sum += x[i];
      return sum;
    }
    """ + "".join(f"float f{n + 1}(const float* x) {{ f{n}(x); return f{n}(x); }}\n"
                  for n in range(50)))
    account = project("explain", "calls.c").stdout
    assert "what f49 uses stays on the device" in account
    assert "wrote" not in account


def test_a_precompiled_header_is_read_from_its_source(project):
    compiler = shutil.which("clang-19") or shutil.which("clang")
    project.write("scale.h", "#define SCALE 3\n")
    project.write("scale.c", """void scale(int* x) {
      #pragma opi kernel
      for (int i = 0; i < 9; i++) x[i] *= SCALE;
    }""")
    build = ["cc", "--device", "sim", "--compiler", compiler]
    project(*build, "-x", "c-header", "scale.h", "-o", "scale.pch")
    as_cmake_does = "-Xclang -include-pch -Xclang scale.pch -Xclang -include -Xclang scale.h"
    assert project(*build, *as_cmake_does.split(), "-c", "scale.c").stderr == ""


@pytest.mark.parametrize("body", [
    "for (int i = 0; i < n; i++) { unsigned s = i;"
    " for (int k = 0; k < m; k++) { s = s * 69069 + 1; if (s >> 31) u[i] += v[k]; } }",
    "for (int i = 2; i < n; i++) { int is_prime = 1;"
    " for (int d = 2; d * d <= i; d++) if (i % d == 0) { is_prime = 0; break; }"
    " if (is_prime) u[i] = 1; }",
    "for (int t = 0; t < m; t++) { float change = 0;"
    " for (int i = 0; i < n; i++) if (v[i] > 0) change += u[i] = v[i] /= 2;"
    " if (t > 0 && change < 1) break; }",
    "for (double t = 0; t < m; t += 0.5) for (int i = 0; i < n; i++) if (v[i] > 0) u[i] = v[i]--;",
    "for (int i = 0; i < n; i++) { if (i > 0) { if (i >= m) continue; } u[i] = v[i]; }",
])
def test_the_host_does_not_repeat_a_region_to_learn_its_plain_accesses(paracc, body):  # noqa: F811
    paracc.write("work.c",
                 f"void work(int n, int m, float* u, float* v) {{\n#pragma opi kernel\n{body}\n}}")
    done = paracc("explain", "work.c")
    assert "u goes to the device" in done.stdout
    assert "subscripts" not in done.stdout + done.stderr
