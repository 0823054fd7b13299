"""Draws the statements of C programs that a region may hold."""

from collections.abc import Callable

from c_expressions import condition, draw_array, element_of, key, neighbour, small, value_for, word
from c_loops import draw_loop
from c_scope import CONTAINERS, FLOATS, SMALL, WORDS, Scalar, Scope, checked
from tree import Node, Text, statement, text

TYPES = (*SMALL, *WORDS)


def assigning(scope: Scope, type: str) -> str:
    extra = (" ^= ", " |= ") if type in WORDS else ()
    return scope.dice.pick(" = ", " = ", " = ", " = ", " += ", " -= ", *extra)


def store(scope: Scope) -> Node:
    array = draw_array(scope, TYPES, True)
    target = element_of(scope, array)
    if scope.dice.chance(0.05):
        return statement("(", target, ")++;")
    if scope.dice.chance(0.08):  # a recurrence
        return statement(target, " = ", neighbour(scope, array), " - ", neighbour(scope, array),
                         ";")
    return statement(target, assigning(scope, array.type), value_for(scope, array.type), ";")


def chained(scope: Scope) -> Node:
    scope.function.may_overlap = False  # two stores to one element would be unsequenced
    first = draw_array(scope, SMALL, True)
    second = scope.new_array(scope.dice.choice(SMALL), first.axes, True)
    return statement(element_of(scope, second), " = ", element_of(scope, first),
                     assigning(scope, first.type), small(scope, 1), ";")


def declaration(scope: Scope) -> Node:
    type = scope.dice.choice(TYPES)
    value = value_for(scope, type)
    if scope.dice.chance(0.3):
        local, start = scope.new_outer("t", type, "2"), ""
    else:
        local, start = Scalar(scope.function.name("t"), type), f"{type} "
    scope.locals.append(local)
    return statement(f"{start}{local.name} = ", value, ";")


def update_of(scope: Scope, total: Scalar) -> Node:
    place, value = total.place(), value_for(scope, total.type)
    forms = [(place, " += ", value), (place, " = ", place, " + ", value), (place, " -= ", value),
             ("if (", value, " > ", place, ") ", place, " = ", value)]
    if total.type in FLOATS:
        forms.append((place, " = fmax(", place, ", ", value, ")"))
    elif total.type in WORDS:
        forms += [(place, " ^= ", value), (place, " &= ~(1u << (", value, " & 31))")]
    return statement(*scope.dice.choice(forms), ";")


def reduction(scope: Scope) -> Node:
    return update_of(scope, scope.new_outer("total", scope.dice.choice(TYPES), "1"))


def inner_reduction(scope: Scope) -> Node:
    total = Scalar(scope.function.name("sum"), scope.dice.choice(TYPES))
    loop = draw_loop(scope)
    update = update_of(loop.inside, total)
    array = draw_array(scope, SMALL if total.type in SMALL else WORDS, True)
    return statement(f"{{\n{total.type} {total.name} = 0;\n", loop.opening, "«check(1);»", update,
                     loop.closing, "\n", element_of(scope, array), " = ", total.place(), ";\n}")


def choice(scope: Scope) -> Node:
    test = condition(scope)
    if scope.dice.chance(0.3):  # each side stores to the same element
        array = draw_array(scope, TYPES, True)
        target = element_of(scope, array)
        inside = scope.inner()
        yes, no = (statement(target, " = ", value_for(inside, array.type), ";") for _ in range(2))
    else:
        yes = statements(scope.inner())
        no = statements(scope.inner()) if scope.dice.chance(0.3) else text()
    return statement("if (", test, ") {\n", yes, "} else {\n", no, "}",
                     simpler=[text("{\n", yes, "}\n")])


def jump(scope: Scope) -> Node:
    if not scope.is_loop_body:
        return store(scope)
    test = condition(scope)
    way = scope.dice.pick("continue", "continue", "break")
    return statement("if (", test, f") {way};")


