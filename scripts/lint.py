"""Checks every file of the project with clang-format, clang-tidy, mypy and flake8."""

import argparse
import functools
import hashlib
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import repeat
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PLUGIN = ROOT / "scripts" / "tidy_own_code.cpp"
COMMON = ROOT / "cmake" / "common_headers.h"
UNITS = ("*.c", "*.cpp", "*.cu")
# The headers that tests generate as they run, and their sources.
GENERATED = {"sort": "samples/bucket_sort/bucket_sort.parac",
             "scale": "tests/driver/outside/scale.parac"}
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "paracc-lint"


@dataclass
class Unit:
    """A file for clang-tidy, and how it is compiled."""

    file: Path
    folder: Path
    compiler: str
    flags: tuple[str, ...]


def clang_tool(name: str) -> str:
    return shutil.which(f"{name}-19") or name


def output_of(command: list[str], folder: Path = ROOT) -> str:
    return subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, text=True, check=True).stdout


def succeeds(command: list[str], files: list[Path]) -> bool:
    return not files or subprocess.run([*command, *files], cwd=ROOT, check=False).returncode == 0


def project_files(*patterns: str) -> list[Path]:
    names = output_of(["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", "--",
                       *patterns])
    return [ROOT / name for name in names.split("\0") if (ROOT / name).is_file()]


def compiled_units(build: Path) -> dict[Path, Unit]:
    units = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        compiler, *flags = shlex.split(entry["command"])
        # Clang would pick up GCC's precompiled header beside CMake's, and cannot read it.
        flags = [str(COMMON) if flag.endswith("/cmake_pch.hxx") else flag for flag in flags]
        # CMake ends each command with: -o OBJECT -c SOURCE
        unit = Unit(Path(entry["file"]).resolve(), Path(entry["directory"]), compiler,
                    tuple(flags[:flags.index("-o")]))
        units[unit.file] = unit
        # The files of a unity build are checked together too.
        if unit.file.parent.name == "Unity":
            for member in re.findall(r'#include "(.*)"', unit.file.read_text()):
                units[Path(member).resolve()] = unit
    return units


def loose_unit(file: Path, build: Path) -> Unit:
    """For what CMake does not compile itself. CUDA is read as the simulator reads it."""
    language = ["-std=c11"] if file.suffix == ".c" else ["-xc++", "-std=c++20"]
    folders = [ROOT, ROOT / "runtime/include", ROOT / "runtime/sim/include",
               build / file.parent.relative_to(ROOT), build / "lint"]
    flags = plugin_flags() if file == PLUGIN else [f"-I{folder}" for folder in folders]
    return Unit(file, ROOT, clang_tool("clang"), (*language, *flags))


def digest_of(facts: list[str]) -> str:
    return hashlib.sha256("\n".join(facts).replace(str(ROOT), "").encode()).hexdigest()


@functools.cache
def file_digest(file: Path) -> str:
    return hashlib.sha256(file.read_bytes()).hexdigest()


def plugin_flags() -> list[str]:
    return ["-isystem", output_of([clang_tool("llvm-config"), "--includedir"]).strip()]


