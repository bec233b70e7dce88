import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.handouts.pipeline.commands import (
    ASSUMED_STEP,
    BUILD,
    FALSE_STEP,
    STEP_LINE,
    TRUE_STEP,
    contents,
    edit,
    names,
    page_texts,
    run,
)


def test_the_starter_builds_from_another_folder_with_spaces_and_without_tex(tmp_path):
    no_tex = os.environ | {"PATH": str(tmp_path)}
    assert run(tmp_path, "new", "week 1/my quiz.md").status == 0
    result = run(tmp_path, "week 1/my quiz.md", "--out", "my out", "--strict", env=no_tex)
    assert result.status == 0, result.err
    assert "PDFs by Typst" in result.out
    assert len(result.out.splitlines()) == 3
    for folder in ("students", "solutions"):
        written = set(names(tmp_path / "my out" / folder))
        assert {"my quiz.tex", "my quiz.pdf", "my quiz.html", "index.html", "assets"} <= written


def test_auto_uses_tex_where_it_is_installed(handouts, tex):
    assert "PDFs by pdflatex" in handouts("quiz.md", "--format", "pdf").out
    assert "put the counts in" in page_texts("out/solutions/quiz.pdf")[0]


def test_no_engine_still_writes_latex(handouts):
    assert "no PDFs" in handouts("quiz.md", "--engine", "none", "--format", "pdf,slides").out
    assert names("out/students") == ["quiz-slides.tex", "quiz.tex"]


def test_list_shows_names_that_a_sheet_can_take(handouts):
    problems, derivations = (
        part.split("\n")[1].split()[0] for part in handouts("list").out.split("\n\n")
    )
    text = f"## {{from={problems}}}\n\n## B\n\n```derive show from={derivations}\n```\n"
    Path("taken.md").write_text(text, encoding="utf-8")
    assert handouts("check", "taken.md", "--strict").status == 0


def test_new_never_overwrites(handouts):
    before = contents(".")
    result = handouts("new", "quiz.md")
    assert (result.status, contents(".")) == (2, before)
    assert "quiz.md: This exists already" in result.err


def test_a_refuted_step_stops_the_build_and_leaves_the_output(handouts, build):
    build("quiz.md")
    before = contents("out")
    edit("quiz.md", TRUE_STEP, FALSE_STEP)
    result = handouts("quiz.md")
    assert result.status == 1
    assert f"quiz.md:{STEP_LINE}: refuted" in result.err
    assert "TP = " in result.err
    assert contents("out") == before


def test_a_first_build_that_fails_writes_nothing(handouts):
    edit("quiz.md", TRUE_STEP, FALSE_STEP)
    assert handouts("quiz.md").status == 1
    assert names(".") == ["quiz.md"]


def test_an_assumed_step_is_listed_and_fails_strict_even_when_up_to_date(handouts, build):
    edit("quiz.md", TRUE_STEP, ASSUMED_STEP)
    for _ in range(2):
        assert f"quiz.md:{STEP_LINE}: assumed" in build("quiz.md").out
    assert handouts("quiz.md", "--format", "latex", "--strict").status == 1
    assert handouts("check", "quiz.md").status == 0
    assert handouts("check", "quiz.md", "--strict").status == 1


def test_check_lists_each_step_as_json_and_writes_nothing(handouts):
    edit("quiz.md", TRUE_STEP, FALSE_STEP)
    result = handouts("check", "--json", "quiz.md")
    first, *rest = json.loads(result.out)
    assert result.status == 1
    assert list(first) == ["file", "line", "claim", "status", "counterexample"]
    assert (first["file"], first["line"], first["status"]) == ("quiz.md", STEP_LINE, "refuted")
    assert set(first["counterexample"]) == {"TP", "FP"}
    assert [(step["status"], step["counterexample"]) for step in rest] == [("proved", None)] * 2
    assert names(".") == ["quiz.md"]


