"""A program's text as a tree, in which each node knows what may replace it."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field


@dataclass(eq=False)
class Node:
    parts: list["Node | str"]
    simpler: list["Node | str"] = field(default_factory=list)
    kind: str = "expression"

    def __str__(self) -> str:
        return "".join(map(str, self.parts))

    def walk(self) -> Iterator["Node"]:
        yield self
        for part in self.parts:
            if isinstance(part, Node):
                yield from part.walk()


Text = Node | str


def text(*parts: Text, simpler: Iterable[Text] = ()) -> Node:
    return Node(list(parts), list(simpler))


def statement(*parts: Text, simpler: Iterable[Text] = ()) -> Node:
    return Node([*parts, "\n"], ["", *simpler], "statement")


def joined(separator: str, items: Iterable[Text]) -> Node:
    return text(*[part for item in items for part in (separator, item)][1:])


def shrink_node(node: Node, still_fails: Callable[[], bool]) -> None:
    parts = node.parts
    for replacement in node.simpler:
        if str(replacement) == str(node):
            continue
        node.parts = [replacement]
        if still_fails():
            node.simpler = [""] if replacement and node.kind == "statement" else []
            return
        node.parts = parts


def shrink_tree(node: Node, kinds: tuple[str, ...], still_fails: Callable[[], bool]) -> None:
    """Later statements go first, since they keep the earlier declarations alive."""
    if node.kind in kinds:
        shrink_node(node, still_fails)
    for part in reversed(node.parts):
        if isinstance(part, Node):
            shrink_tree(part, kinds, still_fails)


def indented(source: str) -> list[str]:
    lines: list[str] = []
    depth = 0
    for line in filter(None, source.split("\n")):
        depth -= line.startswith("}")
        lines.append("  " * depth + line)
        depth += line.endswith("{")
    return lines
