import hashlib
import re
from fractions import Fraction

import pytest

from handouts.document import Option, Recipient, Table
from handouts.sheet import realise
from tests.handouts.sheet.sheets import (
    PRECISION,
    all_of,
    block,
    faults_of,
    lines_of,
    sheet_of,
    solution,
    statuses,
    variant_of,
    words,
)


def numbers_on(text, papers=30):
    sheet = sheet_of(text)
    documents = (realise(sheet, "0", Recipient(str(n))).student for n in range(papers))
    return [list(map(Fraction, re.findall(r"-?[\d./]*\d", words(each)))) for each in documents]


def test_a_value_is_a_hash_of_seed_student_problem_and_name():
    path = b'["spring", "S001", "problem", "precision", "0", "0", "TP"]'
    expected = 20 + int(hashlib.sha256(path).hexdigest(), 16) % 41
    variant = realise(sheet_of(PRECISION), "spring", Recipient("7", "Student One", "S001"))
    assert f"and {expected} of them" in words(variant.student)


def test_papers_never_change():
    """Papers that were handed out must match keys that are built later."""
    text = (
        block("draw", "n in 1..1000")
        + "## A {shuffle}\n"
        + block("draw", "a, b in -9..9", "p in {0.1, 0.25, 1/3}", "a > b")
        + block("data", "positives: 2", "negatives: 2")
        + "{value}`(n, a, b, p)`\n\n- [x] x\n- [ ] y\n- [ ] z\n"
        + block("table scores")
        + "### Part\n"
        + block("draw", "c in 1..1000")
        + "{value}`c`\n"
        + block("derive mistake", "(x + 1)^2", "= x*(x + 1) + (x + 1)", "= x^2 + 2*x + 1")
    )
    paper = variant_of(text, paper=1, seed="2025").student
    [problem] = paper.problems
    assert words(problem.blocks[0]) == "(530, 9, 4, 0.1)"
    assert words(tuple(all_of(Option, paper))) == "yzx"
    assert [words(row[1:]) for row in all_of(Table, paper)[0].rows] == ["1010", "0.810.500.370.13"]
    assert words(problem.parts) == "10"
    assert lines_of(paper)[1] == "= x + (x + 1)"


def test_other_problems_do_not_affect_a_problems_numbers():
    other = PRECISION.replace("## Precision", "## Other")
    alone = variant_of(PRECISION, paper=3).solutions.problems[0].blocks
    assert variant_of(other + PRECISION, paper=3).solutions.problems[1].blocks == alone
    edited = other.replace("20..60", "1..9\nn in 1..5")
    assert variant_of(PRECISION + edited, paper=3).solutions.problems[0].blocks == alone


def test_an_id_keeps_the_numbers_when_the_title_changes():
    renamed = PRECISION.replace("## Precision {", "## Spam {id=precision ")
    assert lines_of(variant_of(renamed).solutions) == lines_of(variant_of(PRECISION).solutions)


def test_seeds_and_recipients_change_the_numbers():
    assert len({tuple(paper) for paper in numbers_on(PRECISION)}) > 25
    assert variant_of(PRECISION, seed="1").student != variant_of(PRECISION, seed="2").student


def test_two_problems_with_one_title_may_not_draw_alike():
    assert "{id=NAME}" in faults_of(PRECISION + PRECISION)[0][1]


def test_conditions_hold_wherever_they_are_written():
    draw = block("draw", "a, b in -3..3", "c in a..3", "0 != a, b", "total < 3")
    given = block("given", "total := a + b", "a != b")
    papers = numbers_on(f"## A\n{draw}{given}{{value}}`(a, b, c)`")
    assert all(a and b and a != b and a + b < 3 and a <= c <= 3 for a, b, c in papers)
    assert {a for a, _, _ in papers} >= {-3, 3}


@pytest.mark.parametrize("condition", ["a >= 0", "a in counts"])
def test_a_parts_condition_holds_for_the_problems_values(condition):
    text = "## A\n" + block("draw", "a in -9..2") + "{value}`a`\n### Part\n"
    assert {a for [a] in numbers_on(text + block("given", condition))} == {0, 1, 2}


def test_a_library_derivations_conditions_hold_for_the_values_put_into_it():
    text = "## A\n" + block("draw", "TP, FP, FN in 0..1") + "{value}`TP`"
    assert numbers_on(text + solution("= @exact", options="from=f1_in_counts"), 8) == [[1]] * 8


@pytest.mark.parametrize("order", [1, -1])
def test_a_name_is_not_both_drawn_and_defined(order):
    outer, inner = [block("draw", "n in 5..9"), block("given", "n := 7")][::order]
    [(_, message)] = faults_of(f"## A\n{outer}### Part\n{inner}" + solution("2*n", "= 14"))
    assert "both drawn and defined" in message


def test_a_value_drawn_from_formulas_is_put_in_as_a_number():
    text = "## A\n" + block("draw", "n in {4}", "m in {2*n}") + solution("m + n", "= @numbers")
    assert lines_of(variant_of(text).solutions)[1] == "= 8 + 4"


def test_no_draw_gives_zero_over_zero():
    draw = block("draw", "a, b in 0..1")
    assert all(a + b for a, b, _ in numbers_on(f"## A\n{draw}{{value}}`(a, b, a/(a + b))`"))
    worked = f"## A\n{draw}{{value}}`(a, b)`" + solution("a/(a + b)", "= @numbers", "= @exact")
    assert all(a + b for a, b in numbers_on(worked))


def test_a_general_step_must_hold_for_values_that_were_not_drawn():
    draw = block("draw", "n in 0..1000")
    variant = variant_of(f"## A\n{draw}" + solution("n/n + 1", "= 2"))
    [step] = variant.checks
    assert (step.status, step.line, step.counterexample) == ("refuted", 11, {"n": "0"})


def test_steps_after_the_numbers_are_checked_on_each_paper():
    text = "## A\n" + block("draw", "n in 2..3") + solution("n^2", "= @numbers", "= 2*n")
    for paper in range(1, 9):
        variant = variant_of(text, paper)
        is_two = lines_of(variant.solutions)[1] == "= 2^2"
        assert statuses(variant) == ({"proved"} if is_two else {"proved", "refuted"})


def test_a_value_drawn_in_the_introduction_is_shared():
    text = block("draw", "n in 1..999") + "## A\n\n{value}`n`\n\n## B\n\nAgain: {value}`n`"
    first, second = variant_of(text).student.problems
    assert words(second.blocks) == f"Again: {words(first.blocks)}"


@pytest.mark.parametrize(
    ("lines", "line", "cause"),
    [
        (["a, b in 1..5", "a + b > 10"], 5, "`a + b > 10` fails"),
        (["a in 5..1"], 4, "5..1"),
        (["a in 0.1..0.9"], 4, "whole"),
        (["b in a..9", "a in 1..5"], 4, "on a line above"),
        (["a in counts"], 4, "drawn from a range"),
        (["0 < p < 1"], 4, "`p` is not drawn"),
        (["alpha in 1..5", "alpah > 2"], 5, "Did you mean `alpha`?"),
        (["a in 1..5", "a in 1..3"], 5, "already has a value"),
    ],
)
def test_draws_that_cannot_be_made(lines, line, cause):
    [(place, message)] = faults_of("## A\n" + block("draw", *lines) + "Text.")
    assert place == line
    assert cause in message


def test_a_value_that_is_always_undefined_is_an_error():
    [(line, message)] = faults_of("## A\n" + block("draw", "a in 1..5") + "{value}`1/(a - a)`")
    assert line == 6
    assert "is undefined for a = " in message