class Tidy:
    """Remembers each pass under all that can change it, but for where the checkout is."""

    def __init__(self) -> None:
        CACHE.mkdir(parents=True, exist_ok=True)
        tool = [output_of([clang_tool("clang-tidy"), "--version"]), file_digest(PLUGIN)]
        self.settings = [*tool, *map(file_digest, [COMMON, *project_files("*.clang-tidy")])]
        self.plugin = CACHE / f"{digest_of(tool)}.so"
        if not self.plugin.exists():
            partial = self.plugin.with_suffix(f".{os.getpid()}")
            output_of([clang_tool("clang++"), "-std=c++17", "-shared", "-fPIC", *plugin_flags(),
                       str(PLUGIN), "-o", str(partial)])
            partial.rename(self.plugin)

    def missing_mark(self, unit: Unit) -> Path | None:
        """The file that is to record its pass, if it needs a check."""
        rule = output_of([unit.compiler, *unit.flags, "-M", "-MG", "-MT", "unit", str(unit.file)],
                         unit.folder)
        read = [unit.folder / name for name in shlex.split(rule.replace("\\\n", " "))[1:]]
        if missing := [file.name for file in read if not file.exists()]:
            print(f"clang-tidy skips {unit.file.relative_to(ROOT)}, which needs {missing[0]}")
            return None
        mark = CACHE / digest_of([*self.settings, str(unit.file), *unit.flags,
                                  *map(file_digest, read)])
        return None if mark.exists() else mark

    def check(self, unit: Unit, mark: Path, common: Path | None) -> bool:
        done = subprocess.run([clang_tool("clang-tidy"), "--quiet", f"--load={self.plugin}",
                               str(unit.file), "--", *unit.flags, "-Wno-error",
                               *(["-include-pch", str(common)] if common else [])],
                              cwd=unit.folder, capture_output=True, text=True, check=False)
        if done.returncode == 0:
            mark.touch()
        else:
            print(done.stdout or done.stderr, flush=True)
        return done.returncode == 0


def precompile_common(flags: tuple[str, ...], scratch: Path) -> Path:
    common = scratch / f"{digest_of(list(flags))}.pch"
    output_of([clang_tool("clang++"), *flags, "-w", "-fpch-instantiate-templates", "-xc++-header",
               str(COMMON), "-o", str(common)])
    return common


def generate_headers(build: Path) -> None:
    (build / "lint").mkdir(exist_ok=True)
    for name, source in GENERATED.items():
        output_of([str(build / "bin/paracc"), source, "-o", str(build / "lint" / f"{name}.cu")])


def check_tidy(files: list[Path], build: Path, jobs: int) -> bool:
    compiled = compiled_units(build)
    if any(file not in compiled for file in files):
        generate_headers(build)
    units = [compiled.get(file) or loose_unit(file, build) for file in files]
    units = list({unit.file: unit for unit in units}.values())
    tidy = Tidy()
    with ThreadPoolExecutor(jobs) as pool, tempfile.TemporaryDirectory() as scratch:
        due = [(unit, mark) for unit, mark in zip(units, pool.map(tidy.missing_mark, units))
               if mark]
        # A precompiled header serves one set of flags, and repays its cost after a few files.
        counts = Counter(unit.flags for unit, _ in due if unit.file in compiled)
        shared = [flags for flags, count in counts.items() if count >= 5 and "-std=c++20" in flags]
        commons = dict(zip(shared, pool.map(precompile_common, shared, repeat(Path(scratch)))))
        checks = [pool.submit(tidy.check, unit, mark, commons.get(unit.flags))
                  for unit, mark in due]
        return all([check.result() for check in checks])


def check_types(files: list[Path]) -> bool:
    """Each folder is a program of its own. Tests that pytest runs need no annotations."""
    typed = [file for file in files if not file.name.startswith(("test_", "conftest"))]
    return all([succeeds(["mypy"], [file for file in typed if file.parent == folder])
                for folder in sorted({file.parent for file in typed})])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="*", type=Path, help="files or folders; all by default")
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--fix-format", action="store_true", help="only apply clang-format")
    options = parser.parse_args()

    def chosen(*patterns: str) -> list[Path]:
        return [file for file in project_files(*patterns)
                if any(file.is_relative_to(path.resolve()) for path in options.paths or [ROOT])]

    sources, scripts = chosen(*UNITS, "*.h", "*.cuh"), chosen("*.py")
    if options.fix_format:
        return 0 if succeeds([clang_tool("clang-format"), "-i"], sources) else 1
    verdicts = {
        "clang-format": succeeds([clang_tool("clang-format"), "--dry-run", "-Werror"], sources),
        "flake8": succeeds(["flake8"], scripts),
        "mypy": check_types(scripts),
        "clang-tidy": check_tidy(chosen(*UNITS), options.build.resolve(), options.jobs),
    }
    for tool, passed in verdicts.items():
        print(f"{tool}: {'passed' if passed else 'FAILED'}")
    return 0 if all(verdicts.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
