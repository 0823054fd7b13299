"""paracc cc in place of cc, and with ParaC and CUDA files."""

import os
import re
import shutil
import signal
import subprocess
import time

import pytest

HELLO = '#include <stdio.h>\nint main(void) { puts("hello"); return 0; }\n'
MAIN = """#include <stdio.h>
#include "scale.h"
int main(void) {
  float x[] = {1, 2, 3}, y[3];
  if (scale(2, x, y, 3) != PARAC_OK) return puts(parac_last_message()), 1;
  printf("%g %g %g\\n", y[0], y[1], y[2]);
}
"""
IN_ORDER = "kernel chain(inout float x[N]) {\n  for (i in 1:N) x[i] = x[i - 1] * x[i] + 1;\n}\n"
AWKWARD = "it's $HOME, `id` #1"
needs_nvcc = pytest.mark.skipif(not shutil.which("nvcc"), reason="there is no nvcc")


@pytest.fixture(autouse=True)
def temporary_folder(tmp_path, monkeypatch):
    """Nothing is left in it, whatever a test does."""
    (tmp_path / "tmp").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "tmp"))
    monkeypatch.setenv("PARACC_DEVICE", "sim")
    yield tmp_path / "tmp"
    assert not list((tmp_path / "tmp").iterdir())


@pytest.fixture(scope="module")
def prebuilt(tmp_path_factory):
    return tmp_path_factory.mktemp("prebuilt")


@pytest.fixture
def built(paracc, prebuilt):
    """With main.c, and scale.o and scale.h for the simulator."""
    if not (prebuilt / "scale.o").exists():
        paracc("cc", "-c", "scale.parac", "-o", prebuilt / "scale.o")
    for name in ("scale.o", "scale.h"):
        shutil.copy(prebuilt / name, paracc.folder)
    paracc.write("main.c", MAIN)
    return paracc


def script(paracc, name, text):
    paracc.write(name, "#!/bin/sh\n" + text)
    (paracc / name).chmod(0o755)
    return str(paracc / name)


@pytest.mark.parametrize("driver, words", [
    ("cc", "hello.c"), ("cc", "-O2 -g -c hello.c -o out/h.o -MMD -MP"), ("cc", "-S hello.c"),
    ("cc", "-E -dM hello.c"), ("cc", "-MM hello.c other.c"), ("cc", "-c hello.c other.c -MD"),
    ("cc", "-Wp,-MD,out/.h.d -c hello.c"), ("cc", "-shared -fPIC other.c -o libother.so -lm"),
    ("cc", "-x c - -o app"), ("cc", "-xc -E -"), ("cc", "-x c -c /dev/stdin -o in.o"),
    ("cc", "-c -x c /dev/null -o /dev/null"), ("cc", "@flags"), ("cc", "@absent hello.c"),
    ("cc", "--version"), ("cc", "-dumpmachine"), ("cc", "-print-file-name=libc.so"), ("cc", ""),
    ("cc", "-V"), ("cc", "-qversion"), ("cc", "--no-such-flag hello.c"), ("cc", "absent.c"),
    ("cc", "-Wall -Werror -c broken.c other.c"), ("cc", "-fsyntax-only broken.c"),
    ("cc", "-c hello.c other.c -o both.o"), ("cc", "-save-temps=obj -c hello.c -o out/h.o"),
    ("cc", "-static hello.c -Xlinker -Map -Xlinker /dev/null"), ("cc", "-c other.h -o /dev/null"),
    ("cc", "-include other.h -D X=--device -c other.c"), ("c++", "hello.c -o app"),
])
def test_a_plain_command_does_what_the_real_compiler_does(paracc, driver, words):
    def outcome(*command):
        shutil.rmtree(paracc / "in", ignore_errors=True)
        paracc.write("in/hello.c", HELLO)
        paracc.write("in/other.h", "int other(void);\n")
        paracc.write("in/other.c", '#include "other.h"\n#if 0\n#pragma opi kernel\n#endif\n'
                     '#pragma opium\nconst char* text = "#pragma scop";\n')
        paracc.write("in/broken.c", "int f(void) { int unused; }\n")
        paracc.write("in/flags", "-c 'hello.c' -o \"a b\"\\ c.o\r\n@more\n")
        paracc.write("in/more", "-O1")
        (paracc / "in/out").mkdir()
        done = subprocess.run([*command, *words.split()], cwd=paracc / "in", input=HELLO,
                              text=True, capture_output=True, check=False,
                              env={**os.environ, "PARACC_DEVICE": "gpu", "PARACC_NVCC": "absent"})
        return done.returncode, done.stdout, done.stderr, paracc.snapshot()

    assert outcome(paracc.binary, driver) == outcome(shutil.which(driver))


