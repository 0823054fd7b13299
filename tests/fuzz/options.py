"""The options that every fuzzer takes."""

import argparse
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def fuzzer_parser(description: str | None, programs: int) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--paracc", type=Path, default=ROOT / "build" / "bin" / "paracc")
    parser.add_argument("--seed", type=int, default=0, help="of the first program")
    parser.add_argument("--count", type=int, default=programs, help="how many programs")
    parser.add_argument("--show", action="store_true", help="only print the first program")
    return parser
