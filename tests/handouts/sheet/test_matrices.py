"""Matrices and solving on a sheet."""

import pytest

from derivations.engine import parse, slips, to_text
from tests.handouts.sheet.sheets import (
    block,
    lines_of,
    solution,
    statuses,
    variant_of,
    warnings_of,
    words,
)

DRAWN = (
    "## A\n"
    + block("draw", "a in {1}")
    + block("given show", "A := [[a, 2], [3, 4]]", "x := (a, -1)")
)
RIDGE = ("X in reals(n, d)", "y in reals(n)", "w in reals(d)")


@pytest.mark.parametrize(
    ("start", "lines"),
    [
        ("A @ x", ["(1*1 + 2*(-1), 3*1 + 4*(-1))", "(-1, -1)"]),
        ("det(A)", ["1*4 - 2*3", "-2"]),
        ("inv(A)", ["1/(1*4 - 2*3)*((4, -2), (-3, 1))", "((-2, 1), (3/2, -1/2))"]),
        ("x.T @ A", ["(1*1 + (-1*3), 1*2 + (-1*4)).T", "(-2, -2).T"]),
        ("A + 2*eye(2)", ["((3, 2), (3, 6))"]),
        ("norm(x)", ["sqrt(2)"]),
    ],
)
def test_arithmetic_is_shown_as_a_student_would_write_it(start, lines):
    variant = variant_of(DRAWN + solution(start, "@numbers", "@exact"))
    assert lines_of(variant.solutions)[2:] == [f"= {line}" for line in lines]
    assert statuses(variant) == {"proved"}


def test_a_vector_is_rounded_entry_by_entry_and_is_no_numeric_answer():
    variant = variant_of(DRAWN + solution("x/3", "@rounded(2)"))
    assert lines_of(variant.solutions)[-1] == "~= (0.33, -0.33)"
    assert variant.solutions.problems[0].answer.value is None


@pytest.mark.parametrize(("ticks", "status"), [("x ", "proved"), (" x", "refuted")])
def test_a_ticked_vector_must_be_the_answer(ticks, status):
    options = f"\n- [{ticks[0]}] {{value}}`A @ x`\n- [{ticks[1]}] {{value}}`A.T @ x`\n"
    variant = variant_of(DRAWN + options + solution("A @ x", "@exact"))
    assert variant.checks[-1].status == status


def test_a_draw_meets_a_condition_on_a_matrix():
    text = (
        "## A\n" + block("draw", "a in 0..1", "det([[a, 1], [1, 1]]) != 0 or a > 1") + "{value}`a`"
    )
    assert {words(variant_of(text, paper).student.problems[0].body) for paper in range(1, 9)} == {
        "0"
    }


def test_a_drawn_entry_that_students_do_not_see_is_warned_of():
    text = "## A\n" + block("draw", "a in 1..9") + block("given", "x := (a, 1)")
    [(_, warning)] = warnings_of(text + "Find it." + solution("2*x", "@numbers", "@exact"))
    assert "the drawn `a`" in warning


def test_the_slips_of_a_product_are_a_lost_transpose_and_swapped_factors():
    assert set(map(to_text, slips(parse("-A.T @ B")))) == {"-B @ A.T", "A.T @ B", "-A @ B"}


def test_a_planted_slip_may_leave_shapes_that_do_not_fit():
    steps = block("derive mistake", "grad(y.T @ X @ w, w)", "= X.T @ y")
    text = "## A\n" + block("given", *RIDGE) + steps
    planted = {lines_of(variant_of(text, paper).student)[1] for paper in range(1, 12)}
    assert planted == {"= X @ y", "= y @ X.T"}


def test_a_lost_root_is_a_slip():
    assert parse("x = 1") in slips(parse("x = 1 or x = -1"))


def test_solving_takes_computed_steps():
    lines = (
        "Derivative(3*x^2/2 - a*x, x) = 0",
        "<=> @steps",
        "<=> x = a/3",
        "@numbers",
        "@rounded",
    )
    variant = variant_of("## A\n" + block("given", "a := 2") + solution(*lines))
    assert lines_of(variant.solutions)[-3:] == ["<=> x = a/3", "<=> x = 2/3", "=> x ~= 0.667"]
    assert statuses(variant) == {"proved"}