def test_the_real_compiler_is_named_and_gets_none_of_our_flags(paracc):
    paracc.write("hello.c", HELLO)
    logger = script(paracc, "my tools/logger", 'echo "$@" >> log; exec cc "$@"\n')
    paracc("cc", "--device", "sim", "--arch=sm_80", "-Wno-runs-in-order", "-Werror=paracc",
           "-Wno-unused", "-c", "hello.c", env={"PARACC_CC": logger})
    assert paracc.text("log").splitlines()[-1].startswith("-Wno-unused -c hello.c ")
    named = paracc("c++", "-E", "-dM", "hello.c", env={"PARACC_CXX": "c++ -DNAMED"})
    assert "#define NAMED 1" in named.stdout
    paracc("cc", "hello.c", "--compiler", script(paracc, "odd", "exit 42"), status=42)
    paracc.refuses("cc", "hello.c", env={"PARACC_CC": "absent"}, saying=["absent", "PARACC_CC"])


def test_a_compiler_that_leads_back_to_paracc_is_refused(paracc):
    paracc.write("hello.c", HELLO)
    script(paracc, "bin/cc", f'exec "{paracc.binary}" cc "$@"\n')
    for env in ({"PATH": f"{paracc / 'bin'}:{os.environ['PATH']}"},
                {"PARACC_CC": str(paracc.binary.with_name("paracc-cc"))}):
        paracc.refuses("cc", "hello.c", env=env, saying=["leads back to paracc"])


def test_a_response_file_may_hold_more_than_a_command_line(paracc):
    paracc.write("hello.c", HELLO)
    paracc.write("flags", f"-Wl,--defsym={'x' * 140_000}=0 hello.c")
    paracc("cc", "@flags", "-c")
    assert (paracc / "hello.o").exists()
    paracc.write("loop", "@loop")
    paracc.refuses("cc", "@loop", saying=["includes itself"])


def test_one_command_builds_c_and_parac_in_an_awkward_folder(paracc):
    paracc.write(f"{AWKWARD}/main.c", MAIN)
    paracc.write(f"{AWKWARD}/scale.parac", '#include "parts.parac"\n')
    paracc.write("lib/parts.parac", "const int K = 1;\n" + paracc.text("scale.parac").replace(
        "a * x", "K * a * x"))
    paracc.write("scale.opi", "opi 1\nkernel scale {\n  @1: threads(96)\n}\n")
    before = set(paracc.snapshot())
    done = paracc("cc", "-Wall", "-Werror", "-DK=5", "-DNDEBUG", "-Ilib", "-MMD", "-MP",
                  "-o", "app", "--schedule", "scale.opi", "--keep-dir=kept", f"{AWKWARD}/main.c",
                  f"{AWKWARD}/scale.parac", env={"PARACC_DEVICE": "", "CUDA_VISIBLE_DEVICES": ""})
    assert "note: building for the simulator" in done.stderr
    assert paracc.execute("./app").stdout == "10 20 30\n"
    assert "__launch_bounds__(96)" in paracc.text("kept/scale.parac.cu")
    assert {path.name for path in set(paracc.snapshot()) - before} == {
        "app", "app.d", "kept", "scale.parac.cu"}

    paracc.write("Makefile", "app: ; false\ninclude app.d\n")
    for name in ("lib/parts.parac", "scale.opi", f"{AWKWARD}/main.c", f"{AWKWARD}/scale.parac"):
        paracc.execute("make", "-q", "app")
        paracc.execute("make", "-q", "app", "-W", name, status=1)


def test_rules_and_headers_need_no_device(paracc):
    paracc.write("main.c", MAIN)
    no_device = {"PARACC_DEVICE": "gpu", "PARACC_NVCC": "absent"}
    rules = paracc("cc", "-MM", "main.c", "scale.parac", "--schedule=s.opi", env=no_device).stdout
    assert rules.replace("\\\n", "").split() == (
        "scale.o: scale.parac s.opi main.o: main.c scale.parac".split())
    paracc("cc", "--header", "scale.parac", "--export-prefix", "my_", "-o", "a.h", env=no_device)
    paracc("scale.parac", "--prefix", "my_")
    assert paracc.text("a.h") == paracc.text("scale.h")


def test_a_header_of_the_users_is_kept_and_a_stale_one_is_refused(built):
    built.write("scale.parac", built.text("scale.parac").replace("float a", "double a"))
    built.refuses("cc", "main.c", "scale.parac", saying=["scale.h is out of date"])
    built.write("scale.h", "/* mine */\n")
    built.refuses("cc", "--header", "scale.parac", saying=["did not generate"])
    built("cc", "-c", "-x", "parac", "scale.parac")
    assert built.text("scale.h") == "/* mine */\n"


