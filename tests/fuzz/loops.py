"""Draws loops, in each of their spellings."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from directives import Site, directives
from expressions import Place, condition, word
from patterns import observe
from scope import SIZES, Loop, Scope, Variable
from tree import Node, Text, joined, statement, text

Body = Callable[[Scope], Node]


@dataclass
class Range:
    """The values lie in low:high. A negative step starts at high - 1."""
    low: Text
    high: Text
    step: str = "1"

    def goes_down(self) -> bool:
        return self.step.startswith("-")

    def spelt(self) -> Node:
        if self.goes_down():
            stop: Text = "-1" if self.low == "0" else text(self.low, " - 1")
            return text(self.high, " - 1:", stop, f":{self.step}")
        if self.step != "1":
            return text(self.low, ":", self.high, f":{self.step}")
        return text(self.high) if self.low == "0" else text(self.low, ":", self.high)


def draw_bound(scope: Scope) -> str:
    if scope.dice.chance(0.2):
        return scope.dice.pick("1", "2", "3", "4", "4", "8", "33", "64")
    used = [loop.bound for loop in scope.loops]
    return scope.dice.weighted({size: 1 if size in used else 8 - 3 * position
                                for position, size in enumerate(SIZES)})


def draw_range(scope: Scope, bound: str) -> Range:
    dice = scope.dice
    form = dice.weighted({"whole": 12, "trimmed": 2, "triangle": 3, "data": 1})
    ends: tuple[Text, Text] = ("0", bound)
    if form == "trimmed":
        ends = dice.pick(("1", bound), ("0", f"{bound} - 1"), ("p", bound), ("2", f"{bound} - 1"),
                         (f"{bound} / 2", bound), ("0", f"min({bound}, {dice.choice(SIZES)})"))
    elif form == "triangle" and scope.indexed_loops():
        outer = dice.choice(scope.indexed_loops())
        i = f"(long){outer.index}" if outer.index and outer.index[0] == "c" else str(outer.index)
        below = i if outer.bound == bound else f"min({i}, {bound} - 1)"
        ends = dice.pick(("0", below), ("0", f"{below} + 1"), (i, bound), (f"{i} + 1", bound),
                         (i, f"min({i} + 3, {bound})"), (f"{i} * 4", f"min({i} * 4 + 4, {bound})"))
    elif form == "data":
        drawn = text("(long)", word(scope, 1), f" % ({bound} + 1)")
        if dice.chance(0.5):  # for all that paracc can tell, it is then any long
            drawn = text("((", drawn, " ^ p) ^ p)", simpler=[drawn])
        halves: list[tuple[Text, Text]] = [("0", drawn), (drawn, bound)]
        ends = dice.choice(halves)
    return Range(*ends, dice.weighted({"1": 16, "2": 1, "3": 1, "p": 0.5, "-1": 2, "-2": 0.7,
                                       "-p": 0.3}))


def draw_loop(scope: Scope, prefix: str, is_promised: bool = False) -> Loop:
    sloppiness = 0 if is_promised else scope.dice.weighted({0: 6, 0.15: 2, 0.9: 1.5})
    return Loop(scope.name(prefix), draw_bound(scope), sloppiness, is_promised)


def tuned(scope: Scope, *nest: Loop) -> Node:
    if not scope.dice.chance(scope.tuning):
        return text()
    return directives(Site(scope.dice, nest[0], scope.loops, [str(each.index) for each in nest]))


def braced(loop: Loop, pragmas: Node, header: Node, body: Node) -> Node:
    once = text("{\n", statement(f"const long {loop.index} = 0;"), body, "}\n")
    return statement(pragmas, header, " {\n", body, "}", simpler=[once])


def range_nest(scope: Scope, body: Body) -> Node:
    dice = scope.dice
    is_promised = dice.chance(0.15)
    levels: list[tuple[Scope, Loop, Node]] = []
    for _ in range(min(dice.weighted({1: 7, 2: 3, 3: 0.7}), scope.depth_left)):
        loop = draw_loop(scope, "i", is_promised)
        values = text(draw_range(scope, loop.bound).spelt(), simpler=[loop.bound])
        levels.append((scope, loop, text(f"{loop.index} in ", values)))
        scope = scope.inner(loop)
    nest = body(scope)
    loops = [loop for _, loop, _ in levels]
    keyword = text(text("parallel ", simpler=[""]) if is_promised else "", "for (")
    if dice.chance(0.4):
        outer, loop, _ = levels[0]
        header = text(keyword, joined(", ", (each for _, _, each in levels)), ")")
        return braced(loop, tuned(outer, *loops), header, nest)
    for count, (outer, loop, values) in enumerate(reversed(levels), 1):
        nest = braced(loop, tuned(outer, *loops[-count:]), text(keyword, values, ")"), nest)
    return nest


def flattened_nest(scope: Scope, body: Body) -> Node:
    """One loop that works out two indices by division."""
    rows, columns, flat = draw_loop(scope, "c"), draw_loop(scope, "c"), scope.name("i")
    inside = body(scope.inner(rows).inner(columns))
    rest = scope.dice.pick(f"{flat} % {columns.bound}", f"{flat} - {rows.index} * {columns.bound}")
    type = scope.dice.pick("const long", "long", "int")
    whole = replace(rows, index=flat)
    return braced(whole, tuned(scope, whole),
                  text(f"for ({flat} in {rows.bound} * {columns.bound})"),
                  text(f"{type} {rows.index} = {flat} / {columns.bound};\n",
                       f"{type} {columns.index} = {rest};\n", inside))


def counting_parts(scope: Scope, index: str, values: Range) -> tuple[Node, Node, str]:
    """The start, the test and the step of a C-style loop."""
    dice, stride = scope.dice, values.step.lstrip("-")
    sign = "-" if values.goes_down() else "+"
    steps = [f"{index} {sign}= {stride}", f"{index} = {index} {sign} {stride}"]
    steps += [index + 2 * sign, 2 * sign + index] * 2 * (stride == "1")
    if values.goes_down():
        tests = [text(f"{index} >= ", values.low), text(f"{index} > ", values.low, " - 1")]
        return text(values.high, " - 1"), dice.choice(tests), dice.choice(steps)
    tests = 2 * [text(f"{index} < ", values.high)] + [
        text(f"{index} <= ", values.high, " - 1L"), text(values.high, f" > {index}")]
    return text(values.low), dice.choice(tests), dice.choice(steps)


def counting_loop(scope: Scope, body: Body) -> Node:
    dice, loop = scope.dice, draw_loop(scope, "c")
    form = dice.weighted({"for": 3, "outer for": 2, "while": 2, "do": 0.5})
    loop.can_continue = form.endswith("for")
    inner = scope.inner(loop)
    values = draw_range(scope, loop.bound)
    if isinstance(values.high, Node) or isinstance(values.low, Node):
        loop.sloppiness = 0.9  # the body may well change what the test reads
    types = ["int", "int", "long", "short"] + ["uint"] * (not values.goes_down()
                                                          and loop.bound in SIZES)
    counter = Variable(str(loop.index), dice.choice(types))
    start, test, step = counting_parts(scope, counter.name, values)
    inside = body(inner)
    if dice.chance(0.1):  # the loop only seems to count
        skip = counter.name + ("--;" if values.goes_down() else "++;")
        inside = text(inside, statement("if (", condition(inner), ") ", skip))
    pragmas = tuned(scope, loop)
    if form == "for":
        header = text(f"for ({counter.declaration()} = ", start, "; ", test, f"; {step})")
        return braced(loop, pragmas, header, inside)
    spellings: dict[str, list[Text]] = {
        "outer for": [";\n", pragmas, f"for ({counter.name} = ", start, "; ", test,
                      f"; {step}) {{\n", inside, "}\n"],
        "while": [" = ", start, ";\n", pragmas, "while (", test, ") {\n", inside, f"{step};\n}}\n"],
        "do": [" = ", start, ";\nif (", test, ") do {\n", inside, f"{step};\n}} while (", test,
               ");\n"]}
    after: Text = observe(scope, Place(counter, counter.name)) if dice.chance(0.7) else ""
    plain = braced(loop, pragmas, text(f"for ({loop.index} in {loop.bound})"), inside)
    return statement(counter.declaration(), *spellings[form], after, simpler=[plain])


def data_loop(scope: Scope, body: Body) -> Node:
    """It goes on while the data say so, for a few rounds at most."""
    rounds = scope.name("n")
    inner = scope.inner(Loop(None, "3", 1.0))
    test = text(f"{rounds}++ < 3", text(" && ", condition(inner), simpler=[""]))
    inside = body(inner)
    spelt = scope.dice.pick(text("while (", test, ") {\n", inside, "}"),
                            text("do {\n", inside, "} while (", test, ");"),
                            text("for (;;) {\nif (!(", test, ")) break;\n", inside, "}"))
    return statement(f"int {rounds} = 0;\n", spelt, simpler=[text("{\n", inside, "}\n")])


def sweep(scope: Scope, matrix: Variable, visit: Callable[[Scope, Place], Node]) -> Node:
    """A nest that visits every element of a matrix once."""
    def level(outer: Scope, subscripts: str, position: int) -> Node:
        if position == len(matrix.extents):
            return visit(outer, Place(matrix, matrix.name + subscripts))
        loop = Loop(outer.name("i"), str(matrix.extents[position]), 0)
        values = Range("0", loop.bound, outer.dice.weighted({"1": 6, "-1": 1}))
        inside = level(outer.inner(loop), f"{subscripts}[{loop.index}]", position + 1)
        return braced(loop, tuned(outer, loop),
                      text(f"for ({loop.index} in ", values.spelt(), ")"), inside)
    return level(scope, "", 0)
