"""`#pragma opi load` and `save`, the checkpoint sample, and the benchmark."""

import json
import os
import random
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest

HERE = Path(__file__).parent
ROOT = HERE.parents[1]
PARACC = Path(os.environ.get("PARACC", ROOT / "build/bin/paracc")).resolve()
STRICT = "-Wall -Wextra -Wshadow -Wcast-qual -Wno-unknown-pragmas -Werror -O1".split()


def run(*command, status=0, env=None):
    done = subprocess.run(command, capture_output=True, text=True, timeout=200,
                          env={**os.environ, **(env or {})})
    assert done.returncode == status, done.stderr
    return done


def tensors(path):
    """By name: the dtype, the shape and the bytes."""
    contents = Path(path).read_bytes()
    start = 8 + int.from_bytes(contents[:8], "little")
    header = json.loads(contents[8:start])
    del header["__metadata__"]
    return {name: (entry["dtype"], entry["shape"], contents[start:][slice(*entry["data_offsets"])])
            for name, entry in header.items()}


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def samples(tmp_path_factory):
    folder = tmp_path_factory.mktemp("samples")
    for device in ("sim", "cpu"):
        run(PARACC, "cc", "--device", device, *STRICT, ROOT / "samples/checkpoint/main.c", "-o",
            folder / device)
    return folder


def test_the_sample_ends_with_the_same_bits_however_often_it_is_killed(samples):
    start = time.monotonic()
    run(samples / "sim", "unbroken")
    duration = time.monotonic() - start
    run(samples / "sim", "broken", "25", status=-signal.SIGKILL)
    assert np.frombuffer(tensors("broken")["step"][2], np.int32)[0] in (10, 20)
    for _ in range(6):
        with subprocess.Popen([samples / "sim", "broken"], stdout=subprocess.DEVNULL) as process:
            time.sleep(random.uniform(0, duration / 3))
            process.kill()
    assert "resumes from step" in run(samples / "sim", "broken").stdout
    assert Path("broken").read_bytes() == Path("unbroken").read_bytes()
    assert sorted(os.listdir()) == ["broken", "unbroken"]


def test_another_device_resumes_and_the_report_names_the_path(samples):
    run(samples / "cpu", "unbroken")
    run(samples / "sim", "moved", "25", status=-signal.SIGKILL)
    run(samples / "cpu", "moved", env={"PARAC_REPORT": "report", "PARAC_STORAGE": "plain"})
    ours, theirs = (np.frombuffer(tensors(name)["heat"][2], np.float32)
                    for name in ("moved", "unbroken"))
    np.testing.assert_allclose(ours, theirs, rtol=1e-4, atol=1e-30)
    storage = json.loads(Path("report").read_text())["storage"]
    assert list(storage) == ["plain"] and storage["plain"]["read_bytes"] == 32 * 48 * 4 + 4


def test_a_failure_with_no_status_ends_the_program_at_the_directive(samples):
    assert "cannot write absent/file" in run(samples / "sim", "absent/file", status=1).stderr
    Path("cut").write_bytes(b"abc")
    assert "cut is cut short" in run(samples / "sim", "cut", status=1).stderr


@pytest.mark.parametrize("device", ["sim", "cpu"])
def test_c_arrays_keep_their_types_and_shapes(device):
    run(PARACC, "cc", "--device", device, *STRICT, HERE / "programs/shapes.c", "-o", "app")
    done = run("./app", env={"PARAC_REPORT": "report"})
    # The device's copy is loaded, and the host's is left alone until an update.
    assert done.stdout == ("0 24\n" if device == "sim" else "24 24\n") + "9 1\n"
    assert {name: entry[:2] for name, entry in tensors("listed").items()} == {
        "grid": ("F32", [3, 4]), "rows": ("F32", [2, 4]), "flat \"w\"": ("F64", [2, 3]),
        "varying": ("I16", [2, 5]), "halves": ("F16", [2]), "points": ("U8", [2, 8]),
        "grid[1]": ("F32", [4]), "points[1].x": ("I32", []), "done": ("BOOL", [])}
    assert tensors("listed")["rows"][2] == np.arange(4, 12, dtype=np.float32).tobytes()
    assert tensors("region") == {
        "grid": ("F32", [3, 4], (2 * np.arange(12, dtype=np.float32) + 2).tobytes()),
        "count": ("I32", [], np.int32(2).tobytes()),
        "factors": ("F32", [1], np.float32(2).tobytes())}
    assert "storage" in json.loads(Path("report").read_text())


