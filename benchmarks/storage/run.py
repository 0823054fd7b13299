"""Times reads of a file into device memory: ours, fixed chunks, read-then-copy, and fio."""

import argparse
import ctypes
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path

KIB, MIB, GIB = 1 << 10, 1 << 20, 1 << 30
SIZES = [4 * KIB, 64 * KIB, 256 * KIB, MIB, 4 * MIB, 16 * MIB, 128 * MIB, 512 * MIB, 2 * GIB]
CHUNKS = [64 * KIB, 256 * KIB, MIB, 4 * MIB, 16 * MIB]
# The block size and the depth. The ceiling is the best of them.
FIO_SETTINGS = [(MIB, 16), (4 * MIB, 8)]
LARGE = 128 * MIB

Times = dict[str, list[float]]


def size_text(size: int) -> str:
    unit, name = next(pair for pair in [(GIB, "GiB"), (MIB, "MiB"), (KIB, "KiB")]
                      if size >= pair[0])
    return f"{size // unit} {name}"


class Bench:
    def __init__(self, library: Path, file: Path, size: int) -> None:
        self.library = ctypes.CDLL(str(library.resolve()))
        for name in ("prepare", "last_path", "last_message"):
            getattr(self.library, name).restype = ctypes.c_char_p
        self.library.fetch.restype = ctypes.c_void_p
        self.file, self.size = file, size
        self.random = random.Random(1)
        device = self.library.prepare(ctypes.c_size_t(size))
        if device is None:
            sys.exit(f"the device has no room for {size_text(size)}")
        self.device: str = device.decode()
        with file.open("wb") as stream:
            for _ in range(0, size, MIB):
                stream.write(self.random.randbytes(MIB))
            os.fsync(stream.fileno())

    def call(self, name: str, file: Path, *numbers: int) -> float:
        function = getattr(self.library, name)
        function.restype = ctypes.c_double
        seconds: float = function(bytes(file), *map(ctypes.c_uint64, numbers))
        if seconds < 0:
            sys.exit(f"{name} failed: {self.library.last_message().decode()}")
        return seconds

    def cold_read(self, name: str, size: int, *settings: int) -> float:
        """From a random place in the file, with none of it in the page cache."""
        offset = self.random.randrange(0, self.size - size + 1, 4 * KIB)
        with self.file.open("rb") as stream:
            os.posix_fadvise(stream.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
        return self.call(name, self.file, offset, size, *settings)

    def fio(self, size: int, block: int, depth: int) -> float:
        done = subprocess.run(
            ["fio", "--name=ceiling", f"--filename={self.file.name}", "--rw=read", "--direct=1",
             "--ioengine=libaio", f"--bs={block}", f"--iodepth={depth}", f"--size={size}",
             "--readonly", "--output-format=json"],
            # Its buffers get huge pages, as ours do.
            env={**os.environ, "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1"},
            cwd=self.file.parent, stdout=subprocess.PIPE, check=True)
        return float(size / json.loads(done.stdout)["jobs"][0]["read"]["bw_bytes"])

    def check(self) -> str:
        """Gives the path that our reads take, once one is seen to give the file's bytes."""
        size = min(self.size - 7, 64 * MIB)
        self.call("time_ours", self.file, 7, size, 0, 0)
        with self.file.open("rb") as stream:
            stream.seek(7)
            arrived = ctypes.string_at(self.library.fetch(ctypes.c_size_t(size)), size)
            if arrived != stream.read(size):
                sys.exit("our read gave wrong bytes")
        return str(self.library.last_path().decode())

    def race(self, contenders: dict[str, Callable[[], float]], rounds: int) -> Times:
        """In each round they take turns, in a new order."""
        times: Times = defaultdict(list)
        for _ in range(rounds):
            for name in self.random.sample(list(contenders), len(contenders)):
                times[name].append(contenders[name]())
        return times

    def reads(self, size: int, rounds: int, with_fio: bool) -> Times:
        contenders: dict[str, Callable[[], float]] = {
            "ours": partial(self.cold_read, "time_ours", size, 0, 0),
            "read, copy": partial(self.cold_read, "time_read_then_copy", size),
            **{size_text(chunk): partial(self.cold_read, "time_ours", size, chunk, 0)
               for chunk in CHUNKS}}
        if with_fio and size >= LARGE:
            contenders |= {f"fio {each}": partial(self.fio, size, *each) for each in FIO_SETTINGS}
        # Short reads are cheap, and noisier.
        return self.race(contenders, rounds * min(max(LARGE // size, 1), 40))


def speed(size: int, times: list[float], with_spread: bool = False) -> str:
    """The median in GiB/s, and the quartiles."""
    high, middle, low = (size / GIB / time
                         for time in statistics.quantiles(times, method="inclusive"))
    return f"{middle:.3g}" + (f" ({low:.3g} to {high:.3g})" if with_spread else "")


def print_table(heads: list[str], rows: list[list[str]]) -> None:
    print()
    for row in [heads, ["---"] + ["---:"] * (len(heads) - 1), *rows]:
        print("| " + " | ".join(row) + " |")


def report(results: dict[int, Times]) -> None:
    chunks = [size_text(chunk) for chunk in CHUNKS]
    speeds, ratios = [], []
    for size, times in results.items():
        median = {name: statistics.median(each) for name, each in times.items()}
        fio = min((name for name in times if name.startswith("fio")), key=median.__getitem__,
                  default=None)
        speeds.append([size_text(size), speed(size, times["ours"], True),
                       speed(size, times["read, copy"], True),
                       *(speed(size, times[chunk]) for chunk in chunks),
                       speed(size, times[fio], True) if fio else ""])
        ratios.append([size_text(size),
                       *(f"{median[name] / median['ours']:.2f}" if name else ""
                         for name in (min(chunks, key=median.__getitem__), fio, "read, copy"))])
    print_table(["GiB/s", "ours", "read, then copy", *chunks, "fio"], speeds)
    print_table(["our speed over", "the best chunk's (goal 0.9)", "fio's (goal 0.9)",
                 "read-then-copy's (goal 1.3)"], ratios)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", type=Path)
    parser.add_argument("--folder", type=Path, default=Path(), help="on the disk to measure")
    parser.add_argument("--rounds", type=int, default=7, choices=range(2, 100), metavar="N")
    parser.add_argument("--largest", type=int, default=2048, metavar="MIB")
    parser.add_argument("--no-fio", action="store_true")
    options = parser.parse_args()
    largest = options.largest * MIB
    with tempfile.TemporaryDirectory(dir=options.folder, prefix="bench-storage-") as folder:
        bench = Bench(options.library, Path(folder) / "data", largest)
        print(f"Into {bench.device}, by the {bench.check()} path. Medians, with quartiles.",
              flush=True)
        report({size: bench.reads(size, options.rounds, not options.no_fio)
                for size in SIZES if size <= largest})
        size = min(largest, 512 * MIB)
        save, load = (partial(bench.call, "time_checkpoint", Path(folder) / "saved", size, is_save)
                      for is_save in (1, 0))
        save()
        times = bench.race({"save": save, "load": load}, options.rounds)
        print(f"\nA checkpoint of {size_text(size)}, in GiB/s: "
              f"save {speed(size, times['save'], True)}, load {speed(size, times['load'], True)}.")


if __name__ == "__main__":
    main()
