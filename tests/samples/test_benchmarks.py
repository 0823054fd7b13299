import json
import os
import shlex
import shutil
from pathlib import Path

import pytest

BENCH = ("make", "--assume-old=all", "bench", "ARGS=--tiny")
BUILT = "build/benchmarks"
MAKE_THERE = ("make", "-f", "../../benchmarks/Makefile")


def rows_of(text):
    lines = [line.strip("|").split("|") for line in text.splitlines() if line.startswith("|")]
    return {title.strip(): [cell.strip() for cell in cells] for title, *cells in lines[2:]}


@pytest.fixture(scope="module")
def simulated(make_checkout):
    """A checkout in which `make bench` has run with no nvcc, and what it printed."""
    checkout = make_checkout()
    tools = checkout / "tools"
    tools.mkdir()
    for folder in os.get_exec_path():
        for program in Path(folder).glob("*"):
            if program.name != "nvcc" and not os.path.lexists(tools / program.name):
                (tools / program.name).symlink_to(program)
    checkout.environment.update(PATH=str(tools), CUDA_HOME=str(checkout / "absent"))
    return checkout, checkout.run(*BENCH)


def test_without_a_gpu_or_nvcc_it_prints_counts_and_calls_them_so(simulated):
    checkout, done = simulated
    assert "not times" in done.stdout and "not yet measured on a GPU" in done.stdout
    assert done.stderr == "" and not (checkout / BUILT / "times").exists()
    elements, channels = 3 * 20 * 5 * 5, 20
    floors = {"sort, 2500 floats": 2 * 4 * 2500}
    for layout, size in (("float NCHW", 4), ("half NHWC", 2)):
        floors[f"forward, {layout}, N=3 C=20 5x5"] = 2 * size * elements + 8 * 4 * channels
        floors[f"backward, {layout}, N=3 C=20 5x5"] = 3 * size * elements + 5 * 4 * channels
    rows = rows_of(done.stdout)
    assert rows.keys() == floors.keys()
    for title, (_, traffic, ratio, _, _) in rows.items():
        assert ratio == f"{int(traffic) / floors[title]:.2f}" and float(ratio) >= 1


def test_the_counts_add_up_to_the_simulators_report(simulated):
    checkout, _ = simulated
    done = checkout.run("./counts", "--tiny", inside=BUILT, env={"PARAC_REPORT": "report.json"})
    report = json.loads((checkout / BUILT / "report.json").read_text())
    launches, traffic, _, span, barriers = (
        sum(map(float, column)) for column in zip(*rows_of(done.stdout).values()))
    outputs_filled_with_nan = 1 + 4 * 3
    assert launches == report["launches"] - outputs_filled_with_nan
    assert traffic == report["global_read_bytes"] + report["global_write_bytes"]
    assert (span, barriers) == (report["span"], report["barriers"])


def test_the_timed_program_checks_its_peers_and_reports_the_fastest(simulated):
    checkout, _ = simulated

    def config(item):
        return shlex.split(checkout.run(checkout.paracc, "config", item, "--device=sim").stdout)

    checkout.run(*MAKE_THERE, "times.sim.o", inside=BUILT)
    objects = [file for file in (checkout / BUILT).glob("*.sim.o") if file.name != "counts.sim.o"]
    checkout.run(*config("compiler"), "-std=c++20", "-I.", *config("include-flags"), "-o", "timed",
                 Path(__file__).with_name("stand_in_peers.cpp"), *objects, *config("link-flags"),
                 "-Wl,--wrap=cudaEventRecord,--wrap=cudaEventElapsedTime")
    sort, *batchnorm = rows_of(checkout.run("./timed", "--tiny").stdout).values()
    assert sort == ["1000.0", "-", "-", "none"]
    assert batchnorm == [["1000.0", "3000.0", "3.00", "quick"]] * 4
    done = checkout.run("./timed", "--tiny", status=1, env={"STAND_IN_WRITES_NOTHING": "1"})
    assert "from paracc, but" in done.stderr and "from slow" in done.stderr


def test_a_wrong_kernel_gets_no_row(simulated):
    checkout, _ = simulated
    sample = checkout / "samples/bucket_sort/bucket_sort.parac"
    right = sample.read_text()
    sample.write_text("kernel bucket_sort<T : float>(in T keys[N], out T sorted[N]) {\n"
                      "  for (i in N) sorted[i] = keys[i];\n}\n")
    done = checkout.run(*BENCH, status=2)
    sample.write_text(right)
    assert "sorted[0]" in done.stderr and "from plain C++" in done.stderr
    assert not rows_of(done.stdout)


def test_cudnn_is_found_inside_a_python_package(checkout):
    package = checkout / "site packages/nvidia/cudnn"
    for name in ("include/cudnn.h", "lib/libcudnn.so.9"):
        (package / name).parent.mkdir(parents=True)
        (package / name).write_text(name)
    find = ("benchmarks/find-cudnn", checkout.paracc, "links")
    env = {"PYTHONPATH": str(package.parents[1]), "CUDNN_HOME": ""}
    assert checkout.run(*find, env=env).stdout == f"{package}/lib/libcudnn.so.9\n"
    assert (checkout / "links/include/cudnn.h").read_text() == "include/cudnn.h"
    assert checkout.run(*find, env={**env, "CUDNN_HOME": "absent"}).stdout == ""


@pytest.mark.skipif(not shutil.which("nvcc"), reason="there is no nvcc")
def test_the_gpu_program_builds_with_and_without_cudnn(checkout):
    (checkout / BUILT).mkdir()
    for env in ({}, {"CUDNN_HOME": "absent"}):
        said = checkout.run(*MAKE_THERE, "times", inside=BUILT, env=env).stderr
        linked = b"libcudnn.so.9" in (checkout / BUILT / "times").read_bytes()
        assert "warning" not in said and ("Skipping cuDNN" in said) != linked
        assert not (linked and env)
        done = checkout.run(f"{BUILT}/times", status=1, env={"CUDA_VISIBLE_DEVICES": ""})
        assert "times need a GPU" in done.stderr
