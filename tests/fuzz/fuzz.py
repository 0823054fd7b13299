#!/usr/bin/python3
"""Compares sim with ref on random programs with random directives. See docs/testing.md."""

import argparse
import os
import sys
import tempfile
from collections import Counter
from pathlib import Path

from oracle import HANG, WRONG_VALUE, Oracle, Outcome, Verdict
from program import Program, draw_program
from shrink import Shrinker

ROOT = Path(__file__).resolve().parents[2]
SHRINKING_HANG_SECONDS = 8
TOTALS = ("drawn", "passed", "with a parallel loop", "with a directive applied",
          "with a directive refused", "rejected by ref", "failed")


def drop_directive(program: Program, line: int) -> None:
    """Drops the last one at or above the line, or else the first."""
    above = program.source().split("\n")[:line]
    directives = [node for node in program.nodes("directive") if str(node)]
    directives[max(sum("#pragma" in each for each in above) - 1, 0)].parts = []


def judge_with_retries(oracle: Oracle, program: Program, totals: Counter[str]) -> Verdict:
    verdict = oracle.judge(program)
    totals["with a directive refused"] += verdict.outcome == Outcome.REFUSED
    while verdict.outcome == Outcome.REFUSED:
        drop_directive(program, verdict.line)
        verdict = oracle.judge(program)
    return verdict


def is_known(verdict: Verdict, finds: Path) -> bool:
    """A wrong value has no message by which to know its cause."""
    return verdict.headline() != WRONG_VALUE and any(
        each.read_text().startswith(f"// {verdict.headline()}\n") for each in finds.glob("*.parac"))


def save_find(oracle: Oracle, program: Program, verdict: Verdict, finds: Path) -> None:
    if verdict.message == HANG:
        oracle.seconds = SHRINKING_HANG_SECONDS
    verdict = Shrinker(oracle, program, verdict).shrink()
    finds.mkdir(parents=True, exist_ok=True)
    find = finds / oracle.path.name  # the runner seeds the inputs with the name
    find.write_text(f"// {verdict.headline()}\n{program.source()}")
    print(f"{find}: {verdict.message}", flush=True)


def fuzz(seed: int, options: argparse.Namespace, totals: Counter[str]) -> None:
    program = draw_program(seed)
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["PARACC_CACHE_DIR"] = scratch
        oracle = Oracle(options.paracc.resolve(), Path(scratch) / f"seed_{seed}.parac",
                        options.compile_only)
        verdict = judge_with_retries(oracle, program, totals)
        totals["drawn"] += 1
        if verdict.outcome == Outcome.AGREES:
            totals["passed"] += 1
            totals["with a parallel loop"] += verdict.is_parallel
            totals["with a directive applied"] += "#pragma" in program.source()
            return
        is_bug = verdict.outcome == Outcome.BUG
        totals["failed" if is_bug else "rejected by ref"] += 1
        print(f"seed {seed} {'fails' if is_bug else 'is rejected by ref'}: {verdict.headline()}",
              flush=True)
        if is_bug and options.finds and not is_known(verdict, options.finds):
            save_find(oracle, program, verdict, options.finds)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--paracc", type=Path, default=ROOT / "build" / "bin" / "paracc")
    parser.add_argument("--seed", type=int, default=0, help="of the first program")
    parser.add_argument("--count", type=int, default=100, help="how many programs")
    parser.add_argument("--finds", type=Path, help="shrink each failure into this folder")
    parser.add_argument("--compile-only", action="store_true",
                        help="look only for crashes and refusals, which is much faster")
    parser.add_argument("--show", action="store_true", help="only print the first program")
    options = parser.parse_args()
    if options.show:
        print(draw_program(options.seed).source(), end="")
        return 0
    totals: Counter[str] = Counter()
    try:
        for seed in range(options.seed, options.seed + options.count):
            fuzz(seed, options, totals)
    finally:
        print(", ".join(f"{totals[name]} {name}" for name in TOTALS))
    return 0 if totals["passed"] and not totals["failed"] else 1


if __name__ == "__main__":
    sys.exit(main())
