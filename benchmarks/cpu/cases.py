"""What is measured. Each case checks paracc's result before it gives its contenders."""

import ctypes
import functools
import subprocess
import tempfile
from pathlib import Path
from typing import Any, Callable

import paracc
import torch
from torch.nn import functional

from timing import Contenders

HERE = Path(__file__).parent
SAMPLES = HERE.parents[1] / "samples"
EPS = 1e-5

Operator = Callable[[Any], Any]


def batchnorm(shape: tuple[int, ...], is_channels_last: bool) -> Contenders:
    ops = paracc.load(SAMPLES / "batchnorm" / "batchnorm.parac")
    kernel = ops.batchnorm_forward_nhwc if is_channels_last else ops.batchnorm_forward
    order = (0, 2, 3, 1) if is_channels_last else (0, 1, 2, 3)
    x = torch.randn([shape[axis] for axis in order])
    theirs = x.permute(0, 3, 1, 2) if is_channels_last else x
    weight, bias, mean, variance = torch.rand(4, shape[1]).unbind()
    y = torch.empty_like(x)
    ours = functools.partial(kernel, x, weight, bias, mean, variance, 0.1, EPS)
    peer = functools.partial(functional.batch_norm, theirs, mean, variance, weight, bias, True)
    torch.testing.assert_close(ours()[0], peer().permute(order), rtol=2e-3, atol=2e-3)
    return {"paracc": ours, "PyTorch": peer, "paracc, given y": lambda: ours(y=y),
            "copy": lambda: y.copy_(x)}


def rows(name: str, shape: tuple[int, ...]) -> Contenders:
    x = torch.randn(shape)
    weight, bias = torch.rand(2, shape[1]).unbind()
    ops = paracc.load(HERE / "rows.parac")
    rms_norm = paracc.load(SAMPLES / "operators" / "rms_norm.parac").rms_norm
    pairs: dict[str, tuple[Operator, Operator]] = {
        "softmax": (ops.softmax, lambda x: x.softmax(1)),
        "layer norm": (lambda x: ops.layer_norm(x, weight, bias, EPS),
                       lambda x: functional.layer_norm(x, shape[1:], weight, bias, EPS)),
        "RMS norm": (lambda x: rms_norm(x, weight, EPS)[0],
                     lambda x: functional.rms_norm(x, shape[1:], weight, EPS))}
    ours, peer = pairs[name]
    torch.testing.assert_close(ours(x), peer(x), rtol=1e-4, atol=1e-5)
    torch.compiler.reset()
    compiled = torch.compile(peer, dynamic=False)
    return {"paracc": lambda: ours(x), "PyTorch": lambda: peer(x),
            "torch.compile": lambda: compiled(x)}


@functools.cache
def std_sort() -> Any:
    with tempfile.TemporaryDirectory() as folder:
        library = f"{folder}/std_sort.so"
        subprocess.run(["c++", "-O3", "-shared", "-fPIC", HERE / "std_sort.cpp", "-o", library],
                       check=True)
        function = ctypes.CDLL(library).std_sort
    function.argtypes = [ctypes.c_void_p, ctypes.c_void_p, ctypes.c_int64]
    return function


def sort(count: int) -> Contenders:
    ops = paracc.load(SAMPLES / "bucket_sort" / "bucket_sort.parac")
    keys = torch.rand(count) * 2 - 1
    ours, theirs = torch.empty(2, count).unbind()
    contenders: Contenders = {
        "paracc": lambda: ops.bucket_sort(keys, sorted=ours),
        "std::sort": lambda: std_sort()(keys.data_ptr(), theirs.data_ptr(), count)}
    for call in contenders.values():
        call()
    torch.testing.assert_close(ours, theirs, rtol=0, atol=0)
    return contenders