def test_with_no_list_the_sections_are_those_that_the_regions_entered():
    run(PARACC, "cc", "--device", "cpu", *STRICT, HERE / "programs/held.c", "-o", "app")
    run("./app")
    assert {name: np.frombuffer(entry[2], np.int32).tolist()
            for name, entry in tensors("held").items()} == {
                "now": [5, 6], "next": [1, 2], "now[n:n]": [7, 8]}
    assert tensors("at exit")["last"][2] == np.int32(9).tobytes()


def test_cxx_containers_strings_and_templates():
    run(PARACC, "c++", "--device", "cpu", "-std=c++20", *STRICT, HERE / "programs/containers.cpp",
        "-o", "app")
    assert run("./app").stdout == "3 6\n"
    assert tensors("4")["layer.4"] == ("F32", [3], np.float32([2, 4, 6]).tobytes())
    assert tensors("8")["layer.8"] == ("F64", [2], np.float64([2, 4]).tobytes())
    assert tensors("nested")["corners"][:2] == ("I32", [2, 3])


@pytest.mark.parametrize("directive, words", [
    ("save(a[0:n])", "is written save(a[start:length], ...) to(PATH)"),
    ("save() to(p)", "is written save("),
    ("save(a[0:n]) from(p)", "unknown clause 'from'"),
    ("load(a[0:n]) from(p) async", "unknown clause 'async'"),
    ("save(a[0:n]) to(p) to(p)", "to is given twice"),
    ("save(a[0:n]) to(p) async status(n)", "too late to give a status"),
    ("save to(p)", "is in no data region"),
    ("save(a) to(p)", "the length of 'a' is not known"),
    ("save(b[0:n]) to(p)", "the type of 'b' is not known"),
    ("save(n, n) to(p)", 'two of the matrices are called "n"'),
    ("save(rows[0:n]) to(p)", "'rows' holds float *, which a file cannot keep"),
    ("save(s) to(p)", "'s' holds struct layer, which a file cannot keep"),
    ("data in(a[0:n])\n{ int a[2];\n#pragma opi save to(p)\n}", "another 'a' hides the one"),
    ("save(a[1:n][0:n]) to(p)", "each axis must start at 0"),
    ("load(p[0:n]) from(p)", "'p' is const"),
    ("kernel\nfor (int i = 0; i < n; i++) {\n#pragma opi save(n) to(p)\n}", "outside any region"),
])
def test_a_wrong_directive_is_refused(directive, words):
    Path("f.c").write_text("struct layer { int n; float* w[2]; } s;\n"
                           "void f(int n, float* a, float** rows, const char* p) {\n"
                           f"#pragma opi {directive}\n}}\n")
    assert words in run(PARACC, "explain", "f.c", status=1).stderr


def test_a_directive_in_a_header_is_an_error_and_not_ignored():
    Path("f.h").write_text('static void f(int n) {\n#pragma opi save(n) to("x")\n}\n')
    Path("f.c").write_text('#include "f.h"\n')
    assert "cannot stand in an included file" in run(PARACC, "explain", "f.c", status=1).stderr


def test_only_a_program_that_uses_storage_links_it():
    Path("main.c").write_text("""#include <parac/storage.h>
        int main(void) { return WORK; }""")
    for work, is_linked in [("parac_bytes_to_host()", False),
                            ('parac_storage_save("x", 0, 0, 0)', True)]:
        run(PARACC, "cc", "--device", "cpu", f"-DWORK={work}", "main.c", "-o", "app")
        run("./app")
        assert (b"parac_storage_" in Path("app").read_bytes()) == is_linked


def test_the_benchmark_gives_its_tables():
    os.symlink(ROOT / "benchmarks/storage", "sources")
    output = run("make", "-s", "-f", "sources/Makefile", f"PARACC={PARACC}", "DEVICE=cpu",
                 "ARGS=--largest 1 --rounds 2 --no-fio").stdout
    assert output.count("| 4 KiB | ") == 2 and "A checkpoint of 1 MiB" in output
