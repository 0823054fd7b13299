"""A program's text as a tree, in which each node knows what may replace it."""

from collections.abc import Iterable, Iterator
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


def indented(source: str) -> list[str]:
    lines: list[str] = []
    depth = 0
    for line in filter(None, source.split("\n")):
        depth -= line.startswith("}")
        lines.append("  " * depth + line)
        depth += line.endswith("{")
    return lines
