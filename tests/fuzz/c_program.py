"""Draws whole C and C++ programs: functions with regions, the host code between, and calls."""

import re
from dataclasses import dataclass

from c_expressions import condition, small
from c_scope import CONTAINERS, COUNTERS, Array, Function, Scope
from c_statements import nest, region_body, store
from dice import Dice
from tree import Node, Text, indented, statement, text

FUNCTIONS = 8
CALL_WORDS = 7  # as in harness.c, which lists them
SIZES = ((0, 3), (3, 0), (1, 1), (2, 5), (7, 4), (8, 8), (13, 6), (5, 17), (33, 9), (37, 35))


def region(scope: Scope) -> Node:
    if scope.dice.chance(0.8):
        return statement("#pragma opi kernel\n", text(*region_body(scope.inner()).parts))
    parts = [region_body(scope.inner()) for _ in range(2)]
    opening, closing = scope.dice.pick(("scop", "#pragma endscop"), ("opi kernel\n{", "}"))
    return statement(f"#pragma {opening}\n", *parts, closing)


def sections(arrays: list[Array]) -> str:
    return ", ".join(
        each.name if each.form in ("static", *CONTAINERS) else
        "{0}[first_of({0}, sizeof *{0}) : count_of({0}, sizeof *{0})]".format(each.base())
        for each in arrays)


def host_access(scope: Scope) -> Node:
    form = scope.dice.weighted({"store": 3, "print": 3, "nest": 1})
    if form == "print":
        return statement('printf("%ld\\n", (long)', small(scope, 0), ");")
    return store(scope) if form == "store" else nest(scope.inner())


def data_region(scope: Scope) -> Node:
    """It names the arrays that are known once its statements are drawn."""
    dice, function = scope.dice, scope.function
    first, access, last = region(scope), host_access(scope), region(scope)
    arrays = [each for each in function.arrays if dice.chance(0.85)] or function.arrays
    if not arrays:
        return first
    function.may_overlap &= len(arrays) == len(function.arrays)
    inputs = [each for each in arrays if not each.is_output and not function.may_overlap]
    outputs = [each for each in arrays if each not in inputs]
    clauses = [f"{name}({sections(part)})" for name, part in (("in", inputs), ("inout", outputs))
               if part]
    between = statement(f"#pragma opi update host({sections(arrays)})\n", access,
                        f"#pragma opi update device({sections(arrays)})")
    return statement(f"#pragma opi data {' '.join(clauses)}\n{{\n", first,
                     between if dice.chance(0.5) else "", last, "}")


def call_of_regions(scope: Scope) -> Node:
    function = scope.function
    name = function.name("callee", True)
    inside = Scope(function, [], depth=0)
    function.helpers.append(definition(name, inside, region(inside)))
    return statement(f"{name}(", function.arguments, ");")


def host_statement(scope: Scope, in_loop: bool) -> Node:
    form = scope.dice.weighted({"region": 4, "access": 4, "loop": 2 * (not in_loop), "exit": 1,
                                "call": 1.5, "data": 1.5})
    if form == "loop":
        t = scope.function.name("step")
        return statement(f"for (int {t} = 0; {t} < 3; {t}++) {{\n", region(scope),
                         host_statement(scope, True), "}")
    if form == "exit":
        leave = scope.dice.pick("return", *in_loop * ["break", "continue"])
        return statement("if (", condition(scope), f") {leave};")
    return {"region": region, "access": host_access, "call": call_of_regions,
            "data": data_region}[form](scope)


def definition(name: str, scope: Scope, body: Text) -> Node:
    """Most variables of its top are printed, so that their last values count."""
    shown = [statement(f'printf("%ld\\n", (long){each.name});')
             for each, _ in scope.outer if scope.dice.chance(0.3 if each.name[0] == "i" else 0.9)]
    return text(f"static void {name}(", scope.function.parameters, ") {\n",
                *(f"{each.type} {each.name} = {value};\n" for each, value in scope.outer),
                body, *shown, "}\n")


