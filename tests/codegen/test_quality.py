"""The machine code of each kind of program, and of faults that are planted for its reader."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from machine_code import NVCC_FLAGS, faults_in, kernels_of

HERE = Path(__file__).parent
PARACC = Path(os.environ.get("PARACC", HERE.parents[1] / "build/bin/paracc")).resolve()
BUILD = PARACC.parents[1]

pytestmark = pytest.mark.skipif(not shutil.which("nvcc"), reason="there is no nvcc")


def built(source):
    subprocess.run(["nvcc", "-arch=sm_90", "-cubin", *NVCC_FLAGS, f"-I{BUILD / 'include'}",
                    source.name], cwd=source.parent, check=True)
    return kernels_of(source, BUILD)


@pytest.fixture(scope="module")
def planted(tmp_path_factory):
    return built(Path(shutil.copy(HERE / "planted.cu", tmp_path_factory.mktemp("planted"))))


def test_no_kind_of_program_has_a_stack_frame_or_divides_in_a_loop(tmp_path):
    subprocess.run([PARACC, HERE / "kinds.parac"], cwd=tmp_path, check=True)
    assert faults_in(built(tmp_path / "kinds.cu")) == []


def test_planted_divisions_and_stack_frames_are_found_and_nothing_else(planted):
    assert faults_in(planted) == ["array_on_the_stack: a stack frame of 256 bytes",
                                  "changing_divisor: a division in a loop, at planted.cu:21",
                                  "fixed_divisor: a division in a loop, at planted.cu:17",
                                  "long_division: a division in a loop, at planted.cu:25"]
    assert planted["harmless_divisions"].loops and not planted["no_loop"].loops


def test_planted_narrow_copies_are_found(planted):
    def narrow(name):
        return {str(access) for access in planted[name].narrow_accesses()}

    assert planted["wide_copy"].loops and not narrow("wide_copy")
    assert narrow("narrow_copy") == {"LDG.E at planted.cu:9", "STG.E at planted.cu:9"}
    assert narrow("narrow_store") == {"STG.E at planted.cu:13"}
