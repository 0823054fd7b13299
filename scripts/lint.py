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
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PLUGIN = ROOT / "scripts" / "tidy_own_code.cpp"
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
    flags: list[str]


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
        # CMake ends each command with: -o OBJECT -c SOURCE
        unit = Unit(Path(entry["file"]).resolve(), Path(entry["directory"]), compiler,
                    flags[:flags.index("-o")])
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
    return Unit(file, ROOT, clang_tool("clang"), [*language, *flags])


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
        self.settings = [*tool, *map(file_digest, project_files("*.clang-tidy"))]
        self.plugin = CACHE / f"{digest_of(tool)}.so"
        if not self.plugin.exists():
            partial = self.plugin.with_suffix(f".{os.getpid()}")
            output_of([clang_tool("clang++"), "-std=c++17", "-shared", "-fPIC", *plugin_flags(),
                       str(PLUGIN), "-o", str(partial)])
            partial.rename(self.plugin)

    def check(self, unit: Unit) -> bool:
        rule = output_of([unit.compiler, *unit.flags, "-M", "-MG", "-MT", "unit", str(unit.file)],
                         unit.folder)
        read = [unit.folder / name for name in shlex.split(rule.replace("\\\n", " "))[1:]]
        if missing := [file.name for file in read if not file.exists()]:
            print(f"clang-tidy skips {unit.file.relative_to(ROOT)}, which needs {missing[0]}")
            return True
        passed = CACHE / digest_of([*self.settings, str(unit.file), *unit.flags,
                                    *map(file_digest, read)])
        if passed.exists():
            return True
        done = subprocess.run([clang_tool("clang-tidy"), "--quiet", f"--load={self.plugin}",
                               str(unit.file), "--", *unit.flags, "-Wno-error"],
                              cwd=unit.folder, capture_output=True, text=True, check=False)
        if done.returncode == 0:
            passed.touch()
        else:
            print(done.stdout or done.stderr, flush=True)
        return done.returncode == 0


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
    with ThreadPoolExecutor(jobs) as pool:
        return all(list(pool.map(Tidy().check, units)))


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
