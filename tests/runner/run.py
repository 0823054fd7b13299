#!/usr/bin/python3
"""Runs file tests: .parac programs with expectations in their comments. See docs/testing.md."""

import argparse
import os
import shutil
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Callable

from expectations import Mismatch
from file_test import FileTest
from with_nvcc import check_with_nvcc

ROOT = Path(__file__).resolve().parents[2]
PROGRAMS = ROOT / "tests" / "programs"
SKIPPED = 77


def find_tests(paths: list[Path]) -> list[Path]:
    """Deeper folders of a topic hold what its tests include."""
    if not paths:
        return sorted(PROGRAMS.glob("*/*.parac"))
    return [file.absolute() for path in paths
            for file in (sorted(path.glob("*.parac")) if path.is_dir() else [path])]


def succeeds(name: Path, check: Callable[[Path], None]) -> bool:
    try:
        with tempfile.TemporaryDirectory() as scratch:
            check(Path(scratch))
    except Exception as error:
        print(f"FAIL {name}: {error if isinstance(error, Mismatch) else repr(error)}", flush=True)
        return False
    return True


def passes(path: Path, options: argparse.Namespace) -> bool:
    return succeeds(path, lambda scratch: FileTest(
        path, options.paracc.resolve(), scratch, options.sanitizer).check(
            [] if options.device == "ref" else [options.device]))


def nvcc_builds(files: list[Path], options: argparse.Namespace) -> bool:
    return succeeds(files[0].parent,
                    lambda scratch: check_with_nvcc(files, options.paracc.resolve(), scratch))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="*", type=Path, help="files or topics; all by default")
    parser.add_argument("--paracc", type=Path, default=ROOT / "build" / "bin" / "paracc")
    parser.add_argument("--device", choices=["sim", "gpu", "cpu", "ref"], default="sim",
                        help="what to compare with ref")
    parser.add_argument("--sanitizer", choices=["memcheck", "racecheck", "synccheck", "initcheck"],
                        help="with --device gpu, run under this tool of compute-sanitizer")
    parser.add_argument("--nvcc", action="store_true",
                        help="instead, check that nvcc builds each file without a warning")
    parser.add_argument("-j", "--jobs", type=int, default=len(os.sched_getaffinity(0)))
    options = parser.parse_args()
    if options.nvcc and not shutil.which("nvcc"):
        print("skipped: there is no nvcc on PATH")
        return SKIPPED
    files = find_tests(options.paths)
    with ThreadPoolExecutor(options.jobs) as pool:
        if options.nvcc:
            topics = [list(topic) for _, topic in groupby(files, lambda path: path.parent)]
            results = list(pool.map(partial(nvcc_builds, options=options), topics))
        else:
            results = list(pool.map(partial(passes, options=options), files))
    print(f"{results.count(True)} passed, {results.count(False)} failed")
    return 0 if results and all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
