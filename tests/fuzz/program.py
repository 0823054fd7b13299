"""A random program with its runs, and its text as a file test."""

import math
import re
from dataclasses import dataclass

from scope import FLOATS, SIZES, Dice, Routine, Scope, Variable
from statements import block, parameter_list, scalar_parameters
from tree import Node, indented, text

Sizes = dict[str, int]

FLAGS = "-Wno-runs-in-order -Wno-storage-sum -Wno-unused-size -Wno-double-literal"
AWKWARD = {0: 1, 1: 2, 2: 2, 3: 3, 5: 3, 7: 3, 13: 2, 32: 1, 33: 3, 67: 2, 131: 1, 257: 1, 1031: 1}
MOST_STATEMENTS = 70
MOST_ITERATIONS = 12_000
MOST_ELEMENTS = 200_000


@dataclass
class Program:
    callees: Node
    body: Node
    matrices: list[Variable]
    runs: list[Sizes]

    def nodes(self, *kinds: str) -> list[Node]:
        """In the order of the text."""
        return [node for node in text(self.callees, self.body).walk() if node.kind in kinds]

    def source(self) -> str:
        body = str(self.body)
        names = set(re.findall(r"\w+", body))
        matrices = [each for each in self.matrices if each.name in names]
        names.update(re.findall(r"\w+", parameter_list(matrices, [])))
        scalars = [name for name in scalar_parameters(matrices) if name in names]
        lines = indented(f"{self.callees}kernel fuzzed({parameter_list(matrices, scalars)}) {{\n"
                         f"{body}}}")
        lines.append(f"// args: {FLAGS}")
        inputs = [input_values(each) for each in matrices if each.direction != "out"]
        for sizes in self.runs:
            given = [f"{name}={size}" for name, size in sizes.items() if name in names]
            lines += [" ".join(["// run: --kernel fuzzed", *given, *inputs]), "// tolerance: 1e-12"]
        return "\n".join(lines) + "\n"


def input_values(matrix: Variable) -> str:
    shape = ",".join(matrix.dimensions()).replace(" ", "")
    if matrix.is_permutation:
        return f"{matrix.name}=rng.permutation({shape})"
    if matrix.type in FLOATS and matrix.name.endswith(("3", "7")):  # a fifth of them hold NaNs
        return f"{matrix.name}=rng.choice([nan,*range(-9,10)],[{shape}])"
    if matrix.type in FLOATS:
        return f"{matrix.name}=rng.integers(-9,10,[{shape}])"
    bounds = "0..1" if matrix.type == "bool" else "0..99" if matrix.type[0] == "u" else "-9..9"
    return f"{matrix.name}={bounds}"


def volume(extents: list[str], sizes: Sizes) -> int:
    return math.prod(max(int(eval(each, dict(sizes))), 1) for each in extents)


def draw_sizes(dice: Dice, kernel: Routine, large: str | None) -> Sizes | None:
    """Halves the sizes, `large` last, until the work is small."""
    sizes = {name: dice.weighted(AWKWARD) for name in SIZES}
    if large:
        sizes = {name: max(size, 2) for name, size in sizes.items()}
        sizes[large] = dice.pick(1025, 1031, 2053, 4099, 300)
    while (any(volume(nest, sizes) > MOST_ITERATIONS for nest in kernel.nests)
           or any(volume(each.dimensions(), sizes) > MOST_ELEMENTS for each in kernel.matrices)):
        largest = max(SIZES, key=lambda name: min(sizes[name], 3) if name == large else sizes[name])
        if sizes[largest] <= 3 and large and sizes[large] > 3:
            largest = large
        if sizes[largest] <= 2:
            return None
        sizes[largest] = sizes[largest] // 2 + 1
    return sizes | {"p": dice.randint(1, 3)}


def draw_program(seed: int) -> Program:
    dice = Dice(seed)
    while True:
        kernel = Routine(is_entry=True)
        scope = Scope(dice, kernel, dice.weighted({1: 1, 2: 5, 3: 4, 4: 1.5}),
                      dice.pick(0, 0.3, 0.5, 0.7, 0.9))
        body = block(scope)
        program = Program(text(*scope.callees), body, kernel.matrices, [])
        if (len(program.nodes("statement")) > MOST_STATEMENTS
                or any(len(each.extents) > 8 for each in kernel.matrices)):
            continue
        runs = [draw_sizes(dice, kernel, large) for large in (None, None, *SIZES[:2])]
        program.runs = [sizes for sizes in runs if sizes]
        if program.runs and re.search(r"\by\d", str(body)) and any(kernel.nests):
            return program