def switch(scope: Scope) -> Node:
    dice = scope.dice
    on_data = not scope.indices or dice.chance(0.5)
    subject: Text = word(scope, 0) if on_data else dice.choice(scope.indices).name
    cases = []
    for label in dice.sample(["case 0", "case 1", "case 2: case 3", "default"], 3):
        body = store(scope.inner())
        leave = dice.pick("", "break;\n", "break;\n", scope.is_loop_body * "continue;\n")
        cases.append(text(f"{label}: {{\n", body, "}\n", leave))
    return statement("switch (", subject, " % 5) {\n", *cases, "}")


def histogram(scope: Scope) -> Node:
    array = scope.new_array(scope.dice.pick("int", "unsigned", "double"), ["n"], True, "pointer")
    return statement(checked("TOUCH", array.name, "[", key(scope), "]"), " += ",
                     value_for(scope, array.type), ";")


def appending(scope: Scope) -> Node:
    """Through a counter that the region moves."""
    array = scope.new_array(scope.dice.choice(TYPES), ["n"], True, "pointer")
    k = scope.new_outer("k", scope.function.counter, scope.dice.pick("0", "0", "m")).name
    at, after = scope.dice.pick((f"{k}++", ""), (f"++{k}", ""), (k, f" {k} += 2;"))
    return statement(checked("TOUCH", f"{array.name}[{at}]"), " = ", value_for(scope, array.type),
                     ";", after)


def row_pointer(scope: Scope, is_output: bool) -> tuple[str, str]:
    """Its type of element, and its value."""
    array = scope.new_array(scope.dice.choice(SMALL), ["n"], is_output, "pointer")
    if not scope.indices:
        return array.type, array.name
    at = f"{scope.indices[-1].name} * {scope.dice.pick('m', 'ld')}"
    return array.type, scope.dice.pick(f"{array.name} + {at}", f"&{array.name}[{at}]")


def moving_pointers(scope: Scope) -> Node:
    (source_type, source), (type, target) = row_pointer(scope, False), row_pointer(scope, True)
    p, q, k = (scope.function.name(each) for each in "pqk")
    counted = f"for ({scope.function.counter} {k} = 0; {k} < m; {k}++"
    head, to, read = scope.dice.pick(
        (f"{counted})", f"*{p}++", f"*{q}++"), (f"{counted}, {p}++, {q} += 2)", f"*{p}", f"{q}[1]"),
        (f"for ({type}* end = {p} + m; {p} < end; ++{p})", f"*{p}", f"*{q}++"),
        (f"for ({type}* end = {p} + m; {p} != end;)", f"*{p}++", f"*{q}"),
        (f"{p} += m;\n{counted})", f"*--{p}", f"{q}[{k}]"),
        ("int left = m;\nwhile (left--)", f"*{p}++", f"*{q}++"))
    return statement(f"{{\nconst {source_type}* {q} = {source};\n{type}* {p} = {target};\n{head} ",
                     checked("TOUCH", to), assigning(scope, type), checked("TOUCH", read), ";\n}")


def row_helper(scope: Scope) -> Node:
    function = scope.function
    (source_type, source), (type, target) = row_pointer(scope, False), row_pointer(scope, True)
    name = function.name("row", True)
    head = scope.dice.pick("k = 0; k < count; k++", "k = count; k-- > 0;", "k = 1; k < count; ++k")
    function.helpers.append(text(
        f"static void {name}({function.counter} count, const {source_type}* from, {type}* to) {{\n",
        scope.dice.pick("", "if (count < 2) return;\n"), f"for ({function.counter} {head}) ",
        checked("TOUCH", "to[k]"), assigning(scope, type), checked("TOUCH", "from[k]"), ";\n}\n"))
    return statement(f"{name}(m, {source}, {target});")


