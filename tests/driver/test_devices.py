import ctypes
import json
import shlex
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

SCALE = ("run", "scale.parac", "a=2", "x=x.npy")
DOUBLED = [0, 2, 4, 6, 8]
HOST_PROGRAM = """
#include <stdio.h>
#include "scale.h"
int main(void) {
  float x[2] = {1, 2}, y[2] = {0};
  if (scale(3, x, y, 2) != PARAC_OK) return 1;
  printf("%g %g", y[0], y[1]);
}
"""

needs_nvcc = pytest.mark.skipif(not shutil.which("nvcc"), reason="there is no nvcc")


def has_driver():
    try:
        ctypes.CDLL("libcuda.so.1")
    except OSError:
        return False
    return True


def build_host_program(paracc, device):
    def config(item):
        return shlex.split(paracc("config", "--device", device, item).stdout)

    paracc("scale.parac")
    paracc.write("main.c", HOST_PROGRAM)
    paracc.execute("cc", *config("include-flags"), "-c", "main.c")
    paracc.execute(*config("compiler"), *config("compile-flags"), "-c", "scale.cu")
    paracc.execute(*config("compiler"), "main.o", "scale.o", "-o", "app", *config("link-flags"))


def test_sim_writes_results_and_a_report(paracc):
    paracc(*SCALE, "--device=sim", "--out-dir", "it's $here", "--report", "it's $here/r.json")
    assert paracc.load("it's $here/y.npy").tolist() == DOUBLED
    assert json.loads(paracc.text("it's $here/r.json"))["launches"] == 1


def test_any_kernel_name_runs(paracc):
    paracc.write("f.parac", "kernel main(out int y[1]) { y[0] = 7; }")
    paracc("run", "f.parac", "--device=sim")
    assert paracc.load("y.npy").tolist() == [7]


def test_a_fault_on_sim_names_its_line_from_the_cache_too(paracc):
    paracc.write("f.parac", "kernel f(in float x[N], out float y[N]) {\n"
                            "  for (i in N)\n    y[i] = x[i + (long)x[4]];\n}\n")
    for _ in range(2):
        paracc.refuses("run", "f.parac", "x=x.npy", "--device=sim", "--out-dir=out",
                       saying=["f.parac:3"])


def test_the_cache_is_shared_reused_and_keyed_by_content(paracc):
    cache = paracc / "a \"cache\" of $things"

    def run(out_dir):
        paracc(*SCALE, "--device=sim", "--out-dir", out_dir, env={"PARACC_CACHE_DIR": str(cache)})
        return paracc.load(f"{out_dir}/y.npy").tolist()

    with ThreadPoolExecutor() as pool:
        assert list(pool.map(run, "abc")) == [DOUBLED] * 3
    assert sorted(path.name for path in cache.glob("*/*")) == ["kernel.cu", "kernel.so"]
    library, = cache.glob("*/kernel.so")
    built = library.stat().st_mtime_ns
    assert run("d") == DOUBLED and library.stat().st_mtime_ns == built
    library.write_text("damaged")
    assert run("e") == DOUBLED
    paracc.write("scale.parac", paracc.text("scale.parac").replace("a * x", "a + x"))
    header, = cache.glob("*.pch")
    header.write_text("damaged")
    assert run("f") == [2, 3, 4, 5, 6] and not header.exists()


def test_a_user_with_no_cache_folder_can_still_run(paracc):
    nowhere = str(paracc / "x.npy")
    paracc(*SCALE, "--device=sim", env={"PARACC_CACHE_DIR": "", "XDG_CACHE_HOME": nowhere})
    assert paracc.load("y.npy").tolist() == DOUBLED
    paracc.refuses(*SCALE, "--device=sim", env={"PARACC_CACHE_DIR": nowhere},
                   saying=["cache", "x.npy"])


def test_paracc_finds_its_runtime_wherever_both_are_moved(paracc):
    built, moved = paracc.binary.parents[1], paracc / "a new home"
    (moved / "bin").mkdir(parents=True)
    paracc.binary = shutil.copy(paracc.binary, moved / "bin")
    paracc.refuses(*SCALE, "--device=sim", saying=["runtime is missing"])
    for folder in ("include", "lib"):
        shutil.copytree(built / folder, moved / folder)
    build_host_program(paracc, "sim")
    assert paracc.execute("./app").stdout == "3 6"


def test_one_process_can_load_many_simulated_libraries(paracc):
    paracc(*SCALE, "--device=sim", env={"PARACC_CACHE_DIR": str(paracc / "cache")})
    built, = (paracc / "cache").glob("*/kernel.so")
    x, y = (ctypes.c_float * 2)(1, 2), (ctypes.c_float * 2)()
    for number in range(64):
        library = ctypes.CDLL(str(shutil.copy(built, paracc / f"copy_{number}.so")))
        assert library.run_scale(ctypes.c_float(number), x, y, ctypes.c_int64(2)) == 0
        assert list(y) == [number, 2 * number]


@pytest.mark.skipif(has_driver(), reason="there is a driver")
def test_gpu_says_that_there_is_no_driver(paracc):
    paracc.refuses(*SCALE, "--device=gpu", saying=["no NVIDIA driver", "--device sim"])


def test_auto_falls_back_to_sim_and_says_why(paracc):
    message = paracc(*SCALE, env={**paracc.stand_in_driver(), "STAND_IN_HAS_NO_GPU": "1"}).stderr
    assert "running on sim" in message and "no CUDA-capable device" in message
    assert paracc.load("y.npy").tolist() == DOUBLED


def test_gpu_says_that_there_is_no_nvcc(paracc):
    env = {**paracc.stand_in_driver(), "PATH": "", "CUDA_HOME": str(paracc / "absent")}
    paracc.refuses(*SCALE, "--device=gpu", env=env, saying=["no nvcc", "absent/bin"])


@needs_nvcc
def test_gpu_builds_for_the_card_and_gets_as_far_as_the_driver(paracc):
    cache = paracc / "a $cache"
    env = {**paracc.stand_in_driver(), "PARACC_CACHE_DIR": str(cache)}
    message = paracc(*SCALE, env=env, status=1).stderr
    assert "running on gpu: Stand-in, sm_86" in message
    assert "error: scale:" in message and "driver" in message
    library, = cache.glob("*/kernel.so")
    assert b"sm_86" in library.read_bytes() and b"parac_device_write_report" in library.read_bytes()


@needs_nvcc
def test_config_builds_for_gpu_without_one(paracc):
    build_host_program(paracc, "gpu")
    assert b"scale" in (paracc / "app").read_bytes()
    assert "-arch=sm_75" in paracc("config", "--device=gpu", "--arch=sm_75").stdout
