import os
import subprocess
from pathlib import Path

import numpy as np
import pytest

PARACC = Path(os.environ.get("PARACC", Path(__file__).parents[2] / "build/bin/paracc")).resolve()
SCALE = "kernel scale(float a, in float x[N], out float y[N]) { for (i in N) y[i] = a * x[i]; }\n"


class Workspace:
    """A folder that starts with scale.parac and x.npy, in which paracc runs."""

    def __init__(self, folder):
        self.folder = folder
        self.binary = PARACC
        self.write("scale.parac", SCALE)
        self.save("x.npy", np.arange(5, dtype=np.float32))

    def __truediv__(self, name):
        return self.folder / name

    def write(self, name, contents):
        (self / name).parent.mkdir(parents=True, exist_ok=True)
        (self / name).write_bytes(contents.encode() if isinstance(contents, str) else contents)

    def text(self, name):
        return (self / name).read_text()

    def save(self, name, array):
        np.save(self / name, array)

    def load(self, name):
        return np.load(self / name)

    def snapshot(self):
        return {path: path.is_file() and path.read_bytes() for path in self.folder.rglob("*")}

    def execute(self, *command, status=0, env=None, **options):
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, timeout=300,
                              env={**os.environ, **(env or {})}, check=False, **options)
        assert done.returncode == status, done.stderr
        return done

    def __call__(self, *words, **options):
        return self.execute(self.binary, *words, **options)

    def stand_in_driver(self):
        """The environment in which paracc finds a GPU."""
        self.execute("cc", "-shared", "-fPIC", "-o", "libcuda.so.1",
                     Path(__file__).with_name("stand_in_driver.c"))
        return {"LD_LIBRARY_PATH": str(self.folder)}

    def refuses(self, *words, saying, status=1, **options):
        """The command fails, says each of those things, and changes no file."""
        before = self.snapshot()
        message = self(*words, status=status, **options).stderr
        for text in saying:
            assert text in message
        assert self.snapshot() == before


@pytest.fixture
def paracc(tmp_path):
    (tmp_path / "work").mkdir()
    return Workspace(tmp_path / "work")
