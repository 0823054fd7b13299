"""Each file of programs/ prints under `paracc cc` what it prints under cc. See docs/testing.md."""

import collections
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

HERE = Path(__file__).parent
sys.path.insert(0, str(HERE.parent / "runner"))
from messages import check_diagnostics  # noqa: E402

PARACC = os.environ["PARACC"]
# What paracc adds must not draw these where the program itself does not.
STRICT = ("-Wall -Wextra -Wshadow -Wcast-qual -Wredundant-decls -Wno-unknown-pragmas -Werror -O1"
          .split())


def run(*command, **options):
    return subprocess.run(command, capture_output=True, text=True, timeout=200, **options)


def comments(path, keyword):
    return re.findall(rf"// {keyword}: (.*)", path.read_text())


@pytest.mark.parametrize("path", sorted((HERE / "programs").iterdir()), ids=lambda path: path.name)
def test_program(path, tmp_path):
    compiler = "cc" if path.suffix == ".c" else "c++"
    flags = " ".join(comments(path, "flags")).split()
    has_main = "int main(" in path.read_text()
    words = [*STRICT, *flags, path, *(["-lm"] if has_main else ["-c"])]
    built = run(PARACC, compiler, "--device", "sim", *words, "-o", tmp_path / "ours")
    check_diagnostics(path, built.stderr)
    assert built.returncode == (1 if comments(path, "error") else 0), built.stderr
    if expected := comments(path, "explain"):
        account = run(PARACC, "explain", path, *(flag for flag in flags if "-std" in flag)).stdout
        assert [text for text in expected if text not in account] == [], account
    if not has_main:
        return

    subprocess.run([compiler, *words, "-o", tmp_path / "plain"], check=True)
    report = tmp_path / "report.json"
    ours = run(tmp_path / "ours", env={**os.environ, "PARAC_REPORT": report, "PARAC_TRACE": "1"})
    plain = run(tmp_path / "plain")
    assert (ours.returncode, ours.stdout) == (0, plain.stdout), ours.stderr[-2000:]
    reasons = re.findall(r"the host runs this region: (.*)", ours.stderr)
    assert collections.Counter(reasons) == {
        text: int(count) for count, text in (line.split(" ", 1)
                                             for line in comments(path, "on the host"))}
    counts = json.loads(report.read_text())
    for key, most in (line.split() for line in comments(path, "at most")):
        assert 0 < counts[key] <= int(most), key
