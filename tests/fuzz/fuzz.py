#!/usr/bin/python3
"""Compares sim or cpu with ref on random programs with random directives. See docs/testing.md."""

import argparse
import os
import sys
import tempfile
from collections import Counter
from dataclasses import replace
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "runner"))
os.environ["OPENBLAS_NUM_THREADS"] = "1"  # Each program runs in a fork of this process.

from options import fuzzer_parser, parse_options  # noqa: E402
from oracle import Oracle, Trial  # noqa: E402
from program import Program, draw_program  # noqa: E402
from shrink import Shrinker  # noqa: E402
from library import Builder  # noqa: E402
from verdict import HANG, WRONG_VALUE, Outcome, Verdict  # noqa: E402

SHRINKING_HANG_SECONDS = 8
PROGRAMS_IN_A_BUILD = 20
TOTALS = ("drawn", "passed", "ran in parallel", "with a directive applied",
          "with a clause refused", "through schedule files", "cut short", "rejected by ref",
          "failed", "runs compared")


def is_known(verdict: Verdict, finds: Path) -> bool:
    """A wrong value has no message by which to know its cause."""
    return verdict.headline() != WRONG_VALUE and any(
        each.read_text().startswith(f"// {verdict.headline()}\n") for each in finds.glob("*.parac"))


def drawn(seed: int, options: argparse.Namespace) -> Program:
    program = replace(draw_program(seed), is_strided=options.strided)
    if options.device == "cpu":
        return replace(program, flags=f"{program.flags} --target=cpu", tries_schedules=False)
    return program


class Fuzzer:
    def __init__(self, options: argparse.Namespace, scratch: Path) -> None:
        paracc = options.paracc.resolve()
        builder = None if options.compile_only else Builder(paracc, scratch, options.device)
        self.oracle = Oracle(paracc, builder, options.patience)
        self.options = options
        self.finds: Path | None = options.finds
        self.totals: Counter[str] = Counter()

    def compile(self, seed: int, scratch: Path) -> Trial:
        folder = scratch / str(seed)
        folder.mkdir()
        trial = Trial(drawn(seed, self.options), folder / f"seed_{seed}.parac")
        self.oracle.compile(trial)
        self.totals["with a clause refused"] += trial.verdict.outcome == Outcome.REFUSED
        while trial.verdict.outcome == Outcome.REFUSED:
            trial.program.drop_clauses(trial.verdict.places)
            self.oracle.compile(trial)
        return trial

    def save_find(self, trial: Trial, finds: Path) -> None:
        if trial.verdict.message == HANG:
            trial.seconds = SHRINKING_HANG_SECONDS
        verdict = Shrinker(self.oracle, trial).shrink()
        finds.mkdir(parents=True, exist_ok=True)
        find = finds / trial.path.name  # the runner seeds the inputs with the name
        find.write_text(f"// {verdict.headline()}\n{trial.program.source()}")
        print(f"{find}: {verdict.message}", flush=True)

    def conclude(self, seed: int, trial: Trial) -> None:
        verdict, totals = trial.verdict, self.totals
        totals["drawn"] += 1
        totals["runs compared"] += verdict.runs
        if verdict.outcome == Outcome.AGREES:
            totals["passed"] += 1
            totals["ran in parallel"] += verdict.is_parallel
            totals["with a directive applied"] += "#pragma" in trial.program.source()
            totals["through schedule files"] += trial.program.tries_schedules
            if 0 < verdict.runs < len(trial.program.runs):
                totals["cut short"] += 1
                print(f"seed {seed} is cut short after {verdict.runs} of its runs", flush=True)
            return
        is_bug = verdict.outcome == Outcome.BUG
        totals["failed" if is_bug else "rejected by ref"] += 1
        print(f"seed {seed} {'fails' if is_bug else 'is rejected by ref'}: {verdict.headline()}",
              flush=True)
        if is_bug and self.finds and not is_known(verdict, self.finds):
            self.save_find(trial, self.finds)

    def fuzz(self, seeds: range, stops_at_failure: bool) -> None:
        for start in range(0, len(seeds), PROGRAMS_IN_A_BUILD):
            with tempfile.TemporaryDirectory() as scratch:
                trials = {seed: self.compile(seed, Path(scratch))
                          for seed in seeds[start:start + PROGRAMS_IN_A_BUILD]}
                self.oracle.run(list(trials.values()))
                for seed, trial in trials.items():
                    self.conclude(seed, trial)
                    if stops_at_failure and self.totals["failed"]:
                        return


def main() -> int:
    parser = fuzzer_parser(__doc__, programs=100)
    parser.add_argument("--finds", type=Path, help="shrink each failure into this folder")
    parser.add_argument("--stop", action="store_true", help="stop at the first failure")
    parser.add_argument("--patience", type=float, default=0.5, metavar="SECONDS",
                        help="of CPU time on sim, after which a program's larger runs are given up")
    parser.add_argument("--compile-only", action="store_true",
                        help="look only for crashes and refusals, which is much faster")
    parser.add_argument("--strided", action="store_true", help="no matrix is dense")
    options = parse_options(parser)
    if options.show:
        print(drawn(options.seed, options).source(), end="")
        return 0
    with tempfile.TemporaryDirectory() as scratch:
        fuzzer = Fuzzer(options, Path(scratch))
        totals = fuzzer.totals
        try:
            fuzzer.fuzz(range(options.seed, options.seed + options.count), options.stop)
        finally:
            print(", ".join(f"{totals[name]} {name}" for name in TOTALS))
    return 0 if totals["passed"] and not totals["failed"] else 1


if __name__ == "__main__":
    sys.exit(main())