def passing(array: Array, function: Function) -> tuple[str, str, str]:
    """The declarations before the function, its parameter, and the caller's variable."""
    name, type = array.name, "Record" if array.form == "records" else array.type
    kind = "RECORDS" if array.form == "records" else array.kind
    if array.form == "static":
        return (f"static {type} {name}{len(array.axes) * '[MOST]'};\n", "",
                f"fill({kind}, {name}, sizeof {name});\n")
    row = f"[{array.row}]" if array.form == "rows" else ""
    made = f"({type} (*){row})" if row else f"({type}*)"
    made += f"fenced({kind}, sizeof({type}{row}))"
    if array.form in CONTAINERS:
        count = " * ".join(["(size_t)1", *array.axes])
        whole = f"std::vector<{type}, Over<{type}>>" if array.form == "vector" else (
            f"std::span<{type}>")
        values = f"{count}, Over<{type}>{{{made}}}" if array.form == "vector" else (
            f"{made}, {count}")
        return ("", f"{whole}{'&' * (array.form == 'vector')} {name}",
                f"{whole} {name}({values});«note({name}.data(), {count} * sizeof({type}));»\n")
    if array.form == "member":
        tag = f"struct {name}_{function.number}"
        return (f"{tag} {{\n{type}* cells;\nint cols;\n}};\n", f"{tag}* {name}",
                f"{tag} {name}[1] = {{{{{made}, (int){array.row}}}}};\n")
    for other in function.arrays[:function.arrays.index(array)]:
        if (function.may_overlap and not row and (other.form, other.type) == (array.form, type)
                and other.kind == kind):
            made = f"call->overlap ? {other.name} + call->overlap - 3 : {made}"
            break
    declarator = f"{type} (*{name}){row}" if row else f"{type}* {name}"
    qualifier = "" if array.is_output or row else "const "
    return "", qualifier + declarator, f"{declarator} = {made};\n"


def draw_function(function: Function) -> Node:
    dice, scope, number = function.dice, Scope(function, []), function.number
    body = text(region(scope), *(host_statement(scope, False)
                                 for _ in range(dice.pick(0, 0, 0, 1, 2, 3))))
    main = definition(f"function_{number}", scope, body)
    arrays = function.arrays
    passed = [passing(array, function) for array in arrays]
    sizes = [f"{function.counter} {name}" for name in ("n", "m", "ld")] + ["int inc"]
    function.parameters.parts = [", ".join(sizes + [each[1] for each in passed if each[1]])]
    function.arguments.parts = [", ".join(["n, m, ld, inc", *(
        each.name for each in arrays if each.form != "static")])]
    return text(*(each[0] for each in passed), *function.helpers, main,
                f"static void call_{number}(const struct Call* call) {{\n",
                *(f"{each} = call->{each.split()[-1]};\n" for each in sizes),
                *(each[2] for each in passed), f"function_{number}(", function.arguments, ");\n",
                *(f"show({each.name}, sizeof {each.name});\n"
                  for each in arrays if each.form == "static"), "}\n")


@dataclass
class CProgram:
    is_cpp: bool
    functions: dict[int, Node]
    calls: list[list[int]]  # the words of a "// call:" line, before it is measured

    def source(self, is_measuring: bool = False) -> str:
        table = ", ".join(f"call_{each}" if each in self.functions else "0"
                          for each in range(max(self.functions) + 1))
        code = ('#include "harness.h"\nstatic Record shared = {2, 3, 4, {5, 6, 7}, 8, {9, 1}};\n'
                + "".join(map(str, self.functions.values()))
                + f"void (*const functions[])(const struct Call*) = {{{table}}};\n")
        code = re.sub("[«»]" if is_measuring else "«.*?»", "", code)
        return "\n".join(indented(code)) + "\n"


def draw_c_program(seed: int) -> CProgram:
    dice = Dice(seed)
    program = CProgram(seed % 6 == 5, {}, [])
    for number in range(FUNCTIONS):
        function = Function(number, dice, program.is_cpp, dice.weighted(COUNTERS))
        program.functions[number] = draw_function(function)
        for n, m in sorted([dice.choice(SIZES[:2]), *dice.sample(SIZES[2:], 4)]):
            program.calls.append([number, n, m, max(n, m, 3) + dice.pick(0, 0, 3),
                                  dice.pick(1, 2, -1, 0), dice.chance(0.12) * dice.randint(1, 5),
                                  int(dice.chance(0.3))])
    return program
