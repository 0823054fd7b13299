"""Draws the heads of C's loops."""

from dataclasses import dataclass

from c_expressions import key
from c_scope import CONTAINERS, COUNTERS, Index, Scope
from tree import Text, text


@dataclass
class Loop:
    opening: Text
    closing: Text
    inside: Scope


def draw_bound(scope: Scope) -> str:
    used = [each.bound for each in scope.indices]
    return scope.dice.weighted({"n": 1 if "n" in used else 8, "m": 8 if used == ["n"] else 2,
                                "3": 1.5 * len(used)})


def for_heads(scope: Scope, i: str, bound: str, is_signed: bool) -> dict[str, float]:
    step = scope.dice.pick(f"{i}++", f"++{i}", f"{i} += 1", f"{i} = {i} + 1")
    heads = {f"0; {i} < {bound}; {step}": 14, f"0; {i} != {bound}; {step}": 1.5,
             f"0; {bound} > {i}; {step}": 0.5, f"1; {i} < {bound}; {step}": 2,
             f"0; {i} <= {bound} - 1; {step}": 2, f"1; {i} < {bound} - 1; {step}": 1,
             f"1; {i} + 1 < {bound}; {step}": 1, f"{bound}; {i}-- > 0;": 1.5,
             f"{bound}; {i}--;": 0.4, f"{bound} - 1; {i} > 0; {i}--": 0.7,
             f"0; {i} < {bound}; {i} += 2": 1, f"1; {i} < {bound}; {i} += 3": 0.5,
             f"0; {i} < {bound}; {i} += ld": 0.3, f"1; {i} < {bound}; {i} *= 2": 0.2,
             f"{bound} - 2; {i} < {bound}; {step}": 0.5 * (not is_signed),
             f"{bound} - 1; {i} >= 1; --{i}": 0.5, f"0; {i} + 2 <= {bound}; {i} += 2": 0.5,
             f"0; {i} < {bound} - 1 && {i} < 3; {step}": 0.3, f"0; ++{i} < {bound};": 0.3,
             f"{bound} / 2; {i} < {bound}; {step}": 0.5,
             f"0; {i} < {bound} && {i} < 6; {step}": 0.5}
    if is_signed:
        heads |= {f"{bound} - 1; {i} >= 0; {i}--": 2, f"{bound} - 1; {i} > -1; {i} -= 2": 0.5,
                  f"{bound}; --{i} >= 0;": 0.3}
    for outer in scope.indices:
        if outer.bound == bound:
            o = outer.name
            heads |= {f"0; {i} < {o}; {step}": 5, f"0; {i} <= {o}; {step}": 5,
                      f"{o}; {i} < {bound}; {step}": 5, f"{o} + 1; {i} < {bound}; {step}": 5,
                      f"0; {i} < {bound} - {o}; {step}": 3, f"{o} + 1; {i} < {bound}; {i} *= 2": 1,
                      f"{o}; {i} < MIN({o} + 4, {bound}); {step}": 3}
    for array in scope.function.arrays:
        if array.form in CONTAINERS and array.axes == [bound]:
            heads[f"0; {i} < {array.name}.size(); {step}"] = 10
    return heads


def draw_loop(scope: Scope) -> Loop:
    dice, bound = scope.dice, draw_bound(scope)
    type = scope.function.counter if dice.chance(0.8) else dice.weighted(COUNTERS)
    is_outer = dice.chance(0.3)
    i = scope.new_outer("i", type, "7").name if is_outer else scope.function.name("i")
    start = i if is_outer else f"{type} {i}"
    is_signed = type in ("int", "long")
    inside = scope.inner(Index(i, bound, is_signed))
    form = dice.weighted({"for": 20, "macro": 1 - is_outer, "while": 1.5, "do": 0.5,
                          "sparse": 1.5 * (len(scope.indices) == 1)})
    inside.is_loop_body = form not in ("while", "do")
    if form == "while":
        return Loop(f"{{\n{start} = 0;\nwhile ({i} < {bound}) {{\n", f"{i}++;\n}}\n}}", inside)
    if form == "do":
        return Loop(f"{{\n{start} = 0;\ndo {{\n", f"}} while (++{i} < {bound});\n}}", inside)
    if form == "sparse":
        inside.indices[-1] = Index(i, "ld", is_signed)
        return Loop(text(f"for ({start} = ", key(scope, "OFFSETS"), f"; {i} < ",
                         key(scope, "OFFSETS", " + 1"), f"; {i}++) {{\n"), "}", inside)
    if form == "macro":
        return Loop(f"FOR({type}, {i}, {bound}) {{\n", "}", inside)
    head = dice.weighted(for_heads(scope, i, bound, is_signed))
    return Loop(f"for ({start} = {head}) {{\n", "}", inside)
