"""Builds the compiler and its runtime, and puts them in the wheel."""

import os
import subprocess
import sysconfig
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class CompilerHook(BuildHookInterface):  # type: ignore[misc]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        build = Path(self.root, os.environ.get("BUILD", "build"))
        # The reader of C would need Clang's libraries wherever the wheel goes.
        flags = "" if build.exists() else "-DPARACC_CLANG=OFF"
        subprocess.run(["make", f"CMAKE_FLAGS={flags} {os.environ.get('CMAKE_FLAGS', '')}"],
                       cwd=self.root, stdin=subprocess.DEVNULL, check=True)
        self.product = tempfile.TemporaryDirectory()
        subprocess.run(["cmake", "--install", build, "--component", "wheel", "--strip",
                        "--prefix", self.product.name], check=True)
        build_data["force_include"][self.product.name] = "paracc/product"
        build_data["pure_python"] = False
        build_data["tag"] = "py3-none-" + sysconfig.get_platform().replace("-", "_")

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self.product.cleanup()
