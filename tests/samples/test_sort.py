"""The bucket sort sample: its results and costs on the simulator."""

import json
import os
import re
import runpy
import shlex
import subprocess
from pathlib import Path

import numpy as np
import pytest

HERE = Path(__file__).parent
ROOT = HERE.parents[1]
RESULTS = runpy.run_path(str(ROOT / "benchmarks/results.py"))
SAMPLE = ROOT / "samples/bucket_sort/bucket_sort.parac"
# With these, small inputs take every path.
SHRUNK = "-DTHREADS=64 -DROOM=1024 -DTILE=1024 -DBUCKETS=40 -DKNOTS=27".split()
FEW, ONE_LEVEL, TWO_LEVELS = 1000, 8000, 50_001

SKEWED = {
    "normal": lambda rng, n: rng.standard_normal(n),
    "zipf": lambda rng, n: rng.zipf(1.3, n),
    "equal": lambda rng, n: np.full(n, 7),
    "few values": lambda rng, n: rng.integers(0, 10, n),
    "sorted": lambda rng, n: np.arange(n),
    "reversed": lambda rng, n: np.arange(n, 0, -1),
    "periodic": lambda rng, n: np.arange(n) % 64,
    "outlier": lambda rng, n: np.append(1 + rng.random(n - 1), 1e30),
    "special": lambda rng, n: rng.choice([np.nan, -np.nan, 0.0, -0.0, np.inf, -np.inf], n),
}


def uniform(rng, n):
    return rng.random(n)


