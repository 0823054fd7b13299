"""Checks one .parac file against the expectations in its comments."""

import json
import operator
import re
import subprocess
import zlib
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from expectations import Mismatch, Run, read_expectations
from messages import check_diagnostics, require_words
from signatures import Matrix, Signature, evaluate_extent, parse_signatures
from values import NARROW_BYTES, TOLERANCES, compare, draw, evaluate, scalar_value

Completed = subprocess.CompletedProcess[str]

TIMEOUT_SECONDS = 300
CHECKING = ("ref", "sim")  # the devices that assert and print
COMPARISONS = {"<=": operator.le, ">=": operator.ge, "==": operator.eq, "<": operator.lt,
               ">": operator.gt}


def execute(command: list[str | Path], folder: Path, status: int | None = 0,
            seconds: int = TIMEOUT_SECONDS) -> Completed:
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace",
                          timeout=seconds, check=False)
    if status is not None and done.returncode != status:
        raise Mismatch(f"exit status {done.returncode}, not {status}:\n{done.stderr}")
    return done


def check_limit(limit: str, report: dict[str, float]) -> None:
    key, comparison, bound = limit.split()
    if not COMPARISONS[comparison](report[key], float(bound)):
        raise Mismatch(f"{key} is {report[key]}, not {comparison} {bound}")


@dataclass
class Call:
    signature: Signature
    words: list[str]
    inputs: dict[str, Any]


