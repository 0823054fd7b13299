"""Follows each page of the manual: writes its files, and runs its commands and its Python."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
import torch

HERE = Path(__file__).parent
ROOT = HERE.parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BIN = Path(os.environ["PARACC"]).resolve().parent
# To keep the searches short.
SHORTENED = [(r"( --seconds \d+)", ""), (r"^(paracc (?:tune|profile) \S+)", r"\1 --seconds 2"),
             (r"^(paracc check \S+)", r"\1 --effort 0.1")]


def blocks_of(page):
    return re.findall(r"^```(\w*)\n(.*?)^```", page.read_text(), re.S | re.M)


def shell(command):
    command = command.removeprefix("build/bin/")
    for pattern, replacement in SHORTENED:
        command = re.sub(pattern, replacement, command)
    # Pages show what the simulator gives, and a make that runs the tests has flags of its own.
    environment = {key: value for key, value in os.environ.items() if not key.startswith("MAKE")}
    environment.update(PATH=f"{BIN}:{os.environ['PATH']}", CUDA_VISIBLE_DEVICES="")
    done = subprocess.run(command, shell=True, env=environment, text=True, stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT)
    assert done.returncode == 0, f"{command}\n{done.stdout}"
    return done.stdout


def take_code(text):
    """A block that starts with a file's name is that file. Any whole definition compiles."""
    if named := re.match(r"(?://|#) ([\w.]+)\n", text):
        Path(named[1]).write_text(text)
    elif "..." not in text and text.endswith("}\n"):
        if kernel := re.search(r"^kernel (\w+)", text, re.M):
            Path(f"{kernel[1]}.parac").write_text(text)
            shell(f"paracc {kernel[1]}.parac -o /dev/null")
        elif function := re.match(r"void (\w+)", text):
            Path(f"{function[1]}.c").write_text(text)
            shell(f"paracc {function[1]}.c -Werror")


def take_transcript(text):
    """What follows the command must be in its output, in that order. `...` stands for anything."""
    command, *lines = text.splitlines()
    output = shell(command.removeprefix("$ "))
    if " tune " in command or " profile " in command:
        # How far a search gets depends on its time.
        lines = [line for line in lines
                 if not re.search(r"cost \d|ranked|estimated|give the|: when", line)]
    for part in (part.strip() for line in lines for part in line.split("...")):
        assert part in output, f"{command} does not print: {part}"
        output = output[output.index(part):]


def python_names():
    """What the pages' fragments take for granted."""
    vectors = ("b", "gamma", "beta", "running_mean", "running_var")
    return {"x": torch.randn(4, 3), "images": torch.randn(2, 3, 4, 4, requires_grad=True),
            **{name: torch.ones(3) for name in vectors}}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_work(page, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(HERE / "files", tmp_path / "work"))
    shutil.copy(ROOT / "samples/batchnorm/batchnorm.parac", ".")
    np.save("x.npy", np.ones((4, 5), np.float32))
    np.save("y.npy", np.ones(5, np.float32))
    np.save("first.npy", np.int32([0, 1, 3]))
    np.save("column.npy", np.int32([0, 0, 1]))
    names = python_names()
    for language, text in blocks_of(page):
        if language in ("c", "make"):
            take_code(text)
        elif language == "python":
            exec(text, names)
        elif text.startswith("$ "):
            take_transcript(text)
        elif language == "sh":
            for line in re.findall(r"^(?:build/bin/)?paracc .*", text, re.M):
                if "FILE" not in line and "harness" not in line:
                    shell(line)


def anchors_of(page):
    return {re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-")
            for title in re.findall(r"^#+ (.*)", page.read_text(), re.M)}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.S)
    for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors_of(target), f"{path}#{anchor}"


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text()
    assert [page.name for page in PAGES[1:] if f"](docs/{page.name}) |" not in readme] == []
