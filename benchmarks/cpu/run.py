"""Times the CPU target beside PyTorch, a copy and std::sort, and prints Markdown tables."""

import argparse
import functools
import os
from dataclasses import dataclass
from typing import Callable

import torch

import cases
from timing import Contenders, race

Seconds = dict[str, float]


@dataclass
class Goal:
    """A ratio of two times, and the bound that every case should keep."""

    title: str
    ratio: Callable[[Seconds], float]
    bound: float
    is_upper: bool = False

    def verdict(self, ratios: list[float]) -> str:
        met = sum(each <= self.bound if self.is_upper else each >= self.bound for each in ratios)
        return (f"{self.title}, at {'most' if self.is_upper else 'least'} {self.bound:g}: "
                f"met in {met} of {len(ratios)} cases, from {min(ratios):.2f} to {max(ratios):.2f}")


@dataclass
class Table:
    title: str
    cases: dict[str, Callable[[], Contenders]]
    goals: list[Goal]
    most_threads: int | None = None


def named(shape: tuple[int, ...]) -> str:
    return " x ".join(map(str, shape))


def tables(is_tiny: bool) -> list[Table]:
    layers = [(4, 8, 5, 5)] if is_tiny else [
        (128, 64, 56, 56), (128, 128, 28, 28), (128, 256, 14, 14), (128, 2048, 7, 7)]
    shapes = [(8, 50)] if is_tiny else [(16384, 128), (4096, 1024), (4096, 4096), (128, 32768)]
    counts = [20_000] if is_tiny else [100_000, 1_000_000, 4_000_000]
    return [
        Table("Batch norm", {
            f"{named(shape)}, {layout}": functools.partial(cases.batchnorm, shape, layout == "NHWC")
            for layout in ("NCHW", "NHWC") for shape in layers},
            [Goal("given y / copy", lambda s: s["paracc, given y"] / s["copy"], 2, is_upper=True),
             Goal("PyTorch / paracc", lambda s: s["PyTorch"] / s["paracc"], 3)]),
        Table("Rows", {
            f"{name}, {named(shape)}": functools.partial(cases.rows, name, shape)
            for name in ("softmax", "layer norm", "RMS norm")[:1 if is_tiny else 3]
            for shape in shapes},
            [Goal("better peer / paracc",
                  lambda s: min(s["PyTorch"], s["torch.compile"]) / s["paracc"], 1)]),
        Table("Sort", {f"{count:,} keys": functools.partial(cases.sort, count) for count in counts},
              [Goal("std::sort / paracc", lambda s: s["std::sort"] / s["paracc"], 2)],
              most_threads=1)]


def print_table(table: Table, threads: int, rounds: int) -> None:
    # Generated code shares PyTorch's OpenMP, so this sets its threads too.
    torch.set_num_threads(min(threads, table.most_threads or threads))
    print(f"\n### {table.title}, threads: {torch.get_num_threads()}\n")
    results: list[Seconds] = []
    for name, make in table.cases.items():
        seconds = race(make(), rounds)
        if not results:
            columns = ["case", *(f"{each}, ms" for each in seconds),
                       *(goal.title for goal in table.goals)]
            print(f"| {' | '.join(columns)} |\n|---|{'---:|' * (len(columns) - 1)}")
        results.append(seconds)
        figures = [*(1000 * each for each in seconds.values()),
                   *(goal.ratio(seconds) for goal in table.goals)]
        print(f"| {name} | {' | '.join(f'{each:.2f}' for each in figures)} |", flush=True)
    print()
    for goal in table.goals:
        print(f"- {goal.verdict([goal.ratio(each) for each in results])}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--only", default="", help="the table whose title starts so")
    parser.add_argument("--tiny", action="store_true", help="very small cases, to try the program")
    options = parser.parse_args()
    print(f"PyTorch {torch.__version__}, {torch.backends.cpu.get_cpu_capability()}")
    for table in tables(options.tiny):
        if table.title.lower().startswith(options.only.lower()):
            print_table(table, options.threads, 1 if options.tiny else 9)


if __name__ == "__main__":
    main()
