import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PARACC = Path(os.environ.get("PARACC", ROOT / "build/bin/paracc")).resolve()

sys.path.append(str(ROOT / "tests/codegen"))
from machine_code import NVCC_FLAGS  # noqa: E402


class Checkout:
    """A copy of the samples, the benchmarks and a built paracc, under a path with spaces."""

    def __init__(self, folder):
        self.folder = folder
        self.real_build = PARACC.parents[1]
        for name in ("samples", "benchmarks"):
            shutil.copytree(ROOT / name, folder / name)
        for name in ("include", "lib"):
            shutil.copytree(PARACC.parents[1] / name, folder / "build" / name,
                            ignore=shutil.ignore_patterns("libparacc_*"))
        (folder / "build/bin").mkdir()
        self.paracc = shutil.copy(PARACC, folder / "build/bin")
        for name in ("Makefile", ".clang-format"):
            shutil.copy(ROOT / name, folder)
        # Without the flags of a make that runs the tests.
        self.environment = {key: value for key, value in os.environ.items()
                            if not key.startswith(("MAKE", "MFLAGS"))}
        self.environment["PARACC"] = self.paracc

    def __truediv__(self, name):
        return self.folder / name

    def replace(self, name, old, new):
        text = (self / name).read_text()
        assert old in text
        (self / name).write_text(text.replace(old, new))

    def run(self, *command, inside=".", status=0, env=None):
        done = subprocess.run(command, cwd=self / inside, capture_output=True, text=True,
                              env={**self.environment, **(env or {})}, timeout=900, check=False)
        assert done.returncode == status, done.stdout + done.stderr
        return done

    def make_benchmarks(self, *targets, **options):
        (self / "build/benchmarks").mkdir(exist_ok=True)
        done = self.run("make", "-f", "../../benchmarks/Makefile", *targets,
                        inside="build/benchmarks", **options)
        # CUB's own kernels spill.
        assert not [line for line in done.stderr.splitlines()
                    if "warning" in line and "3cub" not in line]
        return done


@pytest.fixture(scope="session")
def make_checkout(tmp_path_factory):
    return lambda: Checkout(tmp_path_factory.mktemp("copy") / "my checkout")


@pytest.fixture
def checkout(make_checkout):
    return make_checkout()


@pytest.fixture(scope="session")
def gpu_checkout(make_checkout):
    """One that sees no GPU, so that nvcc builds for sm_90, and keeps the machine code."""
    shared = make_checkout()
    flags = [*NVCC_FLAGS, "-Xptxas=-warn-spills", "-Xcompiler=-O0"]
    shared.environment.update(CUDA_VISIBLE_DEVICES="", NVCC_APPEND_FLAGS=" ".join(flags))
    return shared


@pytest.fixture(scope="session")
def paracc_binary():
    return PARACC
