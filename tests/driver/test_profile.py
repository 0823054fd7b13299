import re
import shutil
from html.parser import HTMLParser

import pytest

ROWS = """kernel normalise(in float x[R][C], out float y[R][C]) {
  #pragma opi team(block) threads(128)
  for (r in R) {
    float sum = 0;
    for (c in C) sum += x[r][c];
    for (c in C) y[r][c] = x[r][c] / sum;
  }
}
"""
NVCC = shutil.which("nvcc") or shutil.which("/usr/local/cuda/bin/nvcc")


def profile(paracc, source, *words, seconds=0, with_nvcc=False):
    paracc.write("k.parac", source)
    env = None
    if not with_nvcc:
        (paracc / "tools").mkdir(exist_ok=True)
        for tool in "addr2line", "ld":
            if not (paracc / "tools" / tool).exists():
                (paracc / "tools" / tool).symlink_to(shutil.which(tool))
        env = {"PATH": str(paracc / "tools"), "CUDA_HOME": str(paracc / "nowhere")}
    return paracc("profile", "k.parac", "--seconds", str(seconds), *words, env=env).stdout


def table(output, title):
    """The rows by their first cell. Numbers end where their heading does."""
    head, *rows = re.search(rf"^{title}.*\n((?:  .*\n)+)", output, re.M)[1].splitlines()
    ends = {word[0]: word.end() for word in re.finditer(r"\S+", head)}
    return {row.split()[0]: {name: row[:end].split(" ")[-1].replace(",", "")
                             for name, end in ends.items()} for row in rows}


def suggestion(output, problem):
    advice = rf"{problem}.*\n(?:  line .*\n)*    give the loop at line \d+ \((\S+)\): (.*)"
    return re.search(advice, output).groups()


def test_lines_have_their_own_counts_and_the_suggestion_reaches_the_floor(paracc):
    output = profile(paracc, ROWS, "R=8", "C=512")
    size = 8 * 512 * 4
    assert f"Traffic: {3 * size:,} bytes, 1.50 times the floor of {2 * size:,}" in output
    lines = table(output, "Lines")
    assert (lines["5"]["traffic"], lines["5"]["floor"]) == (str(size), str(size))
    assert (lines["6"]["traffic"], lines["6"]["floor"]) == (str(2 * size), str(size))
    assert int(lines["5"]["barriers"]) > 0 and lines["6"]["barriers"] == ""
    assert "8/132" in output and "not a time" in output
    assert "Registers and spills are not known: there is no nvcc" in output
    assert "H100" not in output
    assert "are an H100's" in profile(paracc, ROWS, "R=8", "C=512", "--arch=sm_75")

    loop, clauses = suggestion(output, "line 6: x is read 2.0 times over")
    assert "cache(x: " in clauses
    paracc.write("k.opi", f"opi 1\nkernel normalise {{\n{loop}: {clauses}\n}}\n")
    assert "1.00 times the floor" in profile(paracc, ROWS, "R=8", "C=512", "--schedule", "k.opi")


@pytest.mark.parametrize("signature, pragma, nest, sizes, problem, remedy", [
    ("in float x[H][W], out float y[H][W]", "collapse(2) team(thread)",
     "for (j in W, i in H) y[i][j] = x[i][j];", "H=64 W=64", "y are not coalesced",
     "interchange(i, j)"),
    ("in float x[H][W], out float y[H]", "team(warp)",
     "for (i in H) { float s = 0; for (j in W) s += x[i][j]; y[i] = s; }", "H=2 W=4096",
     "uses 1 of 132 SMs", "team(block)"),
    ("in float x[N], out float y[N]", "team(thread)", "for (i in N) y[i] = x[i];", "N=4096",
     "narrow: 4 of a possible 16", "vectorize(4)"),
    ("in uchar key[N], inout int count[8]", "team(thread) reduce(count: atomic)",
     "for (i in N) count[key[i] % 8] += 1;", "N=4096", "count takes 4096 atomics",
     "privatize(count: "),
    ("in uchar key[N], inout int count[2]", "privatize(count: shared)",
     "for (i in N) count[key[i] % 2] += 1;", "N=4096", "bank conflicts",
     "privatize(count: register)"),
])
def test_each_problem_has_its_directive(paracc, signature, pragma, nest, sizes, problem, remedy):
    source = f"kernel k({signature}) {{\n#pragma opi {pragma}\n{nest}\n}}\n"
    assert remedy in suggestion(profile(paracc, source, *sizes.split()), problem)[1]


def test_a_loop_that_is_kept_in_order_is_the_one_to_lose_its_directive(paracc):
    output = profile(paracc, "kernel k(inout float x[N]) {\n  #pragma opi sequential\n"
                     "  for (i in N) x[i] *= 2;\n}\n", "N=2000")
    assert "remove the directives of the loop at line 3 (@1)" in output


def test_a_directive_that_does_not_compile_is_not_suggested(paracc):
    output = profile(paracc, "kernel k(inout float x[N]) {\n"
                     "  for (i in 1:N) x[i] = sin(x[i - 1]);\n}\n", "N=200")
    assert "uses 1 of 132 SMs" in output and "team(" not in output


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.text, self.links = [], "", {"source": set(), "cuda": set()}
        self.pane = None
        self.feed(text)

    def handle_starttag(self, tag, attrs):
        values = dict(attrs)
        self.tags.append(tag)
        assert "src" not in values and values.get("href", "#").startswith("#")
        if values.get("id") in self.links:
            self.pane = values["id"]
        if "data-line" in values:
            self.links[self.pane].add(values["data-line"])

    def handle_data(self, data):
        self.text += data


def test_the_page_links_lines_and_keeps_text_as_text(paracc):
    comment = "// </td></table><script>alert(1)</script> &amp; <img src=x> "
    source = b"\xef\xbb\xbf" + (ROWS + comment).replace("\n", "\r\n").encode() + b"caf\xe9"
    profile(paracc, source, "R=8", "C=512", "--html", "page.html")
    page = Page((paracc / "page.html").read_bytes().decode("utf-8"))
    assert page.tags.count("script") == 1 and comment + "caf\ufffd" in page.text
    assert {"f0l5", "f0l6"} <= page.links["source"] <= page.links["cuda"]
    assert "__global__" in page.text


@pytest.mark.skipif(not NVCC, reason="needs nvcc")
def test_registers_come_from_nvcc_and_gains_from_running(paracc):
    source = ROWS.replace("team(block) threads(128)", "team(thread)")
    output = profile(paracc, source, "R=8", "C=512", seconds=250, with_nvcc=True)
    launch, = table(output, "Launches").values()
    assert 4 <= int(launch["registers"]) <= 64 and launch["spills"] == "0"
    assert re.search(r"team\(warp\)\n    estimated cost: \d\d?% of the present", output)


def test_bad_requests_are_refused(paracc):
    paracc.write("two.parac", ROWS + paracc.text("scale.parac"))
    paracc.refuses("profile", "scale.parac", saying=["give N=VALUE"])
    paracc.refuses("profile", "two.parac", "N=4", saying=["normalise or scale", "--kernel"])
    paracc.refuses("profile", "scale.parac", "N=4", "--seconds", "-1", saying=["--seconds"],
                   status=2)
    assert "launches nothing" in profile(paracc, ROWS, "R=0", "C=512")
    paracc.refuses("profile", "k.parac", "R=0", "C=512", "--html", "k.parac",
                   saying=["would overwrite the input"])
