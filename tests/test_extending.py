"""Each example of docs/extending.md works as the one new file in a copy of the source."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGE = (ROOT / "docs/extending.md").read_text(encoding="utf-8")
EXAMPLES = dict(re.findall(r"```python\n# (\S+)\n(.*?)```", PAGE, re.DOTALL))
QUESTION = "## Sum\n\n```draw\na in {17}\n```\n\n"


class Copy:
    def __init__(self, folder, package):
        self.folder = folder
        for name in ("derivations", "figures", "handouts", "templates", "tests"):
            shutil.copytree(ROOT / name, folder / name)
        for name in ("build.py", "pyproject.toml"):
            shutil.copy(ROOT / name, folder)
        [name] = [name for name in EXAMPLES if name.startswith(package)]
        self.new_file = folder / name
        assert not self.new_file.exists()
        self.new_file.write_text(EXAMPLES[name], encoding="utf-8")

    def python(self, *arguments, fails=False):
        done = subprocess.run(
            [sys.executable, *arguments],
            cwd=self.folder,
            env=os.environ | {"PYTHONPATH": str(self.folder), "MPLBACKEND": "agg"},
            capture_output=True,
            encoding="utf-8",
        )
        assert bool(done.returncode) == fails, done.stdout + done.stderr
        return done.stdout + done.stderr

    def build(self, sheet, *flags, fails=False):
        (self.folder / "quiz.md").write_text(sheet, encoding="utf-8")
        return self.python("build.py", "quiz.md", "--engine", "none", *flags, fails=fails)

    def tex(self, readers):
        [path] = (self.folder / "out" / readers).glob("*.tex")
        return "".join(path.read_text(encoding="utf-8").split())


def test_a_topic(tmp_path):
    copy = Copy(tmp_path, "derivations/topics")
    program = "from derivations import tanh_below_one as d; print(d.status)"
    assert copy.python("-c", program) == "proved\n"
    assert "tanh_below_one" in copy.python("build.py", "list")
    copy.build("## Bound\n\nShow it.\n\n### Solution\n\n```derive from=tanh_below_one\n```\n")
    assert "commondenominator" in copy.tex("solutions")
    about_the_whole_library = "a_reference or on_a_worksheet or hides_another or by_its_name"
    selection = f"tanh_below_one or {about_the_whole_library}"
    assert "7 passed" in copy.python(
        "-m", "pytest", "-q", "tests/derivations/topics", "-k", selection
    )


def test_a_function(tmp_path):
    copy = Copy(tmp_path, "derivations/engine/functions/activations.py")
    tests = "tests/derivations/engine/test_functions.py"
    assert "9 passed" in copy.python("-m", "pytest", "-q", tests, "-k", "swish or asinh")
    steps = "```derive\nDerivative(swish(asinh(x)), x)\n= @steps\n```\n"
    copy.build(f"## Slope\n\nFind it.\n\n### Solution\n\n{steps}")
    assert r"\sqrt{1+x^2}" in copy.tex("solutions")


def test_a_distribution(tmp_path):
    copy = Copy(tmp_path, "derivations/engine/functions/laplace.py")
    steps = "```derive\nE[X^2] - P(X <= 0)\n= 3/2\n```\n"
    given = "```given show\nX ~ Laplace(0, 1)\n```\n"
    copy.build(f"## Spread\n\n{given}\n### Solution\n\n{steps}", "--strict", "--audit")
    assert r"\operatorname{Laplace}(0,1)" in copy.tex("solutions")


def test_a_step_of_a_worked_derivative(tmp_path):
    copy = Copy(tmp_path, "derivations/engine/steps")
    program = "import derivations; print(derivations.differentiate('Limit(x*a, x, 3)', 'a'))"
    assert "= Limit(x, x, 3)  # under the limit" in copy.python("-c", program)


def test_a_figure(tmp_path):
    copy = Copy(tmp_path, "figures")
    assert "1 passed" in copy.python("-m", "pytest", "-q", "tests/figures", "-k", "ramp")
    copy.python("-c", "from figures import *; assert ramp(2).lines[0].get_ydata()[-1] == 2")
    copy.build("## Ramp\n\nDraw it.\n\n### Solution\n\n```figure ramp\nslope: 3\n```\n")
    assert "A ramp. Its slope is 3." in (tmp_path / "out/solutions/quiz.html").read_text("utf-8")


def test_a_format(tmp_path):
    copy = Copy(tmp_path, "handouts/formats")
    assert "contents" in copy.python("build.py", "--help")
    copy.build(QUESTION + "Halve {value}`a`.\n", "--format", "contents")
    for readers in ("students", "solutions"):
        assert (tmp_path / "out" / readers / "quiz.txt").read_text() == "Sum"


def test_a_block(tmp_path):
    copy = Copy(tmp_path, "handouts/sheet/blocks")
    copy.build(QUESTION + "```values show\na^2\n```\n\n### Solution\n\n```values\na^3\n```\n")
    assert "289" in copy.tex("students") and "4913" not in copy.tex("students")
    assert "4913" in copy.tex("solutions")


@pytest.mark.parametrize(
    ("text", "refusal"),
    [
        ("```values\na^3\n```\n", "quiz.md:7: Students would see this block."),
        ("```values show\nAnswer: 3\n```\n", "quiz.md:8: This looks like the start of a solution"),
        ("```values show\na +\n```\n", "quiz.md:8: "),
        ("```valeus show\na\n```\n", "Did you mean `values`?"),
        ("Text.\n\n    ```values\n    a\n    ```\n", "This would be printed as it is."),
    ],
)
def test_a_new_block_is_guarded_as_the_others_are(tmp_path, text, refusal):
    assert refusal in Copy(tmp_path, "handouts/sheet/blocks").build(QUESTION + text, fails=True)


def test_a_role(tmp_path):
    copy = Copy(tmp_path, "handouts/sheet/roles")
    copy.build(QUESTION + "We have {evaluated}`a + 1`.\n")
    assert "a+1=18" in copy.tex("students")
    assert "in backticks" in copy.build(QUESTION + "We have {evaluated} a.\n", fails=True)


def test_two_roles_cannot_share_a_name(tmp_path):
    copy = Copy(tmp_path, "handouts/sheet/roles")
    shutil.copy(copy.new_file, copy.new_file.with_stem("again"))
    assert "has the name of" in copy.python("-c", "import handouts.sheet", fails=True)