class FileTest:
    def __init__(self, path: Path, paracc: Path, scratch: Path,
                 sanitizer: str | None = None) -> None:
        self.path = path
        self.sanitizer = sanitizer
        self.paracc = paracc
        self.scratch = scratch
        self.expected = read_expectations(path)
        self.cuda = scratch / "out.cu"
        self.seconds = TIMEOUT_SECONDS

    def compile(self, *flags: str, status: int | None = 0) -> Completed:
        return execute([self.paracc, self.path.name, "-o", self.cuda, *self.expected.args, *flags],
                       self.path.parent, status, self.seconds)

    def check(self, devices: list[str]) -> None:
        compiled = self.compile("--print-after=parse", status=None)
        if compiled.returncode not in (0, 1):
            raise Mismatch(f"exit status {compiled.returncode}:\n{compiled.stderr}")
        check_diagnostics(self.path, compiled.stderr)
        refused = ": error: " in compiled.stderr
        if refused != (compiled.returncode == 1) or refused == self.cuda.exists():
            raise Mismatch(f"exit status {compiled.returncode} does not fit:\n{compiled.stderr}")
        if refused and not re.search(r": error: .*\]$", compiled.stderr, re.MULTILINE):
            raise Mismatch(f"an error has no id:\n{compiled.stderr}")
        self.check_text()
        for run in self.expected.runs:
            try:
                self.check_run(run, self.prepare(run, parse_signatures(compiled.stdout)), devices)
            except Mismatch as mismatch:
                raise Mismatch(f"the run at line {run.line}: {mismatch}") from mismatch

    def check_text(self) -> None:
        for text in self.expected.cuda:
            if text not in self.cuda.read_text(errors="replace"):
                raise Mismatch(f"the CUDA lacks '{text}'")
        for text in self.expected.cuda_not:
            if text in self.cuda.read_text(errors="replace"):
                raise Mismatch(f"the CUDA has '{text}'")
        for stage, text in self.expected.after:
            printed = self.compile(f"--print-after={stage}", status=None)
            if text not in printed.stdout:
                raise Mismatch(f"the IR after {stage} lacks '{text}':\n"
                               f"{printed.stdout or printed.stderr}")

    def prepare(self, run: Run, signatures: list[Signature]) -> Call:
        words = list(run.words)
        if "--kernel" in words:
            name = words.pop(words.index("--kernel") + 1)
            words.remove("--kernel")
            signatures = [each for each in signatures if each.name == name]
        given = dict(word.split("=", 1) for word in words)
        fitting = [each for each in signatures
                   if all(given.get(name, type) == type for name, type in each.types.items())]
        if len({each.name for each in fitting}) != 1:
            raise Mismatch("it does not pick one kernel")
        signature = replace(fitting[0], matrices=[
            each for each in fitting[0].matrices
            if not each.is_optional or given.get(f"has_{each.name}") != "0"])

        not_scalars = {*signature.types, *(matrix.name for matrix in signature.matrices)}
        scalars = {name: text for name, text in given.items() if name not in not_scalars}
        inputs = {name: scalar_value(text) for name, text in scalars.items()}
        passed = {**scalars, **signature.types}
        rng = np.random.default_rng(zlib.crc32(f"{self.path.name} {run.words}".encode()))
        for matrix in signature.matrices:
            if matrix.role == "out":
                continue
            shape = [evaluate_extent(extent, scalars) for extent in matrix.extents]
            inputs[matrix.name] = draw(matrix.type, shape, given.get(matrix.name), rng, inputs)
            passed[matrix.name] = str(self.scratch / f"{matrix.name}.npy")
            np.save(passed[matrix.name], inputs[matrix.name])
        assignments = [f"{name}={text}" for name, text in passed.items()]
        return Call(signature, ["--kernel", signature.name, *assignments], inputs)

    def run_on(self, device: str, call: Call, status: int) -> Completed:
        passed_on = ("-D", "-I", "--schedule=", *(["--arch="] if device == "sim" else []))
        flags = [flag for flag in self.expected.args if flag.startswith(passed_on)]
        results = self.scratch / device
        watcher = (["compute-sanitizer", f"--tool={self.sanitizer}", "--error-exitcode=9",
                    "--require-cuda-init=no", "--target-processes=application-only",
                    "--log-file=/dev/stderr"] if self.sanitizer and device == "gpu" else [])
        try:
            return execute([*watcher, self.paracc, "run", self.path.name, *flags, *call.words,
                            "--device", device, "--out-dir", results,
                            "--report", results / "report.json"],
                           self.path.parent, status, self.seconds)
        except Mismatch as mismatch:
            raise Mismatch(f"on {device}, {mismatch}") from mismatch

    def check_run(self, run: Run, call: Call, devices: list[str]) -> None:
        failing = {"fails": ["ref", *devices], "fails on ref": ["ref"],
                   "fails if generated": devices,
                   "fails if checked": [each for each in ["ref", *devices] if each in CHECKING]}
        for keyword, chosen in failing.items():
            for device in chosen if run.each(keyword) else []:
                require_words(self.run_on(device, call, 1).stderr, " ".join(run.each(keyword)))
        if any(map(run.each, failing)):
            if any(map(run.each, ("expect", "limit", "prints"))):
                raise Mismatch("a run that fails has no results to check")
            return
        for device in ["ref", *devices]:
            printed = self.run_on(device, call, 0).stdout
            for text in run.each("prints"):
                if device in CHECKING and text not in printed:
                    raise Mismatch(f"{device} does not print '{text}':\n{printed}")
            self.check_results(run, call, device)
        if "sim" in devices:
            report = json.loads((self.scratch / "sim" / "report.json").read_text())
            moved = report["global_read_bytes"] + report["global_write_bytes"]
            floor = sum(self.bytes_of(each, call) for each in call.signature.matrices)
            report["traffic"] = moved / max(floor, 1)
            for limit in run.each("limit"):
                check_limit(limit, report)

    def bytes_of(self, matrix: Matrix, call: Call) -> int:
        """What it takes to read an input once and to write an output once."""
        values = (call.inputs[matrix.name] if matrix.role != "out"
                  else np.load(self.scratch / "sim" / f"{matrix.name}.npy"))
        each = NARROW_BYTES.get(matrix.type, values.itemsize)
        return int(values.size * each * (2 if matrix.role == "inout" else 1))

    def check_results(self, run: Run, call: Call, device: str) -> None:
        outputs = {each.name: each for each in call.signature.matrices if each.role != "in"}

        def check(name: str, wanted: Any, source: str) -> None:
            given = run.each("tolerance")
            tolerance = float(given[-1]) if given else TOLERANCES.get(outputs[name].type, 0)
            compare(f"{name} on {device}, against {source}",
                    np.load(self.scratch / device / f"{name}.npy"), wanted, tolerance)

        for expectation in run.each("expect"):
            name, expression = expectation.split("=", 1)
            check(name.strip(), evaluate(expression.strip(), call.inputs), "the expected values")
        for name in outputs if device != "ref" else []:
            check(name, np.load(self.scratch / "ref" / f"{name}.npy"), "ref")
