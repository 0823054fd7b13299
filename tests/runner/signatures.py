"""The signatures of kernels, from the IR that paracc prints."""

import ast
import re
from dataclasses import dataclass

from expectations import Mismatch


@dataclass
class Matrix:
    role: str
    type: str
    name: str
    extents: list[str]
    is_optional: bool


@dataclass
class Signature:
    name: str
    types: dict[str, str]
    matrices: list[Matrix]


KERNEL = re.compile(r"^kernel (\w+)(?:<(.*?)>)?\((.*)\) \{$", re.MULTILINE)
MATRIX = re.compile(r"\b(optional )?(in|out|inout) (?:strided )?(\w+) (\w+)((?:\[[^]]*\])*)")


def parse_signatures(ir: str) -> list[Signature]:
    return [Signature(name, dict(re.findall(r"(\w+) = (\w+)", types)),
                      [Matrix(role, element, matrix, re.findall(r"\[([^]]*)\]", extents),
                              bool(optional))
                       for optional, role, element, matrix, extents in MATRIX.findall(parameters)])
            for name, types, parameters in KERNEL.findall(ir)]


def quotient(left: int, right: int) -> int:
    return abs(left) // abs(right) * (1 if (left < 0) == (right < 0) else -1)


def remainder(left: int, right: int) -> int:
    return left - right * quotient(left, right)


class TruncatingDivision(ast.NodeTransformer):
    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        self.generic_visit(node)
        if not isinstance(node.op, (ast.Div, ast.Mod)):
            return node
        name = "quotient" if isinstance(node.op, ast.Div) else "remainder"
        return ast.Call(ast.Name(name, ast.Load()), [node.left, node.right], [])


def evaluate_extent(extent: str, values: dict[str, str]) -> int:
    def value_of(name: re.Match[str]) -> str:
        if name[0] not in values:
            raise Mismatch(f"the run needs {name[0]}=VALUE")
        return f"({values[name[0]]})"

    text = re.sub(r"\(u?(char|short|int|long)\)", "", extent)
    text = re.sub(r"\b(\d+)u?L?\b", r"\1", text)
    text = re.sub(r"\b[A-Za-z_]\w*\b(?!\()", value_of, text)
    tree = ast.fix_missing_locations(TruncatingDivision().visit(ast.parse(text, mode="eval")))
    return int(eval(compile(tree, extent, "eval"), {"quotient": quotient, "remainder": remainder}))
