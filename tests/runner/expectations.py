"""Reads what a .parac test file expects from its comments. See docs/testing.md."""

import re
import shlex
from dataclasses import dataclass, field
from pathlib import Path


class Mismatch(Exception):
    """The test fails, for the reason in the text."""


@dataclass
class Diagnostic:
    file: Path | None
    line: int
    severity: str
    id: str
    text: str


@dataclass
class Run:
    line: int
    words: list[str]
    checks: dict[str, list[str]] = field(default_factory=dict)

    def each(self, keyword: str) -> list[str]:
        return self.checks.get(keyword, [])


@dataclass
class Expectations:
    diagnostics: list[Diagnostic] = field(default_factory=list)
    args: list[str] = field(default_factory=list)
    runs: list[Run] = field(default_factory=list)
    cuda: list[str] = field(default_factory=list)
    cuda_not: list[str] = field(default_factory=list)
    after: list[tuple[str, str]] = field(default_factory=list)


RUN_CHECKS = ("limit", "expect", "tolerance", "prints", "fails", "fails on ref",
              "fails if checked", "fails if generated")
KEYWORDS = ("error", "warning", "args", "run", "cuda", "cuda-not", r"after [\w-]+", *RUN_CHECKS)
MARKER = re.compile(rf"// ({'|'.join(KEYWORDS)}):")


def read_expectations(path: Path) -> Expectations:
    found = Expectations()
    lines = path.read_bytes().decode(errors="replace").split("\n")
    for number, line in enumerate(lines, 1):
        _, *parts = MARKER.split(line)
        for keyword, text in zip(parts[::2], parts[1::2]):
            add_expectation(found, path, number, keyword, text.strip())
    return found


def add_expectation(found: Expectations, path: Path, line: int, keyword: str, text: str) -> None:
    if not text and keyword != "run":
        raise Mismatch(f"line {line}: '{keyword}' needs some text")
    if keyword in ("error", "warning"):
        name, _, words = text.partition(" ")
        found.diagnostics.append(Diagnostic(path.resolve(), line, keyword, name, words))
    elif keyword == "args":
        found.args += shlex.split(text)
    elif keyword == "run":
        found.runs.append(Run(line, shlex.split(text)))
    elif keyword == "cuda":
        found.cuda.append(text)
    elif keyword == "cuda-not":
        found.cuda_not.append(text)
    elif keyword.startswith("after "):
        found.after.append((keyword.removeprefix("after "), text))
    elif found.runs:
        found.runs[-1].checks.setdefault(keyword, []).append(text)
    else:
        raise Mismatch(f"line {line}: '{keyword}' must follow a 'run'")
