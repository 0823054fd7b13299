"""What is in scope at a point of a C function being drawn.

Nothing here knows how long an array must be. Text between « and » is only in the build that
measures: it notes what each call touches, and drops a call that leaves a row or loses digits.
"""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from dice import Dice
from tree import Node, Text, text

# These hold numbers small enough for every sum to be exact. The others hold any bits, and wrap.
SMALL = ("int", "long", "real", "double")
WORDS = ("unsigned", "unsigned char", "short")
FLOATS = ("real", "double")
COUNTERS = {"int": 5.0, "long": 1.5, "unsigned": 2.0, "size_t": 3.0}
KINDS = {"unsigned char": "BYTES", "short": "SHORTS", "int": "INTS", "unsigned": "INTS",
         "long": "LONGS", "real": "FLOATS", "double": "DOUBLES"}
FIELDS = {"unsigned char": "c[1]", "short": "s", "int": "i", "unsigned": "u", "real": "w[2]",
          "double": "d"}
CONTAINERS = ("span", "vector")


def checked(macro: str, *parts: Text, extra: str = "") -> Node:
    return text(f"«{macro}(»", *parts, f"«{extra})»")


@dataclass(frozen=True)
class Index:
    name: str
    bound: str  # it lies from 0 to below this
    is_signed: bool


@dataclass(eq=False)
class Array:
    name: str
    type: str
    form: str  # pointer, member, rows, records, static, span or vector
    axes: list[str]  # the bounds of the loops that it is made for
    row: str  # the length of its last axis, which may be more
    is_output: bool
    kind: str

    def base(self) -> str:
        return f"{self.name}->cells" if self.form == "member" else self.name

    def is_bounded(self, axis: int) -> bool:
        return self.form in ("static", *CONTAINERS) or (axis > 0 and self.form == "rows")

    def element(self, dice: Dice, subscripts: list[Text]) -> Node:
        if self.form in ("rows", "static"):
            rows = [checked("INSIDE", each, extra=f", {self.row}") if self.is_bounded(axis)
                    else each for axis, each in enumerate(subscripts)]
            return checked("EXACT" if self.form == "static" else "TOUCH", self.name,
                           *(text("[", each, "]") for each in rows))
        flat = subscripts[0]
        row = f"{self.name}->cols" if self.form == "member" else self.row
        for each, length in zip(subscripts[1:], [*self.axes[1:-1], row]):
            flat = dice.pick(text("(", flat, f") * {length} + (", each, ")"),
                             text("(", each, f") + {length} * (", flat, ")"),
                             text("FLAT(", flat, ", ", each, f", {length})"))
        if self.form in CONTAINERS:
            flat = checked("INSIDE", flat, extra=f", {self.name}.size()")
        elif self.form == "records":
            return checked("TOUCH", self.name, "[", flat, f"].{FIELDS[self.type]}")
        elif dice.chance(0.1):
            return checked("TOUCH", f"*({self.base()} + (", flat, "))")
        return checked("TOUCH", self.base(), "[", flat, "]")


@dataclass(frozen=True)
class Scalar:
    name: str
    type: str

    def place(self) -> Text:
        return checked("EXACT", self.name) if self.type in FLOATS else self.name


@dataclass
class Function:
    """With the helpers and the functions with regions that it calls, which take all its arrays."""
    number: int
    dice: Dice
    is_cpp: bool
    counter: str  # the type of its sizes, and of most of its indices
    arrays: list[Array] = field(default_factory=list)
    helpers: list[Text] = field(default_factory=list)
    may_overlap: bool = True
    parameters: Node = field(default_factory=text)
    arguments: Node = field(default_factory=text)
    numbers: Iterator[int] = field(default_factory=itertools.count)

    def name(self, stem: str, is_global: bool = False) -> str:
        return f"{stem}{next(self.numbers)}" + is_global * f"_{self.number}"


@dataclass
class Scope:
    function: Function
    outer: list[tuple[Scalar, str]]  # declared at the function's top, with their first values
    indices: list[Index] = field(default_factory=list)
    locals: list[Scalar] = field(default_factory=list)
    depth: int = 0  # of statements
    is_loop_body: bool = False  # of a loop that steps on a `continue`

    @property
    def dice(self) -> Dice:
        return self.function.dice

    def inner(self, *indices: Index) -> "Scope":
        return replace(self, indices=[*self.indices, *indices], locals=list(self.locals),
                       depth=self.depth + 1)

    def new_outer(self, stem: str, type: str, value: str) -> Scalar:
        self.outer.append((Scalar(self.function.name(stem), type), value))
        return self.outer[-1][0]

    def new_array(self, type: str, axes: list[str], is_output: bool, form: str = "",
                  kind: str = "") -> Array:
        forms = {"pointer": 6.0, "member": 1.0, "rows": 3.0 * (len(axes) == 2),
                 "records": 1.0 * (type in FIELDS), "static": 1.0 * (len(axes) < 3),
                 **dict.fromkeys(CONTAINERS, 8.0 * self.function.is_cpp)}
        form = form or self.dice.weighted(forms)
        row = axes[-1] if form in CONTAINERS else self.dice.pick(axes[-1], axes[-1], "ld")
        if form == "static" or (form == "rows" and (self.function.is_cpp or self.dice.chance(0.3))):
            row = "MOST"
        array = Array(self.function.name("y" if is_output else "x", form == "static"), type, form,
                      axes, row, is_output, kind or KINDS[type])
        self.function.arrays.append(array)
        return array
