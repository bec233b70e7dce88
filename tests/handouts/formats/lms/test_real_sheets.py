"""The lecture and the examples, exported to both platforms."""

from decimal import Decimal
from pathlib import Path

import pytest

from handouts import LECTURE
from handouts.document import Recipient
from handouts.formats.lms import canvas, moodle
from handouts.sheet import read_sheet, realise
from tests.handouts.formats.lms.platforms import read_canvas, read_moodle

MIDTERM = Path(__file__).parents[4] / "examples" / "midterm.md"


@pytest.mark.parametrize(
    "path", [MIDTERM, LECTURE / "2-kl-and-cross-entropy.md"], ids=lambda p: p.stem
)
def test_both_platforms_get_every_point_and_accept_the_keys_answers(path):
    paper = realise(read_sheet(path), "seed", Recipient("1"))
    variants = [(paper.student, paper.solutions)]
    [quiz], [archive] = moodle(variants).values(), canvas(variants).values()
    problems = [problem for problem in paper.solutions.problems if problem.label]
    parts = [part for problem in problems for part in problem.parts or [problem]]
    items = [item for [item] in read_canvas(archive).values()]
    points = [part.points or 1 for part in parts]
    assert [item.points for item in items] == points
    assert sum(item.points for [item] in read_moodle(quiz).values()) == sum(points)
    grades = {
        (item.grade(part.answer.value), item.grade(part.answer.value + 1))
        for part, item in zip(parts, items, strict=True)
        if item.kind == "numerical"
    }
    assert grades == {(1, 0)}


@pytest.mark.parametrize("ending", ["= @exact", "~= @rounded"])
@pytest.mark.parametrize(
    ("formula", "in_moodle", "factor", "in_canvas"),
    [("4/7000", "0.00057", "1,000", "0.57"), ("8/10^8", "0.00000008", "1,000,000", "0.08")],
)
def test_a_small_answer_can_be_given_and_is_not_0(
    tmp_path, ending, formula, in_moodle, factor, in_canvas
):
    path = tmp_path / "quiz.md"
    path.write_text(f"## Rare\n\nFind it.\n\n### Solution\n\n```derive\n{formula}\n{ending}\n```\n")
    paper = realise(read_sheet(path), "seed")
    variants = [(paper.student, paper.solutions)]
    [[plain]] = read_moodle(*moodle(variants).values()).values()
    [[scaled]] = read_canvas(*canvas(variants).values()).values()
    assert f"multiplied by {factor} as" in scaled.text
    for item, entry in ((plain, Decimal(in_moodle)), (scaled, Decimal(in_canvas))):
        assert [item.grade(entry * times) for times in (1, Decimal("1.05"), 0)] == [1, 0, 0]


@pytest.mark.parametrize(
    ("question", "kind"),
    [("Find the information in one toss and two.", "essay"), ("Find it for two.", "numerical")],
)
def test_of_several_numbers_none_is_graded_unless_only_one_is_asked_for(tmp_path, question, kind):
    path = tmp_path / "quiz.md"
    path.write_text(
        f"## Coins\n\n{question}\n\n### Solution\n\n"
        "```derive\nlog(2, 2)\n= 1\n```\n\n```derive\nlog(4, 2)\n= 2  # bits\n```\n"
    )
    paper = realise(read_sheet(path), "seed")
    [[item]] = read_moodle(*moodle([(paper.student, paper.solutions)]).values()).values()
    assert item.kind == kind
    if kind == "numerical":
        assert "Enter your final answer in bits" in item.text
        assert (item.grade("2"), item.grade("1")) == (1, 0)
