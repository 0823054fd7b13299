"""What a call needs of a framework's arrays, and the answers for NumPy."""

from __future__ import annotations

import functools
from typing import Any, Sequence

import numpy as np

from ._errors import ArgumentError
from ._runtime import HOST, Tensor, tensor
from ._signature import DTYPES


@functools.lru_cache(maxsize=None)
def name_of(dtype: Any) -> str:
    return str(dtype.name)


class Arrays:
    gpu_architecture: str | None = None  # of the GPU that holds the arrays, if one does
    stream = 0

    def dtype_of(self, array: Any) -> str:
        return name_of(array.dtype)

    def is_writable(self, array: Any) -> bool:
        return bool(array.flags.writeable)

    def is_describable(self, array: Any) -> bool:
        """A field of a record, or a file's big-endian array, may be beyond DLPack."""
        return bool(array.dtype.isnative and array.flags.aligned)

    def shares_memory(self, one: Any, other: Any) -> bool:
        return bool(np.shares_memory(one, other))

    def may_repeat_elements(self, array: Any) -> bool:
        reach = array.itemsize
        for stride, extent in sorted(zip(map(abs, array.strides), array.shape)):
            if extent > 1 and stride < reach and array.size > 0:
                return True
            reach += stride * (extent - 1)
        return False

    def is_dense(self, array: Any) -> bool:
        return bool(array.flags.c_contiguous)

    def address_of(self, array: Any) -> int:
        return int(array.ctypes.data)

    def describe(self, array: Any, type: str) -> Tensor:
        return tensor(self.address_of(array), (HOST, 0), type, array.shape,
                      [stride // array.itemsize for stride in array.strides])

    def new(self, shape: Sequence[int], type: str, is_cleared: bool = False) -> Any:
        if DTYPES[type] not in np.sctypeDict:
            raise ArgumentError(f"NumPy has no {DTYPES[type]} until ml_dtypes is imported")
        return (np.zeros if is_cleared else np.empty)(shape, DTYPES[type])

    def copy(self, target: Any, source: Any) -> None:
        target[...] = source

    def to_numpy(self, array: Any, dtype: str) -> Any:
        return array.astype(dtype)

    def from_numpy(self, array: Any) -> Any:
        return array
