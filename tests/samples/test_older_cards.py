"""The samples on a T4 and an A100: nvcc builds them, and the simulator runs them as those would."""

import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

SAMPLES = Path(__file__).parents[2] / "samples"


@pytest.fixture(params=["sm_75", "sm_80"])
def architecture(request):
    return request.param


@pytest.fixture
def run(paracc_binary, tmp_path, architecture):
    """Runs a kernel, and gives a function that loads its results."""
    def on_the_card(sample, kernel, *words, **matrices):
        for name, values in matrices.items():
            np.save(tmp_path / name, values)
        subprocess.run([paracc_binary, "run", SAMPLES / sample / f"{sample}.parac", "--device=sim",
                        "--kernel", kernel, "--arch", architecture, "--out-dir=out", *words,
                        *(f"{name}={name}.npy" for name in matrices)], cwd=tmp_path, check=True)
        return lambda name: np.load(tmp_path / "out" / f"{name}.npy")
    return on_the_card


@pytest.mark.skipif(not shutil.which("nvcc"), reason="there is no nvcc")
@pytest.mark.parametrize("sample", ["batchnorm", "bucket_sort"])
def test_nvcc_builds_them(paracc_binary, tmp_path, sample, architecture):
    """One type a kernel: the others differ in a few instructions."""
    text = (SAMPLES / sample / f"{sample}.parac").read_text()
    text = re.sub(r"(nhwc<T : )[^>]*", r"\1half", text)
    (tmp_path / "one.parac").write_text(re.sub(r"(<T : \w+),[^>]*", r"\1", text))
    subprocess.run([paracc_binary, "one.parac", "--arch", architecture], cwd=tmp_path, check=True)
    # ptxas refuses what the card lacks before it optimises.
    subprocess.run(["nvcc", f"-arch={architecture}", "-cubin", "--keep", "-Xptxas=-O0",
                    "-Werror=all-warnings", f"-I{paracc_binary.parents[1] / 'include'}", "one.cu"],
                   cwd=tmp_path, check=True)
    assert not re.search(r"in_clusters|ClusterTeam", (tmp_path / "one.cu").read_text())
    if (sample, architecture) == ("bucket_sort", "sm_75"):
        assert not re.search(r"in_teams|BlocksTeam", (tmp_path / "one.cu").read_text())
        assert not re.search(r"\bmatch\.", (tmp_path / "one.ptx").read_text())


def test_the_sort_is_right(run):
    rng = np.random.default_rng(1)
    for keys in (rng.random(3000), rng.zipf(1.3, 10_000), rng.standard_normal(30_001)):
        keys = keys.astype(np.float32)
        np.testing.assert_array_equal(run("bucket_sort", "bucket_sort", keys=keys)("sorted"),
                                      np.sort(keys))


@pytest.mark.parametrize("suffix, dtype, axes, shapes", [
    # At batch 128, a channel fits a block of both cards, of one, and of neither.
    ("", np.float32, (0, 2, 3), [(128, 4, 7, 7), (128, 1, 14, 14), (128, 1, 28, 28)]),
    ("_nhwc", np.float16, (0, 1, 2), [(16, 7, 7, 16), (128, 7, 7, 16), (128, 14, 14, 8)]),
], ids=["NCHW", "NHWC"])
def test_batchnorm_is_right(run, suffix, dtype, axes, shapes):
    def check(found, expected):
        tolerance = 1e-4 if found.dtype == np.float32 else 4e-3
        np.testing.assert_allclose(found.ravel(), expected.ravel(), tolerance, tolerance)

    rng = np.random.default_rng(1)
    for shape in shapes:
        x, dy = (rng.normal(1, 2, shape).astype(dtype) for _ in range(2))
        mean = x.mean(axes, float, keepdims=True)
        inv_std = 1 / x.std(axes, float, keepdims=True)
        unit = (x - mean) * inv_std
        twos = np.full(mean.size, 2, np.float32)
        forward = run("batchnorm", f"batchnorm_forward{suffix}", "momentum=0.5", "eps=0", x=x,
                      gamma=twos, beta=twos, running_mean=twos, running_var=twos)
        check(forward("y"), 2 * unit + 2)
        check(forward("running_mean"), 1 + mean / 2)

        backward = run("batchnorm", f"batchnorm_backward{suffix}", x=x, dy=dy, gamma=twos,
                       saved_mean=forward("saved_mean"), saved_inv_std=forward("saved_inv_std"))
        offset, slope = (term.mean(axes, float, keepdims=True) for term in (dy, dy * unit))
        check(backward("dx"), 2 * inv_std * (dy - offset - unit * slope))
        check(backward("dbeta"), dy.sum(axes, float))
