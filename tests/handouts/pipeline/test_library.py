"""`handouts.build` and `handouts.check`, beside the command that stands on them."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from handouts import Finding, InputError, Result, build, check
from tests.handouts.pipeline.commands import (
    ASSUMED_STEP,
    CHECKOUT,
    FALSE_STEP,
    QUIZ,
    STEP_LINE,
    TRUE_STEP,
    contents,
    edit,
    names,
    visible,
)

pytestmark = pytest.mark.usefixtures("handouts")


def files_of(built):
    return {
        f"{folder}/{path}": content
        for folder in ("students", "papers", "solutions")
        for path, content in getattr(built, folder).items()
    }


@pytest.mark.parametrize(
    "options",
    [
        {"engine": "typst"},
        {"engine": "typst", "format": "pdf,moodle", "variants": 2, "seed": 7},
        {"format": "html", "students": "class.csv"},
    ],
)
def test_a_build_in_memory_has_the_bytes_that_the_command_writes(handouts, options):
    Path("class.csv").write_text("name,id\nAda,1\nBo,2\n")
    before = contents(".")
    built = build("quiz.md", **options)
    assert contents(".") == before and names(".") == ["class.csv", "quiz.md"]
    result = handouts("quiz.md", *(f"--{key}={value}" for key, value in options.items()))
    assert files_of(built) == visible("out")
    told = "".join(line for line in result.err.splitlines(True) if not line.endswith("...\n"))
    assert (told + result.out).startswith(f"{built}\nFiles are in ")


def test_nothing_is_printed(capsys):
    Path("class.csv").write_text("name,id\nAda,1\n")
    built = build("quiz.md", format="latex", students="class.csv", out="out")
    assert check("quiz.md", format="latex")
    assert capsys.readouterr() == ("", "")
    assert built.notices == ["class.csv: 1 student, names from `name`, IDs from `id`."]


def test_solutions_are_apart_from_what_students_get():
    sheet = "## Sum\n\nWhat is it?\n\n### Solution\n\nXyzzy.\n"
    for options, folder in ({}, "students"), ({"variants": 2}, "papers"):
        built = build({"sum.md": sheet}, format="html", **options)
        assert {path.split("/")[0] for path in files_of(built)} == {folder, "solutions"}
        leaks = {path.split("/")[0] for path, data in files_of(built).items() if b"Xyzzy" in data}
        assert leaks == {"solutions"}


def test_a_text_stands_in_for_its_file_and_takes_the_settings_beside_it():
    Path("handouts.toml").write_text("term = 'Autumn term'")
    saved = build("quiz.md", format="latex")
    Path("quiz.md").write_text("## Another")
    assert files_of(build({"quiz.md": QUIZ}, format="latex")) == files_of(saved)
    assert b"Autumn term" in saved.students["quiz.tex"]


def test_a_wrong_step_is_a_finding_and_makes_no_file(handouts):
    edit("quiz.md", TRUE_STEP, FALSE_STEP)
    listed = json.loads(handouts("check", "quiz.md", "--json").out)
    built = build("quiz.md")
    for result in (built, build("quiz.md", out="out"), check(["quiz.md"])):
        assert not result
        assert [{key: getattr(step, key) for key in listed[0]} for step in result.steps] == listed
    wrong = next(step for step in built.steps if step.status == "refuted")
    assert isinstance(built, Result) and isinstance(wrong, Finding)
    assert (wrong.file, wrong.line) == ("quiz.md", STEP_LINE) and wrong.counterexample
    assert not files_of(built) and not Path("out").exists()


def test_a_folder_that_is_up_to_date_gives_the_same_findings(handouts):
    edit("quiz.md", TRUE_STEP, ASSUMED_STEP)
    first, again = (build("quiz.md", out="out", format="latex") for _ in range(2))
    assert first and "all up to date" in handouts("quiz.md", "--format", "latex").out
    assert first.steps == again.steps == check("quiz.md", format="latex").steps
    assert not build("quiz.md", out="out", format="latex", strict=True)


def test_a_warning_is_a_notice():
    Path("old.md").write_bytes(
        "## Café\n\nPourquoi le café est-il préféré à Noël ?\n".encode("cp1252")
    )
    (notice,) = check("old.md", format="latex").notices
    assert notice.startswith("old.md:1: warning: This file seems to be in")


def test_threads_build_what_one_does():
    def papers(seed):
        sheet = QUIZ + "\n```figure sigmoid\n```\n"
        return build({"quiz.md": sheet}, engine="typst", variants=1, seed=seed).papers

    with ThreadPoolExecutor() as threads:
        first, second = threads.map(papers, "ab")
    assert papers("a") == first != second == papers("b")


def test_a_template_added_between_two_builds_is_used():
    Path("own/latex").mkdir(parents=True)
    Path("handouts.toml").write_text("templates = 'own'")
    before = build("quiz.md", format="latex").students["quiz.tex"]
    for template in (CHECKOUT / "templates/latex").glob("*.j2"):
        Path("own/latex", template.name).write_text(template.read_text().replace("article", "own"))
    assert build("quiz.md", format="latex").students["quiz.tex"] != before


@pytest.mark.parametrize("run", [build, check])
@pytest.mark.parametrize(
    ("sheets", "options", "message"),
    [
        ("gone.md", {}, "gone.md: There is no such file"),
        ([], {}, "No sheet is named"),
        (3, {}, "3 is not a path"),
        (b"quiz.md", {}, "b'quiz.md' is not a path"),
        ({"a.md": "## A", "./a.md": "## B"}, {}, "a.md: Two texts are given"),
        ({"a.md": "## Caf\udce9"}, {}, "a.md: This text holds undecoded bytes"),
        ("quiz.md", {"seed": None}, "`seed` is None"),
        (QUIZ, {}, "Give a sheet's text with its name"),
        ({"a.md": b"## A"}, {}, "The text of a sheet is a `str`"),
        ({"a.md": "## A\n\n```derive\nx +\n```"}, {}, "a.md:4: "),
        ("quiz.md", {"format": ["htm"]}, "Unknown format `htm`"),
        ("quiz.md", {"engine": "tex"}, "Unknown engine `tex`"),
        ("quiz.md", {"variants": 0}, "`variants` is 0. Use a whole number"),
        ("quiz.md", {"variants": 2, "students": "class.csv"}, "Leave one out"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_input_is_named(run, sheets, options, message):
    with pytest.raises(InputError, match=message):
        run(sheets, **options)


def test_pruning_needs_a_folder():
    with pytest.raises(InputError, match="Name it with `out`"):
        build("quiz.md", prune=True)


def test_importing_loads_no_mathematics_and_no_writer():
    code = "import sys; from handouts import build, check; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], cwd=CHECKOUT, text=True).split()
    assert "handouts.library" in loaded
    assert not {"sympy", "numpy", "matplotlib", "jinja2", "handouts.sheet"} & {*loaded}
