#!/usr/bin/python3
"""Tests the fuzzer: builds a copy of paracc with a fault in it, and fuzzes that until it fails.

The sources do not change. Other arguments go to fuzz.py.
"""

import argparse
import shlex
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


@dataclass
class Fault:
    file: str
    right: str
    wrong: str

    def planted(self) -> str:
        source = (ROOT / self.file).read_text()
        if source.count(self.right) != 1:
            sys.exit(f"{self.file} no longer has '{self.right}' just once; update {__file__}")
        return source.replace(self.right, self.wrong)


FAULTS = {
    # The dependence analysis overlooks a distance of exactly -1.
    "distance": Fault("passes/analysis/dependence.cpp", '" < 0"}', '" < -1"}'),
    # Where the step is not 1, a partial tile runs one iteration too many.
    "tile-bound": Fault("passes/support/trips.cpp", "less(steps, trip_count(loop))",
                        "at_most(steps, trip_count(loop))"),
    # Tiling and interchange look for a reversed dependence only between adjacent loops.
    "tile-legality": Fault("passes/analysis/reordering.cpp", "behind < nest.size();",
                           "behind < std::min(carrier + 2, nest.size());"),
}


def build_with(fault: Fault, build: Path, folder: Path) -> Path:
    """The faulty object comes first in the link, so the archive's is never pulled in."""
    subprocess.run(["ninja", "-C", build, "--quiet", "paracc"], check=True)
    listed = subprocess.run(["ninja", "-C", build, "-t", "commands", "paracc"], check=True,
                            capture_output=True, text=True).stdout.splitlines()
    commands = [[word for word in shlex.split(line) if word not in (":", "&&")] for line in listed]
    compiler = next(each for each in commands if str(ROOT / fault.file) in each)
    linker = next(each for each in commands if "bin/paracc" in each)
    source, faulty, paracc = folder / "fault.cpp", folder / "fault.o", folder / "bin" / "paracc"
    source.write_text(fault.planted())
    paracc.parent.mkdir()
    for name in ("include", "lib"):
        (folder / name).symlink_to(build / name)
    subprocess.run([*compiler[:compiler.index("-MD")], "-c", source, "-o", faulty], cwd=build,
                   check=True)
    output = linker.index("-o")
    subprocess.run([*linker[:output], faulty, "-o", paracc, *linker[output + 2:]], cwd=build,
                   check=True)
    return paracc


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("fault", nargs="?", choices=FAULTS,
                        help="without one, only check that each can still be planted")
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    options, others = parser.parse_known_args()
    if not options.fault:
        for fault in FAULTS.values():
            fault.planted()
        return 0
    with tempfile.TemporaryDirectory() as scratch:
        paracc = build_with(FAULTS[options.fault], options.build.resolve(), Path(scratch))
        fuzzed = subprocess.run([sys.executable, Path(__file__).with_name("fuzz.py"), "--paracc",
                                 paracc, "--count", "1000", "--stop", *others],
                                check=False, stdout=subprocess.PIPE, text=True)
    print(fuzzed.stdout, end="")
    return 0 if ", 1 failed" in fuzzed.stdout else 1


if __name__ == "__main__":
    sys.exit(main())