@pytest.mark.parametrize("inputs", [
    "scale.o", "-L. -lplain", "-Wl,--whole-archive,libplain.a,--no-whole-archive", "libthin.a",
    "-L. -Wl,-rpath,. -lshared", "scale.o -flto -O2", "scale.o -fsanitize=address,undefined",
    "scale.o -static-libstdc++", "-x none scale.o --compiler clang-19 -Werror"])
def test_a_link_finds_the_device_in_objects_and_libraries(built, inputs):
    if "clang-19" in inputs and not shutil.which("clang-19"):
        pytest.skip("there is no clang-19")
    built.execute("ar", "rc", "libplain.a", "scale.o")
    built.execute("ar", "rcT", "libthin.a", "scale.o")
    if "-lshared" in inputs:
        built("cc", "-shared", "scale.o", "-o", "libshared.so", "-Wl,--no-undefined")
    assert built("cc", "main.c", *inputs.split(), env={"PARACC_DEVICE": ""}).stderr == ""
    assert built.execute("./a.out", env={"ASAN_OPTIONS": "detect_leaks=0"}).stdout == "2 4 6\n"


def test_a_program_that_leaves_out_an_archives_kernels_gains_no_dependency(built):
    built.write("hello.c", HELLO)
    built.execute("ar", "rc", "libplain.a", "scale.o")
    built("cc", "hello.c", "libplain.a")
    assert built.execute("readelf", "-d", "a.out").stdout.count("NEEDED") == 1


def test_the_simulator_leaves_the_hosts_faults_to_its_sanitizer(built):
    built.write("fault.c", "struct { int v[2], after; } s;\n"
                           "__attribute__((constructor)) static void fault(void) {\n"
                           "  volatile int i = 2;\n  s.v[i] = 1;\n}\n")
    built("cc", "main.c", "fault.c", "scale.o", "-fsanitize=bounds")
    assert "index 2 out of bounds" in built.execute("./a.out").stderr


def test_cuda_of_ones_own_launches_as_usual_on_the_simulator(paracc):
    paracc.write("own.cu", """#include <cstdio>
        template <typename T> __global__ void fill(T* v, T first) {
          v[blockIdx.x * blockDim.x + threadIdx.x] = first + threadIdx.x;
        }
        int main() {
          long* v;
          long last = 0;
          cudaMalloc(&v, 64 * sizeof *v);
          if (v) fill<long><<<256 >> 7, dim3(32)>>> (v, 10);
          cudaMemcpy(&last, v + 63, sizeof last, cudaMemcpyDeviceToHost);
          printf("<<<%ld>>>(", last);
          fill<long><<<1, 2000, 0, nullptr>>>(v, 0);
          printf("%s)", cudaGetErrorName(cudaGetLastError()));
        }""")
    paracc("cc", "own.cu", "-MMD", "-MF", "own.d")
    assert paracc.execute("./a.out").stdout == "<<<41>>>(cudaErrorInvalidConfiguration)"
    assert re.findall(r"\S+\.cu\b", paracc.text("own.d")) == ["own.cu"]


def test_a_program_and_its_library_may_both_have_shared_variables(paracc):
    paracc.write("twice.cu", """
        #include <cuda_runtime.h>
        static __global__ void pass_on(int* out) {
          __shared__ int values[COUNT];
          values[threadIdx.x] = 10 * blockIdx.x + threadIdx.x;
          __syncthreads();
          if (threadIdx.x == 0) out[blockIdx.x] = values[COUNT - 1];
        }
        extern "C" int NAME() {
          int *out, last = 0;
          cudaMalloc(&out, 2 * sizeof last);
          pass_on<<<2, COUNT>>>(out);
          cudaMemcpy(&last, out + 1, sizeof last, cudaMemcpyDeviceToHost);
          return last;
        }""")
    paracc.write("main.c", """
        #include <stdio.h>
        int own(void), borrowed(void);
        int main(void) { printf("%d %d %d", own(), borrowed(), own()); }""")
    paracc("cc", "-DCOUNT=64", "-DNAME=borrowed", "-shared", "twice.cu", "-o", "libtwice.so")
    paracc("cc", "-DCOUNT=4", "-DNAME=own", "main.c", "twice.cu", "-L.", "-Wl,-rpath,.", "-ltwice")
    assert paracc.execute("./a.out").stdout == "13 73 13"


def test_a_link_that_cannot_work_says_why(built):
    built.refuses("cc", "main.c", "scale.o", "--device=gpu", saying=["scale.o was built for sim"])
    for flag in ("-static", "-fsanitize=thread"):
        built.refuses("cc", "main.c", "scale.o", flag, saying=[flag, "simulator"])


def test_a_fault_names_the_line_of_the_source(paracc):
    paracc.write("main.c", MAIN)
    paracc.write("src/scale.parac",
                 paracc.text("scale.parac").replace("y[i] = a * x[i]", "\n\ny[i] = x[i + 9]"))
    paracc("cc", "main.c", "src/scale.parac")
    assert "src/scale.parac:3: error: out of bounds" in paracc.execute("./a.out", status=1).stdout


