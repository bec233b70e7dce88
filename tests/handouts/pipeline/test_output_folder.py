"""A build overwrites or removes only what it wrote, and loses nothing."""

import json
import shutil
import subprocess
import sys
from hashlib import sha256
from pathlib import Path

import pytest

from tests.handouts.pipeline.commands import (
    ASSUMED_STEP,
    BUILD,
    QUIZ,
    TRUE_STEP,
    contents,
    edit,
    names,
)

# Manifests as releases wrote them, for exam.md with --variants 2, kept.md and gone.md.
RELEASED = Path(__file__).with_name("released")


def fill_out_as(release):
    """The release's manifest, beside files that each hold their own path."""
    saved = json.loads(release.read_text())
    for path in saved["written"]:
        Path("out", path).parent.mkdir(parents=True, exist_ok=True)
        Path("out", path).write_text(path)
        saved["written"][path] = [sha256(path.encode()).hexdigest()]
    text = json.dumps(saved).encode()
    Path("out/.handouts-manifest").write_bytes(sha256(text).hexdigest().encode() + b"\n" + text)


def records():
    return json.loads(Path("out/.handouts-manifest").read_text().partition("\n")[2])["records"]


def test_its_own_stale_files_go_and_everything_else_stays(build):
    shutil.copy("quiz.md", "other.md")
    build("other.md")
    build("quiz.md", "--variants", 3)
    Path("out/papers/notes.txt").write_text("mine")
    build("quiz.md", "--variants", 1)
    assert names("out/papers") == ["notes.txt", "quiz-001.tex"]
    tables = ["quiz-answers.csv", "quiz-marking.csv"]
    assert names("out/solutions") == ["other.tex", "quiz-001.tex", *tables]


def test_other_formats_stay_until_the_sheet_changes(build):
    build("quiz.md", "--format", "overleaf")
    build("quiz.md")
    assert names("out/students") == ["quiz.tex", "quiz.zip"]
    edit("quiz.md", "A spam filter", "A filter")
    build("quiz.md")
    assert names("out/students") == ["quiz.tex"]


def test_the_index_lists_the_sheets_of_earlier_builds_too(build):
    Path("other.md").write_text(QUIZ.replace("Quiz 2", "Another"))
    build("quiz.md", "--format", "html")
    build("other.md", "--format", "html")
    index = Path("out/students/index.html")
    assert "quiz.html" in index.read_text()
    assert "other.html" in index.read_text()
    build("quiz.md", "--format", "html", "--variants", 1)
    assert "quiz" not in index.read_text()


def test_an_edited_file_is_saved_each_time_and_the_user_is_told(build):
    build("quiz.md")
    tex = Path("out/students/quiz.tex")
    original = tex.read_bytes()
    for text, copy in (("first", "quiz.tex"), ("second", "quiz-2.tex")):
        tex.write_text(text)
        assert f"Saving your copy as {Path('out/edited/students', copy)}" in build("quiz.md").err
    assert contents("out/edited/students") == {"quiz.tex": b"first", "quiz-2.tex": b"second"}
    assert contents("out/students") == {"quiz.tex": original}


def test_an_edited_file_that_is_stale_is_saved_too(build):
    build("quiz.md")
    Path("out/students/quiz.tex").write_text("mine")
    assert "before removing it" in build("quiz.md", "--variants", 1).err
    assert contents("out/edited") == {"students/quiz.tex": b"mine"}


def test_a_file_that_no_build_wrote_is_not_replaced(handouts):
    Path("out/students").mkdir(parents=True)
    Path("out/students/quiz.tex").write_text("mine")
    result = handouts("quiz.md", "--format", "latex")
    assert result.status == 2
    assert "No build wrote this" in result.err
    assert contents("out/students") == {"quiz.tex": b"mine"}
    assert not Path("out/solutions").exists()


def test_a_damaged_manifest_does_not_make_another_sheets_files_foreign(build):
    Path("other.md").write_text("## A\n\nFirst.\n")
    build("quiz.md", "other.md")
    Path("out/.handouts-manifest").write_text("damaged")
    build("quiz.md")
    edit("other.md", "First", "Second")
    assert "may have been edited" in build("other.md").err
    assert "Second" in Path("out/students/other.tex").read_text()


@pytest.mark.parametrize("release", sorted(RELEASED.iterdir()), ids=lambda path: path.name)
def test_a_folder_of_an_earlier_release_opens_whole(build, release):
    fill_out_as(release)
    Path("out/papers/exam-001.tex").write_text("mine")
    Path("exam.md").write_text(QUIZ)
    Path("kept.md").touch()
    told = build("exam.md", "--variants", 1, "--prune").err
    assert "damaged" not in told
    assert "Removed 2 files of gone.md" in told
    assert "2 papers in" in told and "exam.md --variants 2" in told
    assert contents("out/edited") == {"papers/exam-001.tex": b"mine"}
    assert names("out/papers") == ["exam-001.tex"]
    assert contents("out/students") == {"kept.tex": b"students/kept.tex"}
    kept = json.loads(release.read_text())["records"]["kept"]
    assert kept["doubts"] and kept.items() <= records()["kept"].items()


def test_the_manifest_has_the_released_form_and_no_proved_step(build):
    edit("quiz.md", TRUE_STEP, ASSUMED_STEP)
    first, again = build("quiz.md"), build("quiz.md")
    assert again.out == first.out.replace("1 sheet", "1 sheet (all up to date)")
    record = records()["quiz"]
    released = json.loads((RELEASED / "with-seeds.json").read_text())["records"]["kept"]
    assert record.keys() == released.keys()
    assert [doubt.keys() for doubt in record["doubts"]] == [released["doubts"][0].keys()]
    assert json.dumps(record).count("TP + FP") == 1


def test_two_sheets_with_one_name_are_refused_in_one_build_or_two(handouts, build):
    Path("old").mkdir()
    shutil.copy("quiz.md", "old/Quiz.md")
    assert "same name" in handouts("quiz.md", "old/Quiz.md").err
    build("quiz.md", Path("quiz.md").resolve())
    assert "already holds a sheet of this name" in handouts("old/Quiz.md").err
    Path("quiz.md").unlink()
    build("old/Quiz.md")
    assert names("out/students") == ["Quiz.tex"]


def test_two_sheets_that_would_write_one_file_are_refused(handouts, build):
    shutil.copy("quiz.md", "quiz-slides.md")
    build("quiz-slides.md")
    result = handouts("quiz.md", "--format", "slides", "--engine", "none")
    assert result.status == 2
    assert "quiz-slides.tex: Both" in result.err


def test_builds_at_the_same_time_both_land(handouts):
    shutil.copy("quiz.md", "other.md")
    commands = [
        [sys.executable, BUILD, name, "--engine", "none"] for name in ("quiz.md", "other.md")
    ]
    processes = [subprocess.Popen(command) for command in commands]
    assert [process.wait() for process in processes] == [0, 0]
    index = Path("out/students/index.html").read_text()
    assert "quiz.html" in index
    assert "other.html" in index
