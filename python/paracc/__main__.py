"""The paracc command, as the wheel installs it."""

import os
import sys

from ._compiler import program


def main() -> None:
    os.execv(program(), ["paracc", *sys.argv[1:]])


if __name__ == "__main__":
    main()
