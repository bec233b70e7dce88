"""What `check` passes builds, and `--audit` adds a second opinion to either."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

from derivations.engine.prover import checker
from derivations.engine.prover.verdict import Verdict
from derivations.engine.syntax.source import to_text
from tests.handouts.pipeline.commands import (
    ASSUMED_STEP,
    STEP_LINE,
    TRUE_STEP,
    contents,
    edit,
    names,
)

QUICK = ("--format", "latex")
KEYS = ["file", "line", "claim", "status", "counterexample"]


@pytest.mark.parametrize("papers", ["--variants 12", "--students class.csv"])
def test_it_tries_every_paper_as_the_build_does(handouts, papers):
    Path("class.csv").write_text("id\n" + "\n".join(f"s{n}" for n in range(12)))
    edit("quiz.md", "~= @rounded", "< 0.8")
    assert handouts("check", "quiz.md", *QUICK).status == 0
    words = ("quiz.md", *papers.split(), "--seed", "autumn", *QUICK)
    checked, built = handouts("check", *words), handouts(*words)
    assert (checked.status, built.status) == (1, 1)
    assert checked.out in built.err
    assert checked.out != handouts("check", *words, "--seed", "spring").out

    steps = json.loads(handouts("check", *words, "--json").out)
    assert all(list(step) == [*KEYS, "paper"] for step in steps)
    assert sum(step["line"] == STEP_LINE for step in steps) == 1
    refuted = next(step for step in steps if step["status"] == "refuted")
    assert f"(paper {refuted['paper']})" in checked.out


@pytest.mark.parametrize(
    ("text", "failing", "passing"),
    [
        ("Say 学生.", "--format pdf --engine typst", "--format pdf --engine none"),
        ("Say 学生.", "--format overleaf", "--format latex"),
        ("Say why.", "--format latex quiz-001.md old/quiz.md", "--format latex quiz-001.md"),
        ("Say why.", "--format slides --engine none quiz-slides.md", "--format latex"),
    ],
)
def test_it_refuses_what_only_a_writer_or_an_engine_finds(handouts, text, failing, passing):
    Path("old").mkdir()
    for name in ("quiz.md", "quiz-001.md", "quiz-slides.md", "old/quiz.md"):
        Path(name).write_text(f"## A\n\n{text}\n", encoding="utf-8")
    before = contents(".")
    assert handouts("check", "quiz.md", *passing.split()).status == 0
    checked = handouts("check", "quiz.md", *failing.split())
    assert (checked.status, contents(".")) == (2, before)
    assert checked == handouts("quiz.md", *failing.split())


def test_it_refuses_latex_that_no_writer_can_set(handouts):
    edit("quiz.md", "A spam filter", r"The filter $\eqref{x}$")
    result = handouts("check", "quiz.md", "--json", *QUICK)
    assert (result.status, result.out) == (2, "")
    assert result.err.startswith("quiz.md:17: ")


def test_it_tries_the_template_of_the_index(handouts):
    Path("mine/html").mkdir(parents=True)
    Path("mine/html/index.html").write_text("{{ nothing }}")
    edit("quiz.md", "course:", "templates: mine\ncourse:")
    assert "A template cannot be used" in handouts("check", "quiz.md", "--format", "html").err


def test_sympy_confirms_every_paper(handouts):
    result = handouts("check", "quiz.md", "--audit", "--json", "--variants", 2, *QUICK)
    assert result.status == 0
    audits = {step["audit"] for step in json.loads(result.out)}
    assert audits and audits <= {"symbolic", "numeric"}


@pytest.fixture
def opinions(monkeypatch):
    """The audit's word on the quiz's steps, by their left sides."""
    given = {"precision": "symbolic", "TP/(TP + FP)": "numeric"}
    check = checker.check

    def scripted(claim, lines, *, audit=False):
        verdict = check(claim, lines)
        if not audit:
            return verdict
        kind = given.get(to_text(claim.operands[0]), "none")
        if kind == "disputed":
            return Verdict("undecided", "SymPy found 1 and 2", audit=kind)
        return replace(verdict, audit=kind)

    monkeypatch.setattr(checker, "check", scripted)
    return given


def test_an_audit_is_counted_and_changes_no_file(handouts, build, opinions):
    counted = "SymPy confirmed 1 symbolically, 1 numerically and 1 not at all."
    assert "SymPy" not in build("quiz.md").out
    assert counted in build("quiz.md", "--audit").out
    assert "SymPy" not in build("quiz.md").out
    build("quiz.md", "--audit", "--out", "audited")
    assert contents("audited") == contents("out")
    assert counted in handouts("check", "quiz.md", "--audit", *QUICK).out
    steps = json.loads(handouts("check", "quiz.md", "--audit", "--json", *QUICK).out)
    assert [step["audit"] for step in steps] == ["symbolic", "numeric", "none"]


@pytest.mark.parametrize("step", [TRUE_STEP, ASSUMED_STEP])
def test_a_disputed_step_fails_even_if_assumed_or_up_to_date(handouts, build, opinions, step):
    edit("quiz.md", TRUE_STEP, step)
    build("quiz.md")
    opinions["precision"] = "disputed"
    built = handouts("quiz.md", "--audit", *QUICK)
    assert built.status == 1
    assert f"quiz.md:{STEP_LINE}: disputed: precision = TP/(TP + FP)\n    SymPy found" in built.err
    assert "A step is disputed, so nothing was written" in built.err
    assert handouts("quiz.md", "--audit", "--variants", 2, *QUICK).status == 1
    assert names("out/students") == ["quiz.tex"]
    checked = handouts("check", "quiz.md", "--audit", "--json", *QUICK)
    first = json.loads(checked.out)[0]
    assert (checked.status, first["status"], first["audit"]) == (1, "undecided", "disputed")
