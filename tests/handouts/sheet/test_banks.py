"""Problems from other sheets, and some of them for each student."""

from collections import Counter

import pytest

import handouts
from handouts.errors import InputError
from tests.handouts.formats.lms.platforms import as_read, read_canvas, read_moodle
from tests.handouts.sheet.sheets import block, faults_of, solution, variant_of, words


def problem(name, options="points=2"):
    drawn = block("draw", "a in 1..99") + f"Add {name}: {{value}}`a` and {{value}}`c`.\n"
    return f"## {name} {{{options}}}\n{drawn}" + solution("a + c", "= @numbers", "= @exact") + "\n"


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "my banks").mkdir()
    opening = "---\npreamble: \\newcommand{\\R}{\\mathbb{R}}\n---\n" + block("given", "c := 1000")
    (tmp_path / "bank.md").write_text(opening + "".join(map(problem, "PQRS")))
    (tmp_path / "my banks/all.md").write_text("## {from=../bank.md#q}\n\n## {from=../bank.md#s}")
    return tmp_path


def titles(variant):
    return "".join(words(each.title) for each in variant.student.problems)


def test_a_problem_comes_with_its_own_sheets_names_macros_and_draws(folder):
    variant = variant_of("## {from=bank.md#q}", 3, folder=folder)
    at_home = variant_of((folder / "bank.md").read_text(), 3, folder=folder)
    assert variant.student.problems[0].blocks == at_home.student.problems[1].blocks
    assert "\\R" in variant.student.settings.preamble


@pytest.mark.parametrize(
    ("source", "expected"),
    [("bank.md", "PQRS"), ("bank.md#s,p", "SP"), ("my%20banks/all.md", "QS")],
)
def test_several_can_be_taken_at_once(folder, source, expected):
    assert titles(variant_of(f"## {{from={source}}}", folder=folder)) == expected


def test_each_student_gets_some_and_none_twice(folder):
    text = "## {from=bank.md#p}\n\n## {from=bank.md choose=1}\n\n## {from=bank.md choose=1}"
    papers = [titles(variant_of(text, paper, folder=folder)) for paper in range(1, 31)]
    assert all(paper[0] == "P" and len(set(paper)) == 3 for paper in papers)
    assert min(Counter("".join(papers)).values()) > 10


def test_a_new_problem_displaces_at_most_one(folder):
    def chosen():
        text = "## {from=bank.md choose=2}"
        return [{*titles(variant_of(text, paper, folder=folder))} for paper in range(1, 13)]

    before = chosen()
    with open(folder / "bank.md", "a") as file:
        file.write(problem("T"))
    assert all(new - old <= {"T"} for old, new in zip(before, chosen(), strict=True))


@pytest.mark.parametrize(
    ("heading", "message"),
    [
        ("{from=lost.md#p}", "There is no file `lost.md`"),
        ("{from=bank.md#z}", "Unknown problem of bank.md `z`"),
        ("{from=bank.md choose=5}", "This leaves 4 problems"),
        ("A {choose=1}", "Say what to choose from"),
        ("{from=uneven.md choose=1}", "differ in their points"),
        ("{from=quiz.md}", "or is this sheet"),
        ("{from=bank.md#p}\n\nMore", "comes whole"),
    ],
)
def test_what_cannot_be_taken_is_refused(folder, heading, message):
    (folder / "uneven.md").write_text("## A {points=1}\n\nWhy?\n\n## B {points=2}\n\nHow?")
    (folder / "quiz.md").write_text(f"## {heading}")
    assert message in faults_of(f"## {heading}", folder=folder)[0][1]


def test_an_edit_of_the_bank_is_built_and_a_wrong_step_is_placed_there(folder):
    (folder / "quiz.md").write_text("## {from=bank.md#p}")
    assert handouts.build(folder / "quiz.md", format="latex", out=folder / "out")
    bank = folder / "bank.md"
    bank.write_text(bank.read_text().replace("= @numbers", "= a - c"))
    built = handouts.build(folder / "quiz.md", format="latex", out=folder / "out")
    assert {step.file for step in built.steps if step.status == "refuted"} == {str(bank)}


def test_a_platform_asks_as_many_and_never_one_problem_twice(folder):
    sheet = {folder / "quiz.md": "## {from=bank.md choose=2}"}
    files = handouts.build(sheet, format="moodle,canvas", variants=12).solutions
    for groups in (read_moodle(files["quiz-moodle.xml"]), read_canvas(files["quiz-canvas.zip"])):
        asked = [{as_read(x.text).split("Add ")[1][0] for x in items} for items in groups.values()]
        assert sorted(map(len, asked)) == [2, 2] and set().union(*asked) == {*"PQRS"}


def test_a_platform_refuses_to_mix_the_parts_of_different_problems(folder):
    parts = "\n\n### Part\n\nWhy?\n\n### Part\n\nHow?\n\n"
    (folder / "parts.md").write_text(f"## A{parts}## B{parts}")
    with pytest.raises(InputError, match="each part of these problems from another"):
        handouts.build(
            {folder / "q.md": "## {from=parts.md choose=1}"}, format="canvas", variants=9
        )
