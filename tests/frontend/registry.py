"""Checks that every diagnostic is provoked by a test and has a row in the docs."""

import re
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def main() -> int:
    registered = set(re.findall(r'^DIAGNOSTIC\(\w+, "([\w-]+)"',
                                (ROOT / "ir/diagnostics.def").read_text(), re.MULTILINE))
    documented = set(re.findall(r"^\| `([\w-]+)` \|",
                                (ROOT / "docs/diagnostics.md").read_text(), re.MULTILINE))
    tested: set[str] = set()
    for path in (ROOT / "tests").rglob("*"):
        # A file test expects `error: ID`; any other test looks for `[ID]` at the end of a message.
        if path.suffix in (".parac", ".c"):
            tested.update(re.findall(r"// (?:error|warning): ([\w-]+)",
                                     path.read_text(errors="replace")))
        elif path.suffix in (".cpp", ".py"):
            tested.update(re.findall(r'\[([\w-]+)\]"', path.read_text(errors="replace")))

    problems = [f"{name} has no test" for name in sorted(registered - tested)]
    problems += [f"{name} is not in docs/diagnostics.md"
                 for name in sorted(registered - documented)]
    problems += [f"{name} is documented but not registered"
                 for name in sorted(documented - registered)]
    print("\n".join(problems))
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