def fooling(rng, n):
    """Every key that the first sample draws is less than all the others."""
    seeds = np.arange(320, dtype=np.uint64)
    keys = 1 + rng.random(n)
    keys[(seeds * seeds * 2654435761 % 2**32) * n // 2**32] = 0
    return keys


def output_of(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, **options).stdout


@pytest.fixture(scope="module")
def for_floats(tmp_path_factory):
    """The other types differ in a few instructions, and each would take as long again."""
    source = tmp_path_factory.mktemp("sort") / "sort.parac"
    source.write_text(SAMPLE.read_text().replace("T : float, int, uint", "T : float"))
    return source


def sorter(paracc_binary, source, folder, *defines, direct=False):
    """Builds a sort, and gives a function that checks its result and returns its counts."""
    def config(item):
        return shlex.split(output_of(paracc_binary, "config", item, "--device", "sim", text=True))

    compiler, includes = config("compiler"), [*config("include-flags"), "-I.", f"-I{ROOT}"]
    cuda = ROOT / "benchmarks/direct_sort.cu" if direct else "sort.cu"
    adapter = ["-std=c++20", *includes, HERE / "direct_as_sample.cpp"] if direct else []
    for command in (
            [paracc_binary, source, *defines, "-Werror", "-o", "sort.cu"],
            [*compiler, *config("compile-flags"), f"-I{ROOT}", "-c", cuda, "-o", "sort.o"],
            ["cc", *includes, "-c", HERE / "sort_stream.c"],
            [*compiler, *adapter, "sort.o", "sort_stream.o", "-o", "sort", *config("link-flags")]):
        output_of(*command, cwd=folder)

    def run(draw, n):
        keys = draw(np.random.default_rng(1), n).astype(np.float32)
        found = np.frombuffer(output_of("./sort", input=keys.tobytes(), cwd=folder,
                                        env={**os.environ, "PARAC_REPORT": "report.json"}), "f4")
        expected = keys[np.lexsort((~np.signbit(keys), keys))]
        np.testing.assert_array_equal(found, expected)
        np.testing.assert_array_equal(np.signbit(found[found == 0]),
                                      np.signbit(expected[expected == 0]))
        return json.loads((folder / "report.json").read_text())
    return run


@pytest.fixture(scope="module")
def sort(paracc_binary, for_floats):
    return sorter(paracc_binary, for_floats, for_floats.parent, *SHRUNK)


def test_each_count_is_within_a_tenth_of_direct_cuda(paracc_binary, for_floats, tmp_path_factory):
    def counts_of(direct):
        run = sorter(paracc_binary, for_floats, tmp_path_factory.mktemp("whole"), direct=direct)
        reports = [run(uniform, 10_000), run(uniform, 20_000), run(SKEWED["sorted"], 20_000)]
        return {name: np.array([sum(report[key] for key in keys) for report in reports])
                for name, keys in RESULTS["COUNTS"].items()}

    generated, direct = counts_of(False), counts_of(True)
    # One case's span is the luck of its fullest bin.
    assert generated.pop("span").sum() <= 1.1 * direct["span"].sum()
    for name, counts in generated.items():
        assert (counts <= 1.1 * direct[name]).all(), name


@pytest.mark.parametrize("n, launches", [
    (0, 0), (1, 1), (2, 1), (1024, 1), (1025, 2), (8192, 2), (8193, 4)])
def test_sizes_at_the_edges_of_each_plan(sort, n, launches):
    assert sort(uniform, n)["launches"] == launches


def test_no_distribution_costs_twice_as_much_as_uniform_keys(sort):
    def costs(counts):
        return np.array([counts["span"], counts["barriers"], counts["busiest_sm_bytes"],
                         counts["shared_requests"] + counts["shared_conflicts"]])

    limits = 2 * costs(sort(uniform, ONE_LEVEL))
    for name, draw in SKEWED.items():
        assert (costs(sort(draw, ONE_LEVEL)) <= limits).all(), name


@pytest.mark.parametrize("draw", [uniform, SKEWED["zipf"]])
def test_large_buckets_are_cut_again_and_sorted_on_chip(sort, draw):
    counts = sort(draw, TWO_LEVELS)
    assert counts["global_read_bytes"] + counts["global_write_bytes"] < 8 * 8 * TWO_LEVELS


@pytest.mark.parametrize("n", [FEW, 3000, 8193])
def test_keys_that_fool_the_sample_are_sorted_too(sort, n):
    sort(fooling, n)


@pytest.mark.parametrize("n", [FEW, 9000])
def test_the_least_and_greatest_keys_break_no_promise_on_ref(paracc_binary, tmp_path, n):
    keys = np.random.default_rng(1).choice(np.array([0, 1, 2**32 - 2, 2**32 - 1], np.uint32), n)
    keys[(n // 3):] = fooling(np.random.default_rng(1), n)[(n // 3):] * 1000
    np.save(tmp_path / "keys.npy", keys)
    output_of(paracc_binary, "run", SAMPLE, *SHRUNK, "--device", "ref", "keys=keys.npy",
              cwd=tmp_path)
    np.testing.assert_array_equal(np.load(tmp_path / "sorted.npy"), np.sort(keys))


def test_more_runs_than_the_room_can_list(paracc_binary, tmp_path):
    keys = np.random.default_rng(1).integers(0, 2**32, 2100, np.uint32)
    np.save(tmp_path / "keys.npy", keys)
    output_of(paracc_binary, "run", SAMPLE, *(flag for flag in SHRUNK if "TILE" not in flag),
              "-DTILE=4", "--device", "ref", "keys=keys.npy", cwd=tmp_path)
    np.testing.assert_array_equal(np.load(tmp_path / "sorted.npy"), np.sort(keys))


def test_sm_75_gets_ordinary_launches_with_every_matrix_on_chip(paracc_binary, for_floats):
    code = output_of(paracc_binary, for_floats, "--arch", "sm_75", "-o", "-", text=True)
    assert re.findall(r'buffer_bytes\("(\w+)"', code) == ["grouped", "run", "cut"]
    assert not re.search("cluster|cooperat|BlocksTeam", code, re.IGNORECASE)
    shared_bytes = re.findall(r"1024,\s+(\d+)\),", code)
    assert len(shared_bytes) == code.count("parac::launch(") == 5
    assert max(map(int, shared_bytes)) <= 48 << 10
