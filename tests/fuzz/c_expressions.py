"""Draws the expressions of C programs, in the two ranges that expressions.py describes."""

from c_scope import FLOATS, SMALL, WORDS, Array, Index, Scope, checked
from tree import Node, Text, text


def key(scope: Scope, kind: str = "KEYS", offset: str = "") -> Node:
    known = [each for each in scope.function.arrays if each.kind == kind]
    array = known[0] if known else scope.new_array("int", ["n"], False, "pointer", kind)
    names = [each.name for each in scope.indices] or ["1"]
    at = scope.dice.choice(names[:1] if kind == "OFFSETS" else names)
    return checked("TOUCH", f"{array.name}[{at}{offset}]")


def subscript(scope: Scope, index: Index | None, bound: str, is_bounded: bool) -> Text:
    dice = scope.dice
    if index is None:
        return dice.pick("0", f"{bound} - 1", f"{bound} / 2", *(not is_bounded) * ["2", "m"])
    i, other = index.name, dice.choice(scope.indices).name
    if index.bound != bound and is_bounded:
        return f"{i} % {bound}"
    if dice.chance(0.04):
        return text(key(scope), is_bounded * f" % {bound}", simpler=[i])
    forms = {i: 24, f"{index.bound} - 1 - {i}": 2, f"{i} / 2": 0.5, f"({i} + 1) % {bound}": 0.5,
             f"({i} > 0 ? {i} - 1 : 0)": 0.5, f"MIN({i} + 1, {bound} - 1)": 0.5, f"{i} & 3": 0.2}
    if not is_bounded:
        forms |= {f"{i} + 1": 2, f"2 * {i}": 1, f"{i} * 3 + 2": 0.5, f"{i} + {other}": 0.7,
                  f"{i} + m": 0.7, f"{i} * ({i} + 1) / 2 + {other}": 0.2, f"{i} ^ 1": 0.2}
        if index.is_signed and scope.function.counter in ("int", "long"):
            forms |= {f"{i} - 1": 1, f"{i} * inc": 1, f"-{i}": 0.3, f"{i} - m": 0.3}
    return text(dice.weighted(forms), simpler=[i])


def indices_for(scope: Scope, array: Array) -> list[Index | None]:
    """Each axis takes a loop of its own with its bound, if there is one."""
    free, chosen = list(scope.indices), list[Index | None]()
    for bound in array.axes:
        fitting = [each for each in free if each.bound == bound] or scope.indices
        chosen.append(scope.dice.choice(fitting) if fitting else None)
        free = [each for each in free if each != chosen[-1]]
    return chosen


def element_of(scope: Scope, array: Array) -> Node:
    return array.element(scope.dice, [
        subscript(scope, index, bound, array.is_bounded(axis))
        for axis, (index, bound) in enumerate(zip(indices_for(scope, array), array.axes))])


def draw_array(scope: Scope, types: tuple[str, ...], is_output: bool) -> Array:
    """Mostly one that leaves the loops parallel."""
    dice, arrays = scope.dice, scope.function.arrays
    bounds = [each.bound for each in scope.indices][-3:] or ["n"]
    known = [each for each in arrays if each.type in types and each.kind not in ("KEYS", "OFFSETS")
             and (each.is_output == is_output or (each.is_output and dice.chance(0.5)))]
    fitting = [each for each in known if not is_output or sorted(each.axes) == sorted(bounds)]
    if fitting and dice.chance(0.7):
        return dice.choice(fitting)
    if known and (len(arrays) > 7 or not scope.indices or dice.chance(0.1)):
        return dice.choice(known)
    if dice.chance(0.15):
        bounds = dice.shuffled(bounds)
    if dice.chance(0.12 if is_output else 0.3):
        bounds = dice.sample(bounds, dice.randint(1, len(bounds)))
    return scope.new_array(dice.choice(types), bounds, is_output)


def neighbour(scope: Scope, array: Array) -> Text:
    """As a stencil reads it, under a guard."""
    dice = scope.dice
    indices = indices_for(scope, array)
    subscripts: list[Text] = []
    guards = []
    for axis, (index, bound) in enumerate(zip(indices, array.axes)):
        if index is None or index.bound != bound:
            subscripts.append(subscript(scope, index, bound, array.is_bounded(axis)))
            continue
        i = index.name
        at, guard = dice.pick(
            (i, ""), (f"{i} - 1", dice.pick(f"{i} > 0", f"{i} != 0", f"{i} >= 1", i)),
            (f"{i} + 1", dice.pick(f"{i} + 1 < {bound}", f"{i} < {bound} - 1",
                                   f"!({i} == {bound} - 1)")),
            (f"{i} - 2", dice.pick(f"{i} >= 2", f"(unsigned)({i} - 2) < (unsigned){bound}")))
        subscripts.append(at)
        guards += [guard] * bool(guard)
    element = array.element(dice, subscripts)
    return text(f"({' && '.join(guards)} ? ", element, " : 0)") if guards else element