def test_the_faults_of_all_sheets_come_at_once(handouts):
    edit("quiz.md", "course:", "corse:")
    Path("other.md").write_text("## Problem\n\n### Solutoin\n")
    result = handouts("quiz.md", "other.md")
    assert result.status == 2
    assert "quiz.md:3" in result.err
    assert "other.md:3" in result.err


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("missing.md", "missing.md: There is no such file"),
        (".", "This is a folder"),
        ("chek quiz.md", "Did you mean `check`"),
        ("quiz.md --format pdf,htm", "Did you mean `html`"),
        ("quiz.md --engine word", "invalid choice"),
        ("quiz.md --variants 0", "from 1 to 10,000"),
        ("quiz.md --variants 10001", "from 1 to 10,000"),
        ("quiz.md --variants 2 --students class.csv", "not allowed with"),
        ("quiz.md --students missing.csv", "missing.csv"),
        ("quiz.md --out quiz.md", "not a folder"),
        ("quiz.md --out quiz.md/out", "quiz.md/out"),
        ("new notes.txt", "Name it notes.md"),
        ("evaluate missing.csv", "missing.csv"),
    ],
)
def test_bad_input_is_explained(handouts, words, message):
    result = handouts(*words.split())
    assert result.status == 2
    assert message in result.err
    assert names(".") == ["quiz.md"]


@pytest.mark.parametrize(
    ("name", "text", "encoding"),
    [
        ("class.csv", "name,id\nStudent A,1\n", "utf-8"),
        ("class.txt", "name,id\nStudent A,1\n", "utf-8"),
        ("class.TXT", "Last Name\tStudent ID\r\nA\t1\r\n", "utf-16"),
        ("class.txt", "# Autumn\nStudent A\nStudent B\n", "utf-8"),
        ("class.txt", "Who   Number\n---   ------\nA     1001\n", "utf-8"),
        ("scores.txt", "1 0.9\n0 0.2\n", "utf-8"),
        ("class.md", "# Autumn\n\n| **Name** | ID |\n|---|---|\n| Student A | 1 |\n", "utf-8"),
        ("class.md.txt", "Student;SIS User ID\nStudent A;1\n", "utf-8"),
    ],
)
def test_a_table_is_not_published_as_a_sheet(handouts, name, text, encoding):
    Path(name).write_text(text, encoding=encoding)
    result = handouts("quiz.md", name)
    assert result.status == 2
    assert result.err.startswith(name)
    assert "--students" in result.err
    assert not Path("out").exists()


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("saved.txt", "## Join\n\n| name | id |\n|---|---|\n| A | 1 |\n"),
        ("saved.txt", "---\ntitle: Rules\n---\n\nNo notes.\n"),
        ("saved.md.txt", "No notes.\n"),
        ("cover.md", "# Exam\n\nWrite your name, ID and room.\n"),
    ],
)
def test_a_sheet_is_not_taken_for_a_table(build, name, text):
    Path(name).write_text(text)
    build(name)
    assert names("out/students") == [f"{Path(name).stem}.tex"]


def test_evaluate_prints_json_alone_or_builds_a_worksheet(handouts):
    Path("scores.csv").write_text("y,a,b\n1,0.9,0.2\n1,0.4,0.7\n0,0.6,0.1\n0,0.1,0.3\n")
    result = handouts("evaluate", "scores.csv", "--label", "y", "--score", "a", "b", "--json")
    models = json.loads(result.out)["models"]
    assert (models["a"]["auc"], models["b"]["tp"]) == (0.75, 1)
    assert not Path("out").exists()
    result = handouts("evaluate", "scores.csv", "--label", "y", "--score", "a", "--format", "latex")
    assert result.status == 0, result.err
    assert "scores-evaluation.tex" in names("out/solutions")


@pytest.mark.parametrize("words", ["--help", "quiz.md --format latex"])
def test_help_and_an_idle_build_load_no_heavy_library(handouts, tmp_path, words):
    logged = os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
    assert run(tmp_path, *words.split()).status == 0
    log = run(tmp_path, *words.split(), env=logged).err
    loaded = {line.split("|")[-1].strip() for line in log.splitlines()}
    assert "handouts.cli" in loaded
    assert not loaded & {"sympy", "numpy", "matplotlib", "markdown_it", "jinja2", "typst"}


def test_a_terminal_that_reports_no_size_gets_a_bar(handouts):
    reader, terminal = pytest.importorskip("pty").openpty()
    command = [sys.executable, BUILD, "quiz.md", "--format", "latex"]
    with open(reader, "rb", buffering=0) as screen, open(terminal, "wb") as stderr:
        subprocess.run(command, stderr=stderr, check=True)
        stderr.write(b"end\n")
        stderr.flush()
        shown = screen.readline().decode()
    assert "Proving " in shown and " 0/1, " in shown
