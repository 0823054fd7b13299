"""What a call needs of PyTorch's tensors."""

from __future__ import annotations

import ctypes
import functools
import mmap
from typing import Any, Sequence

import torch

from ._arrays import Arrays
from ._errors import ArgumentError
from ._runtime import CUDA, HOST, Tensor, tensor
from ._signature import DTYPES, Arguments, Signature

HUGE_PAGE = 2 << 20
madvise = ctypes.CDLL(None).madvise
madvise.argtypes = [ctypes.c_void_p, ctypes.c_size_t, ctypes.c_int]


def ask_for_huge_pages(address: int, count: int) -> None:
    """As NumPy does. Faulting in small pages takes longer than most kernels take to fill them."""
    skipped = -address % HUGE_PAGE
    madvise(address + skipped, (count - skipped) // HUGE_PAGE * HUGE_PAGE, mmap.MADV_HUGEPAGE)


def dtype_of(array: Any) -> str:
    return str(array.dtype).removeprefix("torch.")


@functools.lru_cache(maxsize=None)
def architecture_of(device: Any) -> str:
    major, minor = torch.cuda.get_device_capability(device)
    return f"sm_{major}{minor}"


def common_device(signature: Signature, arguments: Arguments) -> Any:
    names = [each.name for each in signature.matrices if arguments.get(each.name) is not None]
    if not names:
        return torch.device("cpu")
    device = arguments[names[0]].device
    for name in names:
        if arguments[name].device != device:
            raise ArgumentError(f"{signature.name}: matrix {name} is on {arguments[name].device}, "
                                f"but {names[0]} is on {device}")
        if arguments[name].layout != torch.strided or device.type not in ("cpu", "cuda", "meta"):
            raise ArgumentError(f"{signature.name}: matrix {name} must be a strided tensor on a "
                                f"CPU or a CUDA device, not {arguments[name].layout} on {device}")
    return device


class Tensors(Arrays):
    """Memory comes from PyTorch's allocator, which keeps it for the current stream."""

    def __init__(self, device: Any) -> None:
        self.device = device
        self.place = (HOST, 0)
        if device.type == "cuda":
            self.place = (CUDA, device.index)
            self.gpu_architecture = architecture_of(device)
            self.stream = torch.cuda.current_stream(device).cuda_stream

    def dtype_of(self, array: Any) -> str:
        return dtype_of(array)

    def is_writable(self, array: Any) -> bool:
        return True

    def is_describable(self, array: Any) -> bool:
        return True

    def is_dense(self, array: Any) -> bool:
        return bool(array.is_contiguous())

    def address_of(self, array: Any) -> int:
        return int(array.data_ptr())

    def describe(self, array: Any, type: str) -> Tensor:
        return tensor(array.data_ptr(), self.place, type, array.shape, array.stride())

    def new(self, shape: Sequence[int], type: str, is_cleared: bool = False) -> Any:
        array = torch.empty(shape, dtype=getattr(torch, DTYPES[type]), device=self.device)
        if self.place[0] == HOST and array.nbytes >= 2 * HUGE_PAGE:
            ask_for_huge_pages(array.data_ptr(), array.nbytes)
        return array.zero_() if is_cleared else array

    def copy(self, target: Any, source: Any) -> None:
        target.copy_(source)

    def to_numpy(self, array: Any, dtype: str) -> Any:
        return array.detach().to(getattr(torch, dtype)).numpy()

    def from_numpy(self, array: Any) -> Any:
        return torch.from_numpy(array)
