from pathlib import Path

import paracc
import pytest

HERE = Path(__file__).parent


@pytest.fixture(scope="session")
def ops():
    return paracc.load(HERE / "kernels.parac")
