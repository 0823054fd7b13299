"""Installs the package both ways, in new environments outside the checkout."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PROGRAM = """
import numpy, paracc
open("twice.parac", "w").write('''#include <random.parac>
kernel twice(in int x[N], out int y[N]) { for (i in N) y[i] = 2 * x[i]; }''')
print(paracc.load("twice.parac").twice(numpy.int32([1, 2])))
"""
CLEAN = {name: value for name, value in os.environ.items()
         if not name.startswith(("PARACC", "PYTHON", "BUILD", "MAKE"))}


def run(*words, folder, env=CLEAN):
    done = subprocess.run(words, cwd=folder, env=env, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def check_installed(requirement, folder):
    run(sys.executable, "-m", "venv", "--without-pip", "an env", folder=folder)
    python = folder / "an env" / "bin" / "python"
    run(sys.executable, "-m", "pip", "--python", python, "install", "--no-compile", requirement,
        folder=folder)
    env = {**CLEAN, "PARACC_CACHE_DIR": str(folder / "cache")}
    assert run(python, "-c", PROGRAM, folder=folder, env=env) == "[2 4]\n"
    assert "__global__" in run(python.with_name("paracc"), "twice.parac", "-o", "-", folder=folder)
    binary, = folder.glob("an env/lib/*/site-packages/paracc/product/bin/paracc")
    needs = run("ldd", binary, folder=folder).splitlines()
    borrowed = {line.split()[0].split(".")[0] for line in needs
                if "=>" in line and str(folder) not in line}
    assert borrowed <= {"libc", "libm", "libgcc_s", "libstdc++", "libdl", "libpthread", "librt"}


def test_the_wheel_needs_only_a_compiler(tmp_path):
    run("make", "wheel", f"BUILD={os.environ.get('BUILD', 'build')}", f"DIST={tmp_path}",
        folder=ROOT)
    wheel, = tmp_path.glob("paracc-*-py3-none-linux_*.whl")
    check_installed(wheel, tmp_path)


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="this is no git checkout")
def test_pip_installs_from_a_git_url(tmp_path):
    origin = tmp_path / "origin"
    for name in run("git", "ls-files", "-z", "-co", "--exclude-standard", folder=ROOT).split("\0"):
        if (ROOT / name).is_file():
            (origin / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, origin / name)
    author = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for words in (["init"], ["add", "."], [*author, "commit", "-m", "The working tree"]):
        run("git", *words, folder=origin)
    check_installed(f"git+{origin.as_uri()}", tmp_path)
