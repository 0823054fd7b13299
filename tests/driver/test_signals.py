"""Interrupts, and crashes of paracc itself and of a kernel."""

import os
import signal
import subprocess
import time

import numpy as np
import pytest

# It has begun its output when the signal comes.
SLOW_COMPILER = """#!/bin/sh
while [ "$1" != -o ]; do shift; done
echo half > "$2"
touch "$STARTED"
exec sleep 60
"""


def start(paracc, *words, env=None):
    return subprocess.Popen([paracc.binary, *words], cwd=paracc.folder, stderr=subprocess.PIPE,
                            text=True, env={**os.environ, **(env or {})})


@pytest.mark.parametrize("interrupt", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_an_interrupted_build_leaves_nothing_half_made_in_the_cache(paracc, tmp_path, interrupt):
    paracc.write("slow", SLOW_COMPILER)
    (paracc / "slow").chmod(0o755)
    env = {"PARACC_CACHE_DIR": str(tmp_path / "cache"), "PARACC_CPU_COMPILER": "./slow",
           "STARTED": str(tmp_path / "started")}
    before = paracc.snapshot()
    with start(paracc, "run", "scale.parac", "a=2", "x=x.npy", "--device=cpu", env=env) as process:
        while not (tmp_path / "started").exists():
            assert process.poll() is None
            time.sleep(0.01)
        process.send_signal(interrupt)
        assert process.wait(10) == -interrupt
    assert [path.name for path in (tmp_path / "cache").glob("*/*")] == ["kernel.cpp"]
    assert paracc.snapshot() == before


def test_an_interrupt_while_writing_leaves_whole_files_or_none(paracc):
    paracc.write("fill.parac", "kernel fill(out char y[N]) { y[0] = 1; }")
    with start(paracc, "run", "fill.parac", "N=100000000", "--device=cpu") as process:
        while not list(paracc.folder.glob(".paracc-*")) and process.poll() is None:
            pass
        process.terminate()
    assert not list(paracc.folder.glob(".paracc-*"))
    assert np.load(paracc / "y.npy", mmap_mode="r").shape == (100000000,)


@pytest.mark.parametrize("crash", [signal.SIGSEGV, signal.SIGABRT])
def test_a_crash_exits_with_3_and_says_how_to_report_it(paracc, crash):
    os.mkfifo(paracc / "my pipe.npy")
    with start(paracc, "run", "scale.parac", "a=2", "x=my pipe.npy") as process:
        with open(paracc / "my pipe.npy", "wb"):
            process.send_signal(crash)
            message = process.communicate()[1]
    assert process.returncode == 3
    assert "This is a bug in paracc 0." in message and "Please report it" in message
    assert message.endswith("paracc run scale.parac a=2 'x=my pipe.npy'\n")


def test_a_kernel_that_crashes_on_the_cpu_is_no_bug_of_ours(paracc):
    paracc.write("wild.parac", "kernel wild(long at, inout float x[N]) { x[at] = 1; }")
    paracc.refuses("run", "wild.parac", f"at={1 << 44}", "x=x.npy", "--device=cpu", "--out-dir=out",
                   saying=["the kernel crashed", "--device ref"])
