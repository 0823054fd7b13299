"""The options that every fuzzer takes."""

import argparse
import os
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def fuzzer_parser(description: str | None, programs: int) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--paracc", type=Path, default=ROOT / "build" / "bin" / "paracc")
    parser.add_argument("--seed", type=int, default=0, help="of the first program")
    parser.add_argument("--count", type=int, default=programs, help="how many programs")
    parser.add_argument("--device", choices=["sim", "cpu"], default="sim")
    parser.add_argument("--show", action="store_true", help="only print the first program")
    return parser


def parse_options(parser: argparse.ArgumentParser) -> argparse.Namespace:
    options = parser.parse_args()
    if options.device == "cpu":
        # The programs are small, and should have threads all the same.
        for name, value in [("PARACC_GRAIN", "4"), ("OMP_NUM_THREADS", "3"),
                            ("OMP_WAIT_POLICY", "passive")]:
            os.environ.setdefault(name, value)
    return options
