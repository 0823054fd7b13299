"""A kernel's parameters, and how a Python call fills them."""

from __future__ import annotations

import numbers
from dataclasses import dataclass
from typing import Any, Callable

from ._errors import ArgumentError
from ._extents import evaluate, names_in

Arguments = dict[str, Any]

# Each type of ParaC as NumPy and PyTorch name it.
DTYPES = {"bool": "bool", "char": "int8", "uchar": "uint8", "short": "int16", "ushort": "uint16",
          "int": "int32", "uint": "uint32", "long": "int64", "ulong": "uint64",
          "float8_e4m3": "float8_e4m3fn", "float8_e5m2": "float8_e5m2", "half": "float16",
          "bfloat16": "bfloat16", "float": "float32", "double": "float64"}


@dataclass(frozen=True)
class Parameter:
    name: str
    role: str  # in, out, inout, scalar or size
    type: str
    extents: list[Any]
    is_optional: bool
    is_strided: bool
    is_wholly_written: bool

    @property
    def is_matrix(self) -> bool:
        return self.role in ("in", "out", "inout")

    @property
    def is_written(self) -> bool:
        return self.role in ("out", "inout")

    @property
    def is_real(self) -> bool:
        return "float" in DTYPES[self.type]

    def scalar(self, value: Any) -> int | float:
        """An integer comes back as the runtime holds it, in 64 signed bits."""
        if self.type == "bool" and type(value).__name__ in ("bool", "bool_"):
            return int(value)
        if not isinstance(value, numbers.Real if self.is_real else numbers.Integral):
            wanted = "a number" if self.is_real else "an integer"
            raise ArgumentError(f"{self.name} must be {wanted}, not {type(value).__name__}")
        if self.is_real:
            return float(value)
        number = int(value)
        least = 0 if self.type == "ulong" else -2**63
        if not least <= number < least + 2**64:
            raise ArgumentError(f"{self.name} = {number} is out of range for its type, {self.type}")
        return int(number - 2**64 if number >= 2**63 else number)


@dataclass(frozen=True)
class Instance:
    """A kernel with one choice of types."""

    number: int  # within its file
    types: dict[str, str]
    parameters: list[Parameter]

    def integers(self, arguments: Arguments) -> Arguments:
        """The scalars and sizes. They may be symbolic, and are not checked against each other."""
        values = {each.name: arguments.get(each.name) for each in self.parameters
                  if not each.is_matrix}
        for matrix in self.parameters:
            array = arguments.get(matrix.name) if matrix.is_matrix else None
            if array is None:
                continue
            if len(array.shape) != len(matrix.extents):
                raise ArgumentError(f"matrix {matrix.name} must have rank {len(matrix.extents)}, "
                                    f"not {len(array.shape)}")
            for extent, given in zip(matrix.extents, array.shape):
                if isinstance(extent, str) and values[extent] is None:
                    values[extent] = given
        needed = [extent for each in self.parameters if not each.is_optional
                  for extent in each.extents]
        for matrix in self.parameters:
            if arguments.get(matrix.name, matrix if matrix.role == "out" else None) is None:
                values.update({name: 0 for extent in matrix.extents for name in names_in(extent)
                               if values[name] is None and name not in needed})
        return values

    def shape_of(self, matrix: Parameter, arguments: Arguments) -> list[Any]:
        values = self.integers(arguments)
        return [evaluate(extent, values) for extent in matrix.extents]


class Signature:
    def __init__(self, name: str, instances: list[Instance]) -> None:
        self.name = name
        self.instances = instances
        self.parameters = instances[0].parameters
        self.type_names = list(instances[0].types)
        self.matrices = [each for each in self.parameters if each.is_matrix]
        self.outputs = [each for each in self.parameters if each.role == "out"]
        self.inputs = [each for each in self.parameters if each.role not in ("out", "size")]
        self.names = [each.name for each in self.parameters] + self.type_names

    def __str__(self) -> str:
        inputs = ", ".join(each.name + "=None" * each.is_optional for each in self.inputs)
        return f"{self.name}({inputs}) -> {', '.join(each.name for each in self.outputs) or None}"

    def bind(self, positional: tuple[Any, ...], named: Arguments) -> Arguments:
        """An `out` matrix that the result lacks is to be made, and one that is None is absent."""
        if len(positional) > len(self.inputs):
            raise ArgumentError(f"{self} is given {len(positional)} arguments; "
                                "out matrices and sizes go by name")
        arguments = {each.name: value for each, value in zip(self.inputs, positional)}
        for name, value in named.items():
            if name in arguments or name not in self.names:
                problem = "is given twice" if name in arguments else "is no parameter"
                raise ArgumentError(f"{name} {problem} in {self}")
            arguments[name] = value
        for each in self.parameters:
            if each.is_optional or arguments.get(each.name) is not None:
                continue
            if each.role not in ("out", "size"):
                raise ArgumentError(f"{each.name} is missing from {self}")
            arguments.pop(each.name, None)
        for name in self.type_names:
            if arguments.get(name) is not None:
                arguments[name] = type_named(arguments[name])
        return arguments

    def choose(self, arguments: Arguments, dtype_of: Callable[[Any], str]) -> Instance:
        fitting = self.instances
        for name in self.type_names:
            if arguments.get(name) is not None:
                fitting = self._narrowed(fitting, [each.types[name] for each in fitting],
                                         name, DTYPES.get(arguments[name], arguments[name]))
        for position, matrix in enumerate(self.parameters):
            if matrix.is_matrix and arguments.get(matrix.name) is not None:
                fitting = self._narrowed(
                    fitting, [each.parameters[position].type for each in fitting],
                    f"matrix {matrix.name}", dtype_of(arguments[matrix.name]))
        for name in self.type_names if len(fitting) > 1 else []:
            if any(each.types[name] != fitting[0].types[name] for each in fitting):
                raise ArgumentError(f"{self.name}: no argument says which type {name} is; "
                                    f"add one such as {name}='{fitting[0].types[name]}'")
        return fitting[0]

    def _narrowed(self, instances: list[Instance], types: list[str], subject: str,
                  dtype: str) -> list[Instance]:
        fitting = [each for each, type in zip(instances, types) if DTYPES[type] == dtype]
        if not fitting:
            wanted = " or ".join(dict.fromkeys(DTYPES[type] for type in types))
            raise ArgumentError(f"{self.name}: {subject} must have type {wanted}, not {dtype}")
        return fitting


def type_named(choice: Any) -> str:
    """Takes a name of ParaC's, or a type of NumPy's or PyTorch's."""
    name = choice.__name__ if isinstance(choice, type) else str(choice).removeprefix("torch.")
    return {dtype: type for type, dtype in DTYPES.items()}.get(name, name)
