"""Calls ParaC kernels on NumPy arrays and PyTorch tensors."""

from __future__ import annotations

import os
import warnings
from typing import Iterable, Mapping

from ._compiler import DEVICES, Source
from ._errors import ArgumentError, CompileError, CompileWarning, Error, RunError
from ._kernel import Kernel, Module, module_of

__all__ = ["ArgumentError", "CompileError", "CompileWarning", "Error", "Kernel", "Module",
           "RunError", "load"]


def load(path: str | os.PathLike[str], *, device: str | None = None,
         defines: Mapping[str, object] | None = None,
         include_dirs: Iterable[str | os.PathLike[str]] = (),
         schedule: str | os.PathLike[str] | None = None) -> Module:
    """Checks a .parac file, and gives its kernels as attributes. Each is built when first called.

    A kernel runs where its arguments live, unless `device` is "cpu", "gpu", "sim" or "ref".
    `defines`, `include_dirs` and `schedule` are paracc's -D, -I and --schedule.
    """
    if device not in (None, *DEVICES):
        raise ArgumentError(f"device is one of {', '.join(DEVICES)}, not {device!r}")
    if isinstance(include_dirs, (str, os.PathLike)):
        raise ArgumentError("include_dirs is a list of folders, not one folder")
    flags = [f"-D{name}={int(value) if isinstance(value, bool) else value}"
             for name, value in (defines or {}).items()]
    flags += [f"-I{os.path.abspath(folder)}" for folder in include_dirs]
    flags += [f"--schedule={os.path.abspath(schedule)}"] if schedule else []
    source = Source(os.path.abspath(path), flags, device)
    if source.warnings:
        warnings.warn(source.warnings, CompileWarning, stacklevel=2)
    return module_of(source)
