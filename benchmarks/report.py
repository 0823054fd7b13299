"""Runs a benchmark program, and writes results.json, results.md and results.svg here."""

from __future__ import annotations

import argparse
import json
import signal
import subprocess
import sys
from pathlib import Path

from goals import goals_of
from lines import lines_of_samples
from plot import svg
from results import Record, failures, grouped, network_total, summarise, title_of
from tables import markdown


def ending(status: int) -> str:
    if status == -signal.SIGALRM:
        return "it did not finish in time"
    if status < 0:
        return f"the program died of signal {-status}"
    return f"the program ended with status {status}"


def read_run(command: list[str], report: Record) -> int:
    """Adds the cases that the report lacks, until the program ends. Returns its status."""
    cases = report["cases"]
    with subprocess.Popen([*command, "--skip", str(len(cases))], stdout=subprocess.PIPE,
                          encoding="utf-8", errors="replace") as program:
        for line in program.stdout or ():
            if not line.startswith('{"'):  # a library's chatter
                sys.stderr.write(line)
                continue
            (kind, record), = json.loads(line).items()
            if kind == "machine":
                report["planned"] = record.pop("cases")
                report["machine"] = record
            elif kind == "case":
                cases.append({**record, "results": []})
                print(f"[{len(cases)}/{report['planned']}] {title_of(record)}", flush=True)
            elif kind == "attempt":
                cases[-1]["results"].append({**record, "error": None})
            else:
                result = cases[-1]["results"][-1]
                del result["error"]
                result.update(summarise(record["samples_us"]) if "samples_us" in record else {})
                result.update(record)
    return program.returncode


def measure(command: list[str], report: Record) -> None:
    """A fault or a hang spoils a CUDA process, so a new one goes on from the next case."""
    cases = report["cases"]
    while True:
        done = len(cases)
        status = read_run(command, report)
        if status == 0:
            return
        if len(cases) == done:
            sys.exit(f"error: {ending(status)}")
        results = cases[-1]["results"]
        if not results or "error" not in results[-1]:
            results.append({"contender": "harness", "method": "between calls", "error": None})
        results[-1]["error"] = results[-1]["error"] or ending(status)


def write(name: str, text: str) -> None:
    partial = Path(name + ".part")
    partial.write_text(text, "utf-8")
    partial.replace(name)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--version", required=True, help="that of the paracc which is measured")
    parser.add_argument("command", nargs=argparse.REMAINDER, help="the program and its arguments")
    options = parser.parse_args()
    files = ("results.json", "results.md", "results.svg")
    for name in files:
        Path(name).unlink(missing_ok=True)

    report: Record = {"version": options.version, "machine": {}, "cases": []}
    try:
        measure(options.command, report)
    except KeyboardInterrupt:
        # A goal is judged by its worst case, which may not have run.
        sys.exit("error: interrupted, so no results are written")
    del report["planned"]
    report["networks"] = [total for cases in grouped(report["cases"]).values()
                          if (total := network_total(cases))]
    report["lines"] = lines_of_samples()
    report["goals"] = goals_of(report)

    tables = markdown(report)
    for name, text in zip(files, (json.dumps(report, indent=1) + "\n", tables, svg(report))):
        write(name, text)
    sys.stdout.buffer.write(f"\n{tables}\nWrote {', '.join(files)} in {Path.cwd()}\n"
                            .encode("utf-8", "surrogateescape"))
    for failure in failures(report["cases"]):
        print(f"error: {failure}", file=sys.stderr)
    return 1 if failures(report["cases"]) else 0


if __name__ == "__main__":
    sys.exit(main())