def leaf(scope: Scope, types: tuple[str, ...]) -> Text:
    dice = scope.dice
    known = [each for each in scope.locals if each.type in types]
    if known and dice.chance(0.4):
        return dice.choice(known).place()
    if dice.chance(0.2):
        return f"(int){dice.pick('n', 'm', 'inc', *3 * [each.name for each in scope.indices])}"
    if dice.chance(0.1):
        return str(dice.randint(0, 5))
    array = draw_array(scope, types, False)
    return neighbour(scope, array) if dice.chance(0.2) else element_of(scope, array)


def index_condition(scope: Scope) -> str:
    dice = scope.dice
    i, j = (dice.pick("n", "m", *5 * [each.name for each in scope.indices]) for _ in range(2))
    return dice.pick(f"{i} > 0", f"{i} < m", f"{i} + 1 < n", f"{i} % 2", f"{i} % 3 == 1",
                     f"{i} != {j}", f"{i} <= {j}", f"{i} == n - 1", f"{i} * {j} < 20", "n > 4",
                     f"{i} + {j} < n", f"{i} < 2 || {j} > m / 2", f"{i} - 1 < m", f"({i} & 2) == 0",
                     f"{i} > 1 && {j} < 6", f"{i} < 0.5 * n", f"2 * {i} >= m")


def condition(scope: Scope) -> Text:
    if scope.dice.chance(0.55):
        return index_condition(scope)
    return text(small(scope, 0), scope.dice.pick(" > 0", " < 3", " != 1", " >= -2"))


def helper_call(scope: Scope, depth: int) -> Text:
    function, dice = scope.function, scope.dice
    name, type = function.name("helper", True), dice.choice(SMALL)
    if dice.chance(0.3):
        function.helpers.append(f"static double {name}(const Record* from, Record by) {{\n"
                                "by.i += 2;\nreturn from->d - by.i + by.w[0];\n}\n")
        return text(f"{name}(&shared, shared)")
    body = dice.pick("return a < b ? b : a;", "if (a < b) return b - 1;\na += 2;\nreturn a;",
                     "for (int k = 0; k < 3; k++) if (a > k * b) return k;\nreturn -b;")
    function.helpers.append(f"static {type} {name}({type} a, {type} b) {{\n{body}\n}}\n")
    return text(f"{name}(", small(scope, depth), ", ", small(scope, depth), ")")


def small(scope: Scope, depth: int) -> Text:
    dice = scope.dice
    if depth <= 0:
        return text(leaf(scope, SMALL), simpler=["1"])
    form = dice.weighted({"sum": 6, "scaled": 2, "choice": 2, "word": 1, "math": 1, "call": 1})
    if form == "choice":
        test = condition(scope)
        yes, no = (small(scope.inner(), depth - 1) for _ in range(2))
        return text("(", test, " ? ", yes, " : ", no, ")", simpler=["1", yes, no])
    if form == "word":
        return text("(int)(", word(scope, depth - 1), " % 13)", simpler=["1"])
    if form == "call":
        return text(helper_call(scope, depth - 1), simpler=["1"])
    left = small(scope, depth - 1)
    if form == "sum":
        right = small(scope, dice.randrange(depth))
        return text("(", left, dice.pick(" + ", " - "), right, ")", simpler=["1", left, right])
    before, after = (dice.pick(("(2 * ", ")"), ("(- ", ")"), ("((int)", " / 3)"),
                               ("((long)", " % 5)")) if form == "scaled" else
                     dice.pick(("fabs(", ")"), ("fmin(", ", 3)"), ("floor(", " / 2.0)")))
    return text(before, left, after, simpler=["1", left])


def word(scope: Scope, depth: int) -> Text:
    dice = scope.dice
    if depth <= 0:
        if scope.indices and dice.chance(0.3):
            return dice.choice(scope.indices).name
        return text(leaf(scope, WORDS), simpler=["1"])
    left, right = word(scope, depth - 1), word(scope, dice.randrange(depth))
    before, between, after = dice.pick(
        ("(", " + 1u + ", ")"), ("(", " * 2654435761u + ", ")"), ("(", " ^ ", ")"),
        ("((unsigned)", " - ", ")"), ("(", " >> (", " & 7))"), ("(", " / (1 + (", " & 3)))"),
        ("(", " - 2 < ", ")"), ("((", " - 3u) / 5 + ", ")"), ("((signed char)", " & ~", ")"),
        ("((size_t)", " * 40503 >> 3 | ", ")"))
    return text(before, left, between, right, after, simpler=["1", left, right])


def value_for(scope: Scope, type: str) -> Text:
    depth = scope.dice.pick(0, 1, 1, 2)
    if type in WORDS:
        return word(scope, depth)
    return small(scope, depth) if type in FLOATS else text("(int)", small(scope, depth))
