import os
import pickle
import subprocess
import sys

import numpy as np
import paracc
import pytest

SCALE = """const int BY = 2;
kernel scale(in float x[N], out float y[N]) { for (i in N) y[i] = BY * x[i]; }
"""
X = np.arange(3, dtype=np.float32)


@pytest.fixture
def source(tmp_path):
    path = tmp_path / "my 'ops' $é.parac"
    path.write_text(SCALE)
    return path


def test_an_error_carries_the_diagnostic(source):
    source.write_text(SCALE.replace("x[i];", "z[i];"))
    with pytest.raises(paracc.CompileError, match=r"(?s):2:\d+: error: unknown name 'z'.*\^"):
        paracc.load(source)


def test_an_illegal_directive_is_refused_at_once(source):
    source.write_text("kernel f(inout float x[N]) {\n#pragma opi team(thread)\n"
                      "for (i in 1:N) x[i] = sin(x[i - 1]);\n}\n")
    with pytest.raises(paracc.CompileError, match="illegal-directive"):
        paracc.load(source)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(paracc.CompileError, match="absent.parac"):
        paracc.load(tmp_path / "absent.parac")


def test_warnings_come_from_a_warm_load_too(source):
    source.write_text(SCALE.replace("BY * x", "0.1 * x"))
    for _ in range(2):
        with pytest.warns(paracc.CompileWarning, match="double-literal"):
            paracc.load(source)


def test_a_warm_load_starts_no_process(source, monkeypatch):
    first = paracc.load(source)
    monkeypatch.delattr(subprocess, "run")
    assert paracc.load(source) is first


def test_defines_and_includes_are_followed(source, tmp_path):
    assert paracc.load(source, defines={"BY": 3}).scale(X).tolist() == [0, 3, 6]
    included = tmp_path / "folder" / "by.parac"
    included.parent.mkdir()
    source.write_text(SCALE.replace("const int BY = 2;", '#include "by.parac"'))
    for by in (2, 3):
        included.write_text(f"const int BY = {by};")
        os.utime(included, (0, 0))
        assert paracc.load(source, include_dirs=[included.parent]).scale(X)[1] == by


def test_a_file_that_has_changed_is_not_built_for_old_signatures(source):
    old = paracc.load(source)
    source.write_text(SCALE.replace("in float x", "int more, in float x"))
    with pytest.raises(paracc.CompileError, match="has changed since it was loaded"):
        old.scale(X)


def test_an_unknown_kernel_lists_the_others(source):
    with pytest.raises(AttributeError, match="no kernel scal; it has scale"):
        paracc.load(source).scal


def test_processes_share_a_cold_cache_and_mend_a_damaged_one(source, tmp_path):
    cache = tmp_path / "cache"
    program = ("import sys, numpy, paracc\n"
               "assert paracc.load(sys.argv[1]).scale(numpy.ones(2, 'f')).tolist() == [2, 2]")

    def run(count):
        started = [subprocess.Popen([sys.executable, "-c", program, source],
                                    env={**os.environ, "PARACC_CACHE_DIR": str(cache)})
                   for _ in range(count)]
        assert [each.wait() for each in started] == [0] * count

    run(4)
    kept = sorted(each.suffix for each in cache.rglob("*") if each.is_file())
    assert kept == [".cpp", ".json", ".so"]
    for damaged in [*cache.rglob("*.json"), *cache.rglob("*.so")]:
        damaged.write_bytes(b"")
    run(1)


def test_a_cache_that_cannot_be_written_says_so(source, monkeypatch):
    monkeypatch.setenv("PARACC_CACHE_DIR", str(source))
    with pytest.raises(paracc.CompileError, match="set PARACC_CACHE_DIR"):
        paracc.load(source)


def test_a_new_file_hides_the_one_that_was_included(source, tmp_path):
    (tmp_path / "lib").mkdir()
    (tmp_path / "lib" / "by.parac").write_text("const int BY = 2;\n")
    source.write_text(SCALE.replace("const int BY = 2;", '#include "by.parac"'))
    assert paracc.load(source, include_dirs=[tmp_path / "lib"]).scale(X).tolist() == [0, 2, 4]
    (tmp_path / "by.parac").write_text("const int BY = 3;\n")
    assert paracc.load(source, include_dirs=[tmp_path / "lib"]).scale(X).tolist() == [0, 3, 6]


def test_other_processes_take_a_kernel_by_fork_or_by_pickle(source):
    script = """import multiprocessing, sys, numpy, paracc
scale = paracc.load(sys.argv[1]).scale
x = numpy.ones(10**6, "f")
print(scale(x).sum())
for method in "fork", "spawn":
    with multiprocessing.get_context(method).Pool(1) as pool:
        print(pool.apply_async(scale, [x]).get(60).sum())
"""
    printed = subprocess.check_output([sys.executable, "-c", script, source], text=True,
                                      env={**os.environ, "OMP_NUM_THREADS": "2"})
    assert list(map(float, printed.split())) == [2e6] * 3


def test_a_stored_pickle_still_opens(source):
    stored = (b"c__builtin__\ngetattr\n(cparacc._kernel\nreloaded\n(V%s\n(lNtRVscale\ntR."
              % str(source).encode("raw_unicode_escape"))
    assert pickle.loads(stored)(X).tolist() == [0, 2, 4]
