"""The benchmark's program for a GPU, as far as it gets without one."""

import shutil

import pytest

BUILT = "build/benchmarks"


@pytest.mark.skipif(not shutil.which("nvcc"), reason="there is no nvcc")
def test_the_gpu_program_builds_with_and_without_cudnn_and_from_a_kit(gpu_checkout):
    checkout = gpu_checkout
    for words in ([], ["CUDNN_HOME=absent"]):
        said = checkout.make_benchmarks("times", *words).stderr
        linked = b"libcudnn.so.9" in (checkout / BUILT / "times").read_bytes()
        assert ("Skipping cuDNN" in said) != linked
        assert not (linked and words)
        assert "times need a GPU" in checkout.run(f"{BUILT}/times", status=1).stderr

    checkout.run("make", "--assume-old=all", "bench-kit")
    kit = (checkout / BUILT / "kit").rename(checkout / "far away")
    # To save time, it compiles only one file of each language.
    for file in (checkout / BUILT).glob("*.gpu.o"):
        if file.name not in ("direct_sort.gpu.o", "contenders.gpu.o"):
            shutil.copy(file, kit)
    hidden = (checkout / "build").rename(checkout / "out of reach")
    try:
        assert "times need a GPU" in checkout.run("make", inside=kit, status=2).stderr
    finally:
        hidden.rename(checkout / "build")
    assert not list(kit.glob("results*"))
