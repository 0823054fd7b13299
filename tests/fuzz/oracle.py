"""Compiles a program, runs it on ref and sim, and says what came of it."""

import enum
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from program import Program

sys.path.append(str(Path(__file__).resolve().parents[1] / "runner"))

from expectations import Mismatch  # noqa: E402
from file_test import FileTest  # noqa: E402
from messages import parse_diagnostics  # noqa: E402
from signatures import parse_signatures  # noqa: E402

WRONG_VALUE = "sim and ref differ"
HANG = "paracc does not finish"
DIRECTIVE_ERRORS = ("illegal-directive", "impossible-directive", "unsupported-clause", "bad-clause")
SPREAD_LOOP = re.compile(r"^// .*: one \w+ (an iteration|for )", re.MULTILINE)  # above a launch


class Outcome(enum.Enum):
    AGREES = enum.auto()
    REFUSED = enum.auto()  # a directive, at `line`
    INVALID = enum.auto()  # ref stops with an error
    BUG = enum.auto()


@dataclass
class Verdict:
    outcome: Outcome
    message: str = ""
    line: int = 0
    run: int | None = None
    is_parallel: bool = False

    def headline(self) -> str:
        """The message without what varies between the programs that show one fault."""
        if ", against ref" in self.message:
            return WRONG_VALUE
        lines = self.message.strip().split("\n")
        line = next((each for each in lines if "error" in each), lines[0]).split("error: ")[-1]
        return re.sub(r"'[^']*'|\S+\.parac[:\d]*\d|-?\b[a-z]?\d\w*", "_", line)[:120].strip()


@dataclass
class Oracle:
    paracc: Path
    path: Path
    only_compiles: bool
    seconds: int = 60  # after which a command counts as hanging

    def judge(self, program: Program) -> Verdict:
        self.path.write_text(program.source())
        test = FileTest(self.path, self.paracc, self.path.parent)
        test.seconds = self.seconds
        try:
            compiled = test.compile("--print-after=parse", status=None)
        except subprocess.TimeoutExpired:
            return Verdict(Outcome.BUG, HANG)
        if compiled.returncode != 0:
            return self.judge_refusal(compiled.returncode, compiled.stderr)
        for number, run in enumerate([] if self.only_compiles else test.expected.runs):
            call = test.prepare(run, parse_signatures(compiled.stdout))
            try:
                test.run_on("ref", call, 0)
                test.run_on("sim", call, 0)
                test.check_results(run, call, "sim")
            except subprocess.TimeoutExpired as timeout:
                return Verdict(Outcome.BUG if "sim" in timeout.cmd else Outcome.INVALID, HANG,
                               run=number)
            except Mismatch as failure:
                message = str(failure)
                is_invalid = message.startswith("on ref, exit status 1,")
                return Verdict(Outcome.INVALID if is_invalid else Outcome.BUG, message, run=number)
        return Verdict(Outcome.AGREES, is_parallel=bool(SPREAD_LOOP.search(test.cuda.read_text())))

    def judge_refusal(self, status: int, stderr: str) -> Verdict:
        if status != 1:
            return Verdict(Outcome.BUG, f"exit status {status} from the compiler\n{stderr}")
        error = next(each for each in parse_diagnostics(stderr, self.path.parent)
                     if each.severity == "error")
        is_fine = error.id in DIRECTIVE_ERRORS and "#pragma" in self.path.read_text()
        return Verdict(Outcome.REFUSED if is_fine else Outcome.BUG, stderr, error.line)
