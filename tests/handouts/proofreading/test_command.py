"""The files that `handouts proofread` reads, and what it prints."""

import json
from pathlib import Path

import pytest

import handouts
from handouts.cli import main
from handouts.proofreading import links

WRONG, RIGHT = "(a + b)^2 = a^2 - 2ab + b^2", "(a + b)^2 = a^2 + 2ab + b^2"


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(name, *lines):
    (path := Path(name)).parent.mkdir(exist_ok=True)
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")
    return path


def findings(*paths, **options):
    steps = handouts.proofread(paths, **options).steps
    return [(step.file, step.line) for step in steps if step.status == "refuted"]


def statuses(*paths, **options):
    return [step.status for step in handouts.proofread(paths, **options).steps]


@pytest.mark.parametrize(
    ("opening", "closing"),
    [("$$", "$$"), (r"\[", r"\]")]
    + [(rf"\begin{{{x}}}", rf"\end{{{x}}}") for x in ("equation", "align*", "gather", "multline")],
)
@pytest.mark.parametrize("name", ["a.tex", "a.md", "a.qmd", "a.Rmd"])
def test_each_kind_of_display(name, opening, closing):
    assert findings(write(name, "It costs $5.", opening, WRONG, closing)) == [(name, 3)]


@pytest.mark.parametrize(
    ("name", "lines"),
    [
        ("a.md", ["```python", f"open('ran', 'w') # $${WRONG}$$", "```"]),
        ("a.md", [f"`$${WRONG}$$`", f"<!-- $${WRONG}$$ -->"]),
        ("a.tex", [rf"% \[{WRONG}\]", r"\begin{verbatim}", rf"\[{WRONG}\]", r"\end{verbatim}"]),
        ("a.tex", [r"\iffalse", rf"\[{WRONG}\]", r"\fi"]),
    ],
)
def test_code_and_comments_are_not_read(name, lines):
    assert statuses(write(name, *lines, f"$${RIGHT}$$")) == ["proved"]
    assert [path.name for path in Path().iterdir()] == [name]


@pytest.mark.parametrize(("encoding", "end"), [("utf-8-sig", "\r\n"), ("utf-16", "\r")])
def test_a_file_as_it_is_really_saved(encoding, end):
    Path("a.md").write_bytes(f"Café{end}{end}$${WRONG}$${end}".encode(encoding))
    assert findings("a.md") == [("a.md", 3)]


def test_macros_come_from_other_files_and_an_input_is_read_once():
    write("notes/own.sty", r"\newcommand{\sq}[1]{\left(#1\right)^2}", r"\def\be{\begin{equation}}")
    write("notes/a.tex", "", r"\be \sq{a + b} = a^2 - 2ab + b^2 \end{equation}")
    write("notes/main.tex", r"\documentclass{book}\usepackage{own}", r"\input{a}\input{main}")
    result = handouts.proofread("notes")
    assert [(Path(x.file).name, x.line, x.status) for x in result.steps] == [
        ("a.tex", 2, "refuted")
    ]
    assert "inputs itself" in result.notices[0]


def test_a_notebook_has_the_line_of_the_file_and_the_cell(capsys):
    cells = [
        {"cell_type": "code", "source": [f"'$${WRONG}$$'"]},
        {"cell_type": "markdown", "source": ["$$\n", f"{WRONG}\n", "$$"]},
    ]
    lines = json.dumps({"cells": cells}, indent=1).split("\n")
    assert main(["proofread", str(write("a.ipynb", *lines)), "--json"]) == 1
    [step] = json.loads(capsys.readouterr().out)
    assert (step["cell"], lines[step["line"] - 1].strip()) == (2, f'"{WRONG}\\n",')


def test_an_endless_macro_is_refused_and_the_rest_is_read():
    path = write("a.tex", r"\def\a{\a\a}", r"\[ \a = 1 \]", rf"\[{WRONG}\]")
    first, second = handouts.proofread(path).steps
    assert "macros" in first.reason and second.status == "refuted"


