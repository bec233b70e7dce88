"""A build says what it has taken out of the output folder, and what is left over in it."""

import json
import re
import shlex
import shutil
from pathlib import Path

import pytest

from handouts.pipeline import fingerprints
from handouts.pipeline.manifest import MANIFEST
from tests.handouts.pipeline.commands import contents, edit, names, visible

CLASS = "name,id\nStudent A,1001\nStudent B,1002\n"
WAY_BACK = "To get them back"


@pytest.fixture(autouse=True)
def _class_lists(handouts):
    Path("class.csv").write_text(CLASS)
    Path("other class.csv").write_text(CLASS.replace("1002", "1003"))


def way_back(result):
    """The words of the command that the notice ends with."""
    assert WAY_BACK in result.err
    return shlex.split(result.err.splitlines()[-1])[1:]


def as_released(extra_files=()):
    """Rewrites the manifest as version 0.1 did, which had other code and knew no seed."""
    saved = json.loads(Path("out", MANIFEST).read_text().partition("\n")[2])
    for record in saved["records"].values():
        record.update(key="of other code", edition="of other code")
        for field in ("seed", "papers", "class_list", "wanted_engine"):
            del record[field]
    for path in extra_files:
        saved["records"]["/indexes"]["files"].append(path)
        saved["written"][path] = [fingerprints.of_file(Path("out", path))]
    text = json.dumps(saved)
    Path("out", MANIFEST).write_bytes(f"{fingerprints.of_bytes(text.encode())}\n{text}".encode())


@pytest.mark.parametrize(
    ("first", "second", "told"),
    [
        ("--students class.csv --seed 'week 3'", "", "Removed 2 papers"),
        ("--students class.csv --seed=-x", "--students class.csv", "Replaced 2 papers"),
        ("--students 'other class.csv'", "--students class.csv", "key: quiz-student-b_1003."),
        ("--students class.csv --seed ''", "--variants 2", "Removed 2 papers"),
        ("--variants 3 --seed a", "--variants 2 --seed a", "Removed 1 paper"),
        ("--variants 2 --format moodle --engine none", "", "quiz is now in"),
        ("--seed a", "--seed b", "Replaced quiz in"),
        ("", "--variants 1", "Removed quiz in"),
    ],
)
def test_the_command_in_the_notice_brings_back_every_byte(handouts, build, first, second, told):
    build("quiz.md", "--out", "my out", *shlex.split(first))
    before = visible("my out")
    result = build("quiz.md", "--out", "my out", *shlex.split(second))
    assert told in result.err
    assert visible("my out") != before
    assert handouts(*way_back(result)).status == 0
    assert visible("my out") == before


def test_a_student_dropped_from_the_same_list_is_named(build):
    build("quiz.md", "--students", "class.csv")
    edit("class.csv", "Student A,1001\n", "")
    told = build("quiz.md", "--students", "class.csv").err
    assert "quiz-student-a_1001." in told
    assert "class.csv as they were then" in told


def test_there_is_no_notice_where_no_paper_is_lost(build):
    Path("fixed.md").write_text("## Why\n\nSay why.\n")
    results = [build("fixed.md"), build("fixed.md", "--seed", 1)]
    results += [build("quiz.md", "--variants", 2), build("quiz.md", "--variants", 3)]
    edit("quiz.md", "A spam filter", "A filter")
    results.append(build("quiz.md", "--variants", 3, "--format", "overleaf"))
    assert [result.err for result in results] == ["Proving...\nWriting...\n"] * 5


@pytest.mark.parametrize(
    ("papers", "recalled"),
    [("--variants 2", "--variants 2"), ("--students class.csv", "--students CLASS.csv")],
)
def test_a_released_manifest_gives_what_it_knows(build, papers, recalled):
    build("quiz.md", *papers.split(), "--seed", "a")
    as_released()
    assert WAY_BACK not in build("quiz.md", *papers.split(), "--seed", "a").err
    for words in (papers.split(), []):
        as_released()
        result = build("quiz.md", *words)
        assert way_back(result) == f"quiz.md {recalled} --seed SEED --format latex".split()
        assert "damaged" not in result.err


def test_no_paper_shows_another_student_and_a_released_index_goes(build):
    flags = ("--students", "class.csv", "--format", "html,slides,moodle", "--engine", "none")
    build("quiz.md", *flags)
    handed_out = contents("out/papers")
    assert "assets/page.css" in handed_out
    naming = [name for name, data in handed_out.items() if re.search(rb"(?i)student.a\b", data)]
    assert sorted(naming) == ["quiz-student-a_1001.html", "quiz-student-a_1001.tex"]
    assert b"Student A" not in Path("out/solutions/quiz-moodle.xml").read_bytes()

    shutil.copy("out/solutions/index.html", "out/papers")
    as_released(["papers/index.html"])
    shutil.copy("quiz.md", "other.md")
    build("other.md")
    assert contents("out/papers") == handed_out


def test_a_lost_sheets_files_are_reported_until_they_are_pruned(build):
    shutil.copy("quiz.md", "kept.md")
    build("quiz.md", "kept.md", "--format", "html")
    assert "prune" not in build("kept.md", "--format", "html").err
    Path("quiz.md").rename("test.md")
    for _ in range(2):
        told = build("test.md").err
        assert "quiz.md has been renamed, moved or deleted" in told
        assert "--prune" in told
        assert "kept" not in told
    Path("out/students/quiz.txt").write_text("mine")
    Path("out/solutions/quiz.tex").write_text("edited")

    assert "Removed 4 files of quiz.md" in build("test.md", "--prune").err
    left = ["assets", "index.html", "kept.html", "kept.tex", "quiz.txt", "test.tex"]
    assert names("out/students") == left
    assert "quiz.html" not in Path("out/students/index.html").read_text()
    assert contents("out/edited") == {"solutions/quiz.tex": b"edited"}
    assert build("test.md").err == ""


def test_a_sheet_is_not_lost_if_it_moved_or_never_had_a_file(handouts, build, monkeypatch):
    Path("scores.csv").write_text("label,score\n1,0.9\n0,0.2\n1,0.4\n0,0.6\n")
    assert handouts("evaluate", "scores.csv", "--format", "latex").status == 0
    build("quiz.md")
    Path("week").mkdir()
    Path("quiz.md").rename("week/quiz.md")
    monkeypatch.chdir("week")
    assert "Removed" not in build("quiz.md", "--out", "../out", "--prune").err
    assert {"quiz.tex", "scores-evaluation.tex"} <= {*names("../out/students")}
