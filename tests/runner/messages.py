"""Compares what paracc says with what a test expects it to say."""

import re
from pathlib import Path

from expectations import Diagnostic, Mismatch, read_expectations

HEADLINE = re.compile(r"(?:(.*?):(\d+):\d+|paracc): (error|warning): (.*) \[([\w-]+)\]")
PLACE = re.compile(r"^.*?\.(parac|c|cpp):\d+(:\d+)?:")
QUOTED_SOURCE = re.compile(r" *\d* \|( .*)?")


def own_lines(stderr: str) -> list[str]:
    """Quoted source is left out: it holds the very comment that asks for the words."""
    return [line for line in stderr.split("\n") if not QUOTED_SOURCE.fullmatch(line)]


def says(text: str, words: str) -> bool:
    return all(re.search(rf"(?<!\w){re.escape(word)}(?!\w)", text) for word in words.split())


def require_words(stderr: str, words: str) -> None:
    errors = stderr[max(stderr.find("error: "), 0):]
    if not says("\n".join(PLACE.sub("", line) for line in own_lines(errors)), words):
        raise Mismatch(f"the message does not say '{words}':\n{stderr}")


def parse_diagnostics(stderr: str, folder: Path) -> list[Diagnostic]:
    found: list[Diagnostic] = []
    for line in own_lines(stderr):
        if headline := HEADLINE.fullmatch(line):
            file, number, severity, text, name = headline.groups()
            path = (folder / file).resolve() if file else None
            found.append(Diagnostic(path if path and path.is_file() else None,
                                    int(number or 0), severity, name, text))
        elif found:
            found[-1].text += "\n" + PLACE.sub("", line)
    return found


def matches(expected: Diagnostic, reported: Diagnostic) -> bool:
    """A diagnostic that points at no file, such as one about a -D, may be expected at any line."""
    placed = reported.file is None or (reported.file, reported.line) == (expected.file,
                                                                         expected.line)
    return (placed and (expected.severity, expected.id) == (reported.severity, reported.id)
            and says(reported.text, expected.text))


def check_diagnostics(path: Path, stderr: str) -> None:
    reported = parse_diagnostics(stderr, path.parent)
    files = {path.resolve(), *(each.file for each in reported if each.file)}
    expected = [each for file in sorted(files) for each in read_expectations(file).diagnostics]
    problems = [f"line {each.line}: no {each.severity} [{each.id}] that says '{each.text}'"
                for each in expected if not any(matches(each, other) for other in reported)]
    problems += [f"line {each.line}: unexpected {each.severity} [{each.id}]"
                 for each in reported if not any(matches(other, each) for other in expected)]
    if problems:
        raise Mismatch("\n".join([*problems, stderr]))
