"""The man page, the completion and the editors' syntax files keep up with the program."""

import json
import os
import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PARACC = Path(os.environ["PARACC"]).resolve()
SUBCOMMANDS = ["cc", "c++", "run", "check", "explain", "profile", "tune", "config"]


def help_of(*words):
    return subprocess.run([PARACC, *words, "--help"], capture_output=True, text=True).stdout


@pytest.mark.parametrize("subcommand", ["", *SUBCOMMANDS])
def test_help_has_an_example_and_the_man_page_has_each_option(subcommand):
    text = help_of(*subcommand.split())
    assert "\nExample" in text
    page = (ROOT / "share/paracc.1").read_text().replace("\\-", "-")
    options = re.findall(r"^  (?:-h,)?(--?[A-Za-z][\w-]*)", text, re.M)
    assert len(options) > 2 and [option for option in options if option not in page] == []


@pytest.mark.parametrize("line, offered", [
    ("ex", ["explain"]),
    ("run a.parac --out", ["--out-dir"]),
    ("check a.parac --device ", ["auto", "gpu", "sim"]),
    ("run a.parac --device = r", ["ref"]),
    ("a.parac --target ", ["cuda", "cpu"]),
    ("explain a.parac --kernel ", ["first", "second"]),
    ("config link", ["link-flags"]),
])
def test_completion(tmp_path, line, offered):
    (tmp_path / "a.parac").write_text(
        "kernel first() {}\nstatic kernel inner() {}\nkernel second<T : int>() {}")
    script = ('source "$1"; shift; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _paracc; '
              'printf "%s\\n" "${COMPREPLY[@]}"')
    done = subprocess.run(["bash", "-c", script, "bash", ROOT / "share/paracc.bash", PARACC,
                           *line.split(" ")], cwd=tmp_path, capture_output=True, text=True)
    assert (done.stdout.split(), done.stderr) == (offered, "")


@pytest.mark.parametrize("editor", ["vim", "vscode"])
def test_the_editors_know_every_type_clause_and_built_in(editor):
    files = [path for path in (ROOT / "editors" / editor).rglob("*") if path.is_file()]
    for path in files:
        assert path.suffix != ".json" or json.loads(path.read_text())
    known = set(re.findall(r"\w+", " ".join(path.read_text() for path in files)))
    types = re.search(r"TypeWord\n(.*?);", (ROOT / "grammar/Tokens.g4").read_text(), re.S)[1]
    clauses = re.findall(r'"([a-z]+)"', (ROOT / "opi/clauses.cpp").read_text())
    built_ins = re.findall(r'"(\w+)", \d, (?:Math|Numeric|Classify|BitCount)',
                           (ROOT / "ir/operations.def").read_text())
    assert clauses and built_ins
    assert {*re.findall(r"\w+", types), *clauses, *built_ins} - known == set()