def test_our_warnings_have_flags_of_their_own(paracc):
    paracc.write("chain.parac", IN_ORDER)
    check = ("cc", "-fsyntax-only", "chain.parac")
    assert "warning" in paracc(*check, "-Werror").stderr
    assert "warning" in paracc(*check, "-Werror=paracc", "-Wno-error=paracc").stderr
    for flag in ("-w", "-Wno-runs-in-order"):
        assert paracc(*check, "-Werror=paracc", flag).stderr == ""
    paracc.refuses("cc", "-c", "chain.parac", "-Werror=paracc", saying=["[runs-in-order]"])


@pytest.mark.parametrize("words, status, saying", [
    ("-c scale.parac --device=tpu", 2, "tpu"), ("-c scale.parac --arch", 2, "needs a value"),
    ("-S scale.parac", 2, "--keep-dir"), ("--header main.c", 2, "main.c"),
    ("-c scale.parac main.c -o both.o", 1, "2 sources"), ("-c absent.parac", 1, "absent.parac"),
    ("--header scale.parac -o absent/s.h", 1, "absent/s.h"),
    ("-c scale.parac -o scale.parac", 1, "overwrite the input"),
    ("scale.parac main.c -o scale.parac", 1, "overwrite the input"),
    ("-c scale.parac --schedule a.opi --schedule b.opi", 2, "both a.opi and b.opi"),
    ("-c scale.parac --device gpu", 1, "PARACC_NVCC"), ("-c early.i", 1, "already preprocessed"),
])
def test_a_bad_command_changes_nothing(paracc, words, status, saying):
    paracc.write("main.c", MAIN)
    paracc.write("early.i", "#pragma scop\n")
    paracc.refuses("cc", *words.split(), status=status, saying=[saying],
                   env={"PARACC_NVCC": "absent"})


def test_a_bad_variable_is_named(paracc):
    paracc.refuses("cc", "-c", "scale.parac", env={"PARACC_ARCH": "90"}, status=2,
                   saying=["PARACC_ARCH", "'90'"])


def test_a_signal_ends_the_compiler_and_leaves_nothing(paracc):
    paracc.write("scale.o", "earlier")
    slow = script(paracc, "nvcc", "echo $$ > new && mv new started && exec sleep 60\n")
    command = [paracc.binary, "cc", "--device=gpu", "-c", "scale.parac"]
    with subprocess.Popen(command, cwd=paracc.folder,
                          env={**os.environ, "PARACC_NVCC": slow}) as process:
        while not (paracc / "started").exists() and process.poll() is None:
            time.sleep(0.01)
        process.terminate()
        assert process.wait(30) == -signal.SIGTERM
    assert not os.path.exists(f"/proc/{int(paracc.text('started'))}")
    assert paracc.text("scale.o") == "earlier"


@pytest.mark.parametrize("device", ["sim", pytest.param("gpu", marks=needs_nvcc)])
def test_a_cuda_file_gets_the_users_flags_as_text(built, device):
    built.write("main.c", "void show(void);\nint main(void) { show(); }\n")
    built.write(f"{AWKWARD}/near.h", "#define NEAR 1\n")
    built.write(f"{AWKWARD}/far/far.h", "#define FAR 2\n")
    built.write(f"{AWKWARD}/show.cu", """#include <stdio.h>
        #include <far.h>
        #include "near.h"
        extern "C" void show() {
          printf("%d %d %s %s\\n", NEAR, FAR, TEXT, cudaGetErrorName(cudaSuccess));
        }""")
    built("cc", "--device", device, f"-I{AWKWARD}/far", f'-DTEXT="{AWKWARD}"', "-MMD", "-c",
          f"{AWKWARD}/show.cu")
    built("cc", "main.c", "show.o", env={"PARACC_DEVICE": "auto"})
    assert built.execute("./a.out").stdout == f"1 2 {AWKWARD} cudaSuccess\n"
    built.write("Makefile", "show.o: ; false\ninclude show.d\n")
    built.execute("make", "-q")
    built.execute("make", "-q", "-W", f"{AWKWARD}/far/far.h", status=1)
    if device == "gpu":
        built.refuses("cc", "main.c", "show.o", "scale.o", env={"PARACC_DEVICE": "auto"},
                      saying=["scale.o has code for sim", "show.o has code for gpu"])


def test_gcc_is_given_no_flag_of_clangs(paracc):
    paracc.write("main.c", "int main(void) { int unused; }\n")
    messages = paracc("cc", "--device", "sim", "--compiler", "gcc", "-Wall", "main.c",
                      "scale.parac").stderr
    assert "unused variable" in messages and "command-line" not in messages