def early_exits(scope: Scope) -> Node:
    """A helper that reads an element only if it gets past its jumps."""
    function, dice = scope.function, scope.dice
    if not scope.indices:
        return store(scope)
    at, on_data = scope.indices[-1], dice.chance(0.3)
    source = scope.new_array("int", [at.bound], False, "pointer")

    def jump_under(names: str, *ways: str) -> str:
        tests = [dice.pick(f"{a} > 1", f"{a} == {b}", f"{a} + 2 > {b}", f"{a} % 2",
                           f"{a} * {b} > 5", *2 * on_data * ["value > 0"])
                 for a, b in (dice.sample(list(names), 2) for _ in range(2))]
        head = dice.pick("if ({0})", "if ({0} && {1})", "if ({0} || {1})", "if ({0}) if ({1})")
        return f"{head.format(*tests)} {dice.choice(ways)};\n"

    name, type = function.name("early", True), function.counter
    steps = dice.pick("k = 0; k < m; k++", "k = i; k < 3; k++", "k = 1; k < n; k *= 2")
    inside = "".join(jump_under("ikmn", "break", "continue", "return 1", "return 3")
                     for _ in range(dice.randint(1, 3)))
    parts = dice.sample([f"for ({type} {steps}) {{\n{inside}}}\n", jump_under("imn", "return 2"),
                         ""], 2)
    function.helpers.append(text(
        f"static int {name}({type} i, {type} n, {type} m, int value, const int* from) {{\n", *parts,
        "return ", checked("TOUCH", "from[i]"), ";\n}\n"))
    value = small(scope, 0) if on_data else "0"
    return statement(element_of(scope, draw_array(scope, SMALL, True)),
                     f" = {name}({at.name}, n, m, ", value, f", {source.name});")


def window(scope: Scope) -> Node:
    """A local array."""
    name, array = scope.function.name("w"), draw_array(scope, SMALL, True)
    return statement(f"{{\ndouble {name}[3] = {{1, 2}};\n{name}[(unsigned)", word(scope, 0),
                     " % 3] += ", small(scope, 1), ";\n", element_of(scope, array),
                     f" = {name}[0] - {name}[2];\n}}")


def range_loop(scope: Scope) -> Node:
    if not scope.function.is_cpp:
        return store(scope)
    array = scope.new_array(scope.dice.choice(TYPES), ["m"], True, scope.dice.choice(CONTAINERS))
    return statement(f"for (auto& each : {array.name}) ", checked("TOUCH", "each"),
                     assigning(scope, array.type), value_for(scope.inner(), array.type), ";")


def wavefront(scope: Scope) -> Node:
    """Two loops, each of which carries a recurrence."""
    outer = draw_loop(scope)
    inner = draw_loop(outer.inside)
    inside = inner.inside
    array = scope.new_array("unsigned", [each.bound for each in inside.indices], True)
    step = statement(array.element(scope.dice, [each.name for each in inside.indices]), " += ",
                     *(text(neighbour(inside, array), f" * {each} + ") for each in (3, 4, 5)),
                     "1;")
    return statement(outer.opening, "«check(1);»", inner.opening, "«check(1);»", step,
                     statements(inside) if scope.dice.chance(0.3) else "", inner.closing, "\n",
                     outer.closing)


def nest(scope: Scope) -> Node:
    loop = draw_loop(scope)
    is_perfect = not scope.indices and scope.dice.chance(0.4)
    body = nest(loop.inside) if is_perfect else statements(loop.inside)
    return statement(loop.opening, "«check(1);»", body, loop.closing)


SIMPLE: dict[Callable[[Scope], Node], float] = {
    store: 14, chained: 0.7, declaration: 2, reduction: 2, jump: 1, histogram: 0.5,
    appending: 0.7, window: 0.4, early_exits: 0.7}
COMPOUND: dict[Callable[[Scope], Node], float] = {choice: 2.5, switch: 0.5}
LOOPING: dict[Callable[[Scope], Node], float] = {
    nest: 2, inner_reduction: 1.5, moving_pointers: 0.7, row_helper: 0.7, range_loop: 0.3}


def statements(scope: Scope) -> Node:
    kinds = (SIMPLE | (COMPOUND if scope.depth < 3 else {})
             | (LOOPING if len(scope.indices) < 3 and scope.depth < 3 else {}))
    return text(*(scope.dice.weighted(kinds)(scope) for _ in range(scope.dice.pick(1, 1, 1, 2, 3))))


def region_body(scope: Scope) -> Node:
    return scope.dice.weighted({nest: 12, wavefront: 1, moving_pointers: 0.5, inner_reduction: 0.5,
                                range_loop: 2.0 * scope.function.is_cpp})(scope)
