"""The samples' machine code for sm_90. `paracc explain` says which kernels a call launches."""

import functools
import re
import shutil

import pytest
from machine_code import faults_in, kernels_of

# Channels, and the side of a plane.
RESNET_50 = [(64, 112), (64, 56), (128, 56), (256, 56), (128, 28), (256, 28), (512, 28), (256, 14),
             (512, 14), (1024, 14), (512, 7), (2048, 7)]

pytestmark = pytest.mark.skipif(not shutil.which("nvcc"), reason="there is no nvcc")


@pytest.fixture(scope="module")
def kernels(gpu_checkout):
    """Those of a sample, from the object that the benchmarks link."""
    @functools.cache
    def of(sample):
        gpu_checkout.make_benchmarks(f"{sample}.gpu.o")
        return kernels_of(gpu_checkout / f"build/benchmarks/{sample}.cu", gpu_checkout.real_build)
    return of


@pytest.fixture(scope="module")
def launched(gpu_checkout, kernels):
    """For each of a sample's entry points, the kernels that it launches for these values."""
    def by_entry(sample, *values):
        said = gpu_checkout.run(gpu_checkout.paracc, "explain", f"samples/{sample}/{sample}.parac",
                                *values).stdout
        accounts = re.findall(r"^kernel (\w+)<(\w+)>(.*?)(?=^kernel |\Z)", said, re.S | re.M)
        calls = {entry: [kernels(sample)[f"{entry}_{element}_{launch}"]
                         for launch in re.findall(r"^ *launch (\w+):", account, re.M)]
                 for entry, element, account in accounts}
        assert calls and all(calls.values())
        return calls
    return by_entry


def wide_accesses(kernels):
    return [at for kernel in kernels for loop in kernel.loops for at in loop if at.is_wide]


@pytest.mark.parametrize("sample", ["batchnorm", "bucket_sort"])
def test_no_kernel_has_a_stack_frame_or_divides_in_a_loop(kernels, sample):
    assert faults_in(kernels(sample)) == []


@pytest.mark.parametrize("element, channels, side", [
    *(("float", *shape) for shape in RESNET_50),
    ("half", 64, 112), ("half", 64, 56), ("bfloat16", 128, 28), ("half", 256, 14),
    ("bfloat16", 512, 7)])
def test_every_hot_loop_of_batchnorm_moves_128_bits(launched, element, channels, side):
    sizes = "N=128", f"C={channels}", f"H={side}", f"W={side}"
    for entry, kernels in launched("batchnorm", f"T={element}", *sizes).items():
        assert not {f"{kernel.name}: {at}" for kernel in kernels for at in kernel.narrow_accesses()}
        wide = wide_accesses(kernels)
        assert any(at.loads for at in wide) and any(at.stores for at in wide), entry


@pytest.mark.parametrize("keys", [10_000, 200_000, 4_000_000])
def test_the_sort_streams_its_keys_in_128_bits(launched, keys):
    """Sampling, gathering and scattering are by single keys."""
    kernels, = launched("bucket_sort", "T=float", f"N={keys}").values()
    assert not {f"{kernel.name}: {at}" for kernel in kernels for at in kernel.narrow_accesses()
                if at.file == "wide.cuh"}
    wide = wide_accesses(kernels)
    assert any(at.loads for at in wide)
    assert len(kernels) == 1 or any(at.stores for at in wide)
