"""Our files beside the reference library's, and a published model's weights."""

import os
import subprocess

import huggingface_hub
import ml_dtypes
import numpy as np
import pytest
import safetensors
import xxhash
from safetensors.numpy import load_file, save_file

TYPES = ["bool", "int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64",
         "float16", "float32", "float64", ml_dtypes.bfloat16, ml_dtypes.float8_e4m3fn,
         ml_dtypes.float8_e5m2]
SCALE = """kernel scale<T : float, bfloat16>(in T x[N], out float y[N]) {
  for (i in N) y[i] = 2 * x[i];
}"""


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    (tmp_path / "scale.parac").write_text(SCALE)
    monkeypatch.setenv("PARACC", os.path.abspath(os.environ["PARACC"]))
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def resnet():
    """ResNet-18, as trained by Ross Wightman for timm (Apache 2.0)."""
    try:
        return huggingface_hub.hf_hub_download("timm/resnet18.a1_in1k", "model.safetensors")
    except huggingface_hub.errors.LocalEntryNotFoundError:
        pytest.skip("the model hub cannot be reached")


def run(*command, status=0):
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == status, done.stderr
    return done.stderr


def scale(*words, status=0):
    return run(os.environ["PARACC"], "run", "scale.parac", "--device", "ref", *words, status=status)


def as_the_reference_reads(path):
    with open(path, "rb") as file:
        return dict(safetensors.deserialize(file.read()))


def test_every_type_goes_to_the_device_and_back():
    numbers = np.random.default_rng(1).integers(0, 9, 3 * 5 * 7)
    tensors = {f"{np.dtype(dtype)} {shape} \"é\"\n":
               numbers[:int(np.prod(shape))].astype(dtype).reshape(shape)
               for dtype in TYPES for shape in [(), (0, 4), (3,), (3, 5, 7)]}
    save_file(tensors, "theirs", metadata={"note": "theirs"})
    run(os.environ["RECODE"], "theirs", "ours")
    ours = as_the_reference_reads("ours")
    assert ours == as_the_reference_reads("theirs") and len(ours) == len(tensors)
    # The checksums, as docs/storage.md defines them.
    expected = {f"parac.xxh3.{name}": xxhash.xxh3_64_hexdigest(
        f"{entry['dtype']}[{','.join(map(str, entry['shape']))}]".encode() + entry["data"])
        for name, entry in ours.items()}
    with safetensors.safe_open("ours", "np") as file:
        assert file.metadata() == {"parac.format": "1", **expected}


def test_a_checkpoint_that_the_reference_rewrites_is_still_checked():
    save_file({"a": np.arange(3, dtype=np.int8), "b": np.ones(2)}, "theirs")
    run(os.environ["RECODE"], "theirs", "ours")
    tensors = load_file("ours")
    with safetensors.safe_open("ours", "np") as file:
        metadata = file.metadata()
    save_file(tensors, "rewritten", metadata)
    run(os.environ["RECODE"], "rewritten", "again")
    save_file({**tensors, "b": np.zeros(2)}, "edited", metadata)
    assert "'b' does not match its checksum" in run(os.environ["RECODE"], "edited", "x", status=1)


def test_a_published_model_goes_to_the_device_and_back(resnet):
    run(os.environ["RECODE"], resnet, "ours")
    theirs = as_the_reference_reads(resnet)
    assert as_the_reference_reads("ours") == theirs and len(theirs) > 100
    scale(f"x={resnet}:layer1.0.bn1.weight")
    np.testing.assert_array_equal(np.load("y.npy"), 2 * load_file(resnet)["layer1.0.bn1.weight"])


def test_run_takes_a_tensor_and_its_type():
    values = np.float32([1, 2.5, 1.001])
    save_file({"x": values, "a:b": values.astype(ml_dtypes.bfloat16), "ints": np.int32([1])},
              "m:1.safetensors")
    os.symlink("m:1.safetensors", "run.ckpt")
    for words, last in [(["x=m:1.safetensors"], 1.001), (["x=run.ckpt:x"], 1.001),
                        (["x=m:1.safetensors:a:b"], 1), (["x=run.ckpt:x", "T=bfloat16"], 1)]:
        scale(*words)
        np.testing.assert_array_equal(np.load("y.npy"), 2 * np.float32([1, 2.5, last]))
    assert "run.ckpt:ints holds int, but x of scale must hold float or bfloat16" in scale(
        "x=run.ckpt:ints", status=1)
    assert "did you mean 'ints'?" in scale("x=run.ckpt:int", status=1)
    assert "cannot read no.safetensors: No such file" in scale("x=no.safetensors:x", status=1)
    os.truncate("run.ckpt", os.path.getsize("run.ckpt") - 1)
    assert "is cut short: tensor" in scale("x=run.ckpt:x", status=1)
