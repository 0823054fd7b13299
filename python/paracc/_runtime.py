"""The table that a generated library exports, as in parac/parac.h, and DLPack's tensor."""

from __future__ import annotations

import ctypes
import os
from ctypes import POINTER, c_bool, c_char_p, c_double, c_int, c_int64, c_size_t, c_void_p
from typing import Any, Sequence

from ._errors import ArgumentError, CompileError, RunError

HOST, CUDA = 1, 2
OMP_PAUSE_SOFT = 1
MAX_RANK = 8
LAST_REFUSAL = 3  # the statuses up to this one blame the arguments

# DLPack's code and bits.
CODES = {"bool": (6, 8), "char": (0, 8), "uchar": (1, 8), "short": (0, 16), "ushort": (1, 16),
         "int": (0, 32), "uint": (1, 32), "long": (0, 64), "ulong": (1, 64),
         "float8_e4m3": (10, 8), "float8_e5m2": (12, 8), "half": (2, 16), "bfloat16": (4, 16),
         "float": (2, 32), "double": (2, 64)}


class Tensor(ctypes.Structure):
    _fields_ = [("data", c_void_p), ("device_type", c_int), ("device_id", c_int), ("ndim", c_int),
                ("code", ctypes.c_uint8), ("bits", ctypes.c_uint8), ("lanes", ctypes.c_uint16),
                ("shape", POINTER(c_int64)), ("strides", POINTER(c_int64)),
                ("byte_offset", ctypes.c_uint64)]


def tensor(address: int, device: tuple[int, int], type: str, shape: Sequence[int],
           strides: Sequence[int]) -> Tensor:
    axes = c_int64 * len(shape)
    return Tensor(address, *device, len(shape), *CODES[type], 1, axes(*shape), axes(*strides))


class Value(ctypes.Union):
    _fields_ = [("integer", c_int64), ("real", c_double)]


class Argument(ctypes.Structure):
    _fields_ = [("tensor", POINTER(Tensor)), ("value", Value), ("given", c_bool)]


class Launch(ctypes.Structure):
    _fields_ = [("size", c_size_t), ("stream", c_void_p), ("workspace", c_void_p),
                ("workspace_bytes", c_size_t)]


Entry = ctypes.CFUNCTYPE(c_int, c_void_p, c_void_p, c_void_p)


class Table(ctypes.Structure):
    _fields_ = [("size", c_size_t), ("kernel_count", c_int), ("kernels", POINTER(c_void_p)),
                ("bind", Entry), ("call", Entry), ("last_message", ctypes.CFUNCTYPE(c_char_p)),
                ("measure", Entry)]


class Library:
    """One kernel, built for one device. Other Python threads run while it does."""

    def __init__(self, path: str) -> None:
        try:
            library = ctypes.CDLL(path)
        except OSError as error:
            raise CompileError(f"cannot load the compiled kernel: {error}") from error
        if hasattr(library, "omp_pause_resource_all"):
            # A child would wait for ever for threads that it does not have. They restart on demand.
            os.register_at_fork(before=lambda: library.omp_pause_resource_all(OMP_PAUSE_SOFT))
        entry = library.parac_module_run_kernel
        entry.restype = POINTER(Table)
        self.table = entry().contents
        self.kernel = self.table.kernels[0]

    def bind(self, arguments: Any) -> Any:
        """Checks the arguments and sets their sizes. Gives the extents of each."""
        shapes = (c_int64 * MAX_RANK * len(arguments))()
        self._check(self.table.bind(self.kernel, arguments, shapes))
        return shapes

    def workspace_bytes(self, arguments: Any) -> int:
        count = c_size_t()
        self._check(self.table.measure(self.kernel, arguments, ctypes.byref(count)))
        return count.value

    def call(self, arguments: Any, stream: int, workspace: int, workspace_bytes: int) -> None:
        launch = Launch(ctypes.sizeof(Launch), stream, workspace, workspace_bytes)
        self._check(self.table.call(self.kernel, ctypes.byref(launch), arguments))

    def _check(self, status: int) -> None:
        if status != 0:
            failure = ArgumentError if status <= LAST_REFUSAL else RunError
            raise failure(self.table.last_message().decode(errors="replace"))
