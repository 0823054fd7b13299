"""The batch norm sample: its traffic on the simulator."""

import json
import subprocess
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).parents[2]
SAMPLE = ROOT / "samples/batchnorm/batchnorm.parac"


def output_of(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


def backward(paracc, folder, shape, dtype, is_nhwc):
    """Checks the gradients, and returns the launches and the traffic over the floor."""
    rng = np.random.default_rng(1)
    x, dy = (rng.standard_normal(shape).astype(dtype) for _ in range(2))
    axes = (0, 1, 2) if is_nhwc else (0, 2, 3)
    mean = x.mean(axes, np.float32, keepdims=True)
    inv_std = 1 / x.std(axes, np.float32, keepdims=True)
    inputs = {"x": x, "dy": dy, "gamma": np.full(mean.size, 2, np.float32),
              "saved_mean": mean.ravel(), "saved_inv_std": inv_std.ravel()}
    for name, values in inputs.items():
        np.save(folder / name, values)
    output_of(paracc, "run", SAMPLE, "--device", "sim", "--report", "report.json",
              "--kernel", "batchnorm_backward" + "_nhwc" * is_nhwc,
              *(f"{name}={name}.npy" for name in inputs), cwd=folder)

    unit, wide = (x - mean.astype(float)) * inv_std, dy.astype(float)
    slope = (wide * unit).mean(axes, keepdims=True)
    expected = 2 * inv_std * (wide - wide.mean(axes, keepdims=True) - unit * slope)
    tolerance = 1e-4 if dtype == np.float32 else 4e-3
    np.testing.assert_allclose(np.load(folder / "dx.npy"), expected, tolerance, tolerance)
    counts = json.loads((folder / "report.json").read_text())
    moved = counts["global_read_bytes"] + counts["global_write_bytes"]
    return counts["launches"], moved / (3 * x.nbytes)


@pytest.mark.parametrize("shape",
                         [(16, 8, 7, 7), (8, 2, 14, 14), (16, 2, 28, 28), (110, 1, 56, 56)],
                         ids=["four channels", "block", "cluster", "grid"])
def test_nchw_reads_each_input_once(paracc_binary, tmp_path, shape):
    launches, traffic = backward(paracc_binary, tmp_path, shape, np.float32, False)
    assert launches == 1 and traffic <= 1.2


def test_nhwc_reads_each_input_once(paracc_binary, tmp_path):
    launches, traffic = backward(paracc_binary, tmp_path, (20, 14, 14, 16), np.float16, True)
    assert launches == 1 and traffic <= 1.2


@pytest.mark.parametrize("shape, dtype, is_nhwc", [
    ((3, 5, 3, 3), np.float32, False), ((2, 3, 3, 5), np.float16, True)])
def test_sizes_that_fill_no_vector(paracc_binary, tmp_path, shape, dtype, is_nhwc):
    launches, _ = backward(paracc_binary, tmp_path, shape, dtype, is_nhwc)
    assert launches == 1
