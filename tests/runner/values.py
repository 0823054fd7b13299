"""Draws the inputs of a run, and compares its results."""

import ast
import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from expectations import Mismatch

Array = NDArray[Any]

DTYPES = {"bool": "bool", "char": "int8", "uchar": "uint8", "short": "int16", "ushort": "uint16",
          "int": "int32", "uint": "uint32", "long": "int64", "ulong": "uint64", "half": "float16",
          "bfloat16": "float32", "float": "float32", "double": "float64",
          "float8_e4m3": "float32", "float8_e5m2": "float32"}
NARROW_BYTES = {"bfloat16": 2, "float8_e4m3": 1, "float8_e5m2": 1}
TOLERANCES = {"half": 2e-3, "bfloat16": 1.6e-2, "float": 1e-4, "double": 1e-10}
BOUNDS = re.compile(r"([^][()]+?)\.\.([^][()]+)")


def scalar_value(text: str) -> Any:
    try:
        return ast.literal_eval(text.capitalize())
    except (ValueError, SyntaxError):
        return float(text)


def evaluate(expression: str, names: dict[str, Any]) -> Array:
    """NumPy's names are at hand, with or without `np.`."""
    return np.asarray(eval(expression, {**vars(np), "np": np, **names}))


def draw(element: str, shape: list[int], text: str | None, rng: np.random.Generator,
         names: dict[str, Any]) -> Array:
    dtype = np.dtype(DTYPES[element])
    default = {"b": "0..1", "u": "0..99", "i": "-99..99", "f": f"rng.standard_normal({shape})"}
    text = text or default[dtype.kind]
    bounds = BOUNDS.fullmatch(text)
    values: Array
    if not bounds:
        values = np.broadcast_to(evaluate(text, {"rng": rng, **names}), shape)
    elif dtype.kind == "f":
        values = rng.uniform(float(bounds[1]), float(bounds[2]), shape)
    else:
        values = rng.integers(int(bounds[1], 0), int(bounds[2], 0), shape, dtype, endpoint=True)
    values = values.astype(dtype)
    if element == "bfloat16":
        return (values.view(np.uint32) & np.uint32(0xFFFF0000)).view(np.float32)
    return values


def compare(label: str, got: Array, wanted: Array, tolerance: float) -> None:
    """Errors are measured against an element's size plus the mean size, since sums cancel."""
    if wanted.ndim == 0:
        wanted = np.broadcast_to(wanted, got.shape)
    if got.shape != wanted.shape:
        raise Mismatch(f"{label} has shape {got.shape}, not {wanted.shape}")
    if got.dtype.kind != "f":
        good = got == wanted
    elif tolerance == 0:
        wanted = wanted.astype(got.dtype)
        same = (got == wanted) & (np.signbit(got) == np.signbit(wanted))
        good = same | (np.isnan(got) & np.isnan(wanted))
    else:
        wanted = wanted.astype(np.float64)
        finite = np.abs(wanted[np.isfinite(wanted)])
        scale = float(np.sum(finite / max(finite.size, 1)))
        good = np.isclose(got, wanted, rtol=tolerance, atol=tolerance * scale, equal_nan=True)
    if not good.all():
        at = tuple(int(index) for index in np.argwhere(~good)[0])
        raise Mismatch(f"{label}: {list(at)} is {got[at]}, not {wanted[at]} "
                       f"({np.count_nonzero(~good)} of {good.size} differ)")