def test_a_fault_of_ours_stops_one_display_only(monkeypatch):
    rulings = links.Links.rulings
    monkeypatch.setattr(
        links.Links, "rulings", lambda self: rulings(self) if self.context.display else 1 / 0
    )
    first, second = handouts.proofread(write("a.md", f"$${RIGHT}$$", f"$${RIGHT}$$")).steps
    assert "fault of this program" in first.reason and second.status == "proved"


@pytest.mark.parametrize(("name", "comment"), [("a.tex", "% {}"), ("a.md", "<!-- {} -->")])
def test_comments_add_given_lines_and_silence_one_display(name, comment):
    root = r"$$\sqrt{x^2} = x$$"
    lines = [root, comment.format("proofread: given x > 0"), root]
    lines += [comment.format("proofread: skip"), f"$${WRONG}$$", "$$2 + 2 = 5$$"]
    assert statuses(write(name, *lines)) == ["skipped", "proved", "skipped", "refuted"]


def test_given_lines_hold_for_the_symbols_that_they_fit():
    path = write("a.md", r"$$\nabla_x (x^T A x) = 2 A x$$", r"$$\sqrt{x^2} = x$$")
    assert statuses(path, given=["A in symmetric(n)", "x > 0"]) == ["proved", "proved"]


def test_exit_codes_and_what_is_printed(capsys):
    write("good/a.md", f"$${RIGHT}$$", "$$y = 2x$$")
    assert main(["proofread", "good"]) == 0
    assert "1 proved, 0 tested, 1 skipped" in (printed := capsys.readouterr().out)
    assert "not checked, and may be wrong" in printed and "1  a definition" in printed

    write("good/b.ipynb", "{")
    assert main(["proofread", "good"]) == 2
    assert "1 proved" in (printed := capsys.readouterr()).out and "b.ipynb:2" in printed.err

    write("good/c.md", f"$${WRONG}$$")
    assert main(["proofread", "good"]) == 1
    assert "c.md:1: refuted: (a + b)^2 = a^2 - 2*a*b + b^2" in (printed := capsys.readouterr()).out
    assert "a change of a sign: a^2 + 2*a*b + b^2" in printed.out and "b.ipynb" in printed.err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["nothing"], "no such file"),
        (["a.md", "--given", "x >"], "given line"),
        (["a.md", "--report", "a.md"], ".html"),
        (["a.md"], "a.md:1: Write `proofread: skip`"),
    ],
)
def test_bad_input(arguments, message, capsys):
    before = write("a.md", "<!-- proofread: skipp -->").read_bytes()
    assert main(["proofread", *arguments]) == 2
    assert message in capsys.readouterr().err and Path("a.md").read_bytes() == before


def test_json_has_every_step(capsys):
    main(["proofread", str(write("a.md", "$$y = 2x$$", f"$${WRONG}$$")), "--json"])
    skipped, refuted = json.loads(capsys.readouterr().out)
    assert (skipped["status"], skipped["reason"]) == ("skipped", "a definition")
    assert refuted["line"] == 2 and refuted["counterexample"].keys() == {"a", "b"}


def test_the_report_marks_each_step_and_keeps_text_as_text():
    write("a.md", "<script>alert(1)</script>", f"$${RIGHT}$$", "$$<b>}$$", f"$${WRONG}$$")
    main(["proofread", "a.md", "--report", "out/report.html"])
    page = Path("out/report.html").read_text(encoding="utf-8")
    places = [page.index(f'class="step {x}"') for x in ("proved", "skipped", "refuted")]
    assert places == sorted(places) and "<math" in page
    assert "<script>" not in page and 'href="#a.md:4"' in page and 'id="a.md:4"' in page


def test_our_own_lecture_has_no_finding_until_a_slip_is_planted():
    handouts.build(out="out", engine="none", format="latex")
    found = statuses("out/solutions")
    assert "refuted" not in found and found.count("proved") > 100
    [key] = Path("out/solutions").glob("3-*.tex")
    lines = key.read_text(encoding="utf-8").split("\n")
    line = next(n for n, x in enumerate(lines) if r"\step{=}{\frac{e^{-z}}{(1 + e^{-z})^2}" in x)
    lines[line] = lines[line].replace("(1 + e", "(1 - e")
    assert findings(write(key, *lines)) == [(str(key), line + 1)]
