import re
import runpy
import sys
from pathlib import Path

FOLDER = Path(__file__).parents[2] / "benchmarks" / "cpu"


def test_the_cpu_benchmark_judges_each_goal(monkeypatch, capsys):
    monkeypatch.syspath_prepend(FOLDER)
    monkeypatch.setattr(sys, "argv", ["run.py", "--tiny"])
    runpy.run_path(str(FOLDER / "run.py"), run_name="__main__")
    verdicts = re.findall(r"^- (.*), at \w+ \d: met in \d of (\d)", capsys.readouterr().out, re.M)
    assert verdicts == [("given y / copy", "2"), ("PyTorch / paracc", "2"),
                        ("better peer / paracc", "1"), ("std::sort / paracc", "1")]
