from decimal import Decimal

import pytest

from derivations.engine.prover.checker import check
from derivations.engine.syntax.source import to_text
from derivations.topics import LIBRARY
from handouts.document import Chain, Choices, Conditions, Display, Option
from tests.handouts.sheet.sheets import (
    PRECISION,
    all_of,
    block,
    faults_of,
    lines_of,
    solution,
    statuses,
    variant_of,
    words,
)

SQUARE = ("(x + 1)^2", "= (x + 1)*(x + 1)", "= x*(x + 1) + (x + 1)", "= x^2 + 2*x + 1")


def answer_of(*lines, given=()):
    variant = variant_of("## A\n" + block("given", *given) + solution(*lines))
    return variant.solutions.problems[0].answer


def test_computed_steps():
    variant = variant_of(PRECISION.replace("20..60", "{40}").replace("5..25", "{20}"))
    assert lines_of(variant.solutions) == [
        "precision",
        "= TP/(TP + FP)",
        "= 40/(40 + 20)",
        "~= 0.667",
    ]
    assert [(step.line, step.status) for step in variant.checks] == [
        (line, "proved") for line in (18, 19, 20)
    ]
    assert "flags 60 messages, and 40 of them" in words(variant.student)


def test_a_computed_line_never_repeats_the_one_above():
    text = "## A\n" + block("given", "n := 3") + solution("n", "@numbers", "@exact", "@rounded(1)")
    assert lines_of(variant_of(text).solutions) == ["n", "= 3", "= 3.0"]


@pytest.mark.parametrize(("start", "line"), [("7/8", "= 0.875"), ("sigma(80)", "~= 1.000")])
def test_a_rounding_is_an_equality_only_if_it_loses_nothing(start, line):
    assert lines_of(variant_of("## A\n" + solution(start, "@rounded")).solutions)[1] == line


@pytest.mark.parametrize(
    ("lines", "value", "tolerance"),
    [
        (["1/8", "~= @rounded(2)"], "0.13", "0.005"),
        (["1/4", "~= @rounded(2)"], "0.25", "0.005"),
        (["-4/6", "= @exact"], "-0.667", "0.0005"),
        (["2 + 3", "= 5"], "5", "0"),
        (["log(8, 2)", "= 1 + 2"], "3", "0"),
        (["0.25^2", "= @exact"], "0.0625", "0.00005"),
        (["1/300/100", "= @exact"], "0.000033", "0.0000005"),
    ],
)
def test_a_numeric_answer(lines, value, tolerance):
    answer = answer_of(*lines)
    assert (answer.value, answer.tolerance) == (Decimal(value), Decimal(tolerance))


def test_a_formula_or_a_bound_has_no_numeric_answer():
    assert answer_of("x + x", "= 2*x").value is None
    assert answer_of("p", "< 1", given=["0 < p < 1"]).value is None
    assert answer_of("x + x", "= 2*x", given=["x := 3"]).value is None


def test_a_derivation_in_the_marking_notes_is_not_the_answer():
    text = "## A\n" + solution("2 + 3", "= 5") + "### Marking\n" + block("derive", "2*3", "= 6")
    assert variant_of(text).solutions.problems[0].answer.value == 5


def test_values_keep_the_authors_style():
    given = block("given", "p := 0.10", "q := 1/4")
    text = f"## A\n{given}Is {{value}}`(p, 1 - p, 1 - q, p/3)` or {{rounded}}`Max(q, 0), 1`"
    assert words(variant_of(text).student.problems[0].blocks) == "Is (0.10, 0.9, 3/4, 1/30) or 0.3"


def test_a_name_is_printed_with_its_definition_or_its_drawn_value():
    text = (
        "## A\n" + block("draw", "p in {0.10}", "q := 1 - p") + "{definition}`p`, {definition}`q`"
    )
    assert words(variant_of(text).student.problems[0].blocks) == "p = 0.10, q := 1 - p"


def test_one_line_may_hold_several_steps():
    variant = variant_of("## A\n" + solution("x + x = 2*x < 2*x + 1"))
    assert lines_of(variant.solutions) == ["x + x", "= 2*x", "< 2*x + 1"]


def test_steps_differentiates():
    variant = variant_of("## A\n" + solution("Derivative(x*exp(x), x)", "= @steps"))
    assert statuses(variant) == {"proved"}
    assert check(f"{to_text(variant.solutions.problems[0].answer.formula)} = (1 + x)*exp(x)")


def test_a_wrong_middle_step_is_listed_with_its_line():
    variant = variant_of("## A\n" + solution("x + x", "= 3*x", "= 3*x + 0"))
    assert [(step.line, step.status) for step in variant.checks] == [(7, "refuted"), (8, "proved")]
    assert variant.checks[0].counterexample.keys() == {"x"}


def test_an_assumed_step_is_marked():
    variant = variant_of("## A\n" + solution("a + b", "= b + a  # assume: by symmetry"))
    [line] = all_of(Chain, variant.solutions)[0].lines
    assert (line.status, words(line.reason)) == ("assumed", "by symmetry")
    assert statuses(variant) == {"assumed"}


def test_a_claim_in_prose_is_checked():
    assert statuses(variant_of("## A\n\nShow {claim}`0 <= x^2 < x^2 + 1`.")) == {"proved"}
    assert statuses(variant_of("## A\n\nShow {claim}`x^2 > 0`.")) == {"refuted"}


def test_a_library_derivation_can_be_quoted_and_continued():
    given = block("given", "TP := 3", "FP := 1", "FN := 3")
    variant = variant_of(
        f"## A\n{given}\n{{statement}}`f1_in_counts`\n"
        + solution("= @numbers", "= @exact", options="from=f1_in_counts")
    )
    assert words(all_of(Display, variant.student)[0]) == "F1 = 2*TP/(2*TP + FP + FN)"
    assert all_of(Conditions, variant.solutions)[0].lines == LIBRARY["f1_in_counts"].given.lines
    assert lines_of(variant.solutions)[-1] == "= 3/5"
    assert statuses(variant) == {"proved"}


def test_a_library_proof_is_not_applied_to_a_vector_outside_its_domain():
    def sheet(*lines):
        given = block("given", *lines, "K := 2")
        return f"## A\n{given}" + solution("= phat[j] - y[j]", options="from=softmax_gradient")

    assert statuses(variant_of(sheet("y := (0, 1)"))) == {"proved"}
    assert "`y in onehot(K)` is false" in str(faults_of(sheet("y := (0.5, 0.6)")))
    assert "`y in onehot(K)` is false" in str(faults_of(sheet("y[i] := 0.6")))


@pytest.mark.parametrize(("option", "hidden"), [("gaps", [1, 2]), ("gaps=2,3", [2, 3])])
def test_gaps_are_filled_in_the_key_only(option, hidden):
    variant = variant_of("## A\n" + block(f"derive {option}", *SQUARE))
    assert lines_of(variant.solutions) == list(SQUARE)
    assert lines_of(variant.student) == ["= ?" if n in hidden else s for n, s in enumerate(SQUARE)]


@pytest.mark.parametrize("paper", range(1, 9))
def test_exactly_one_line_gets_a_false_formula(paper):
    variant = variant_of("## A\n" + block("derive mistake", *SQUARE), paper)
    shown = lines_of(variant.student)
    [number] = [n for n, line in enumerate(shown) if line != SQUARE[n]]
    assert check(f"{SQUARE[0]} {shown[number]}").status == "refuted"
    assert lines_of(variant.solutions) == shown
    assert {line.status for line in all_of(Chain, variant.student)[0].lines} == {"proved"}
    assert all_of(Chain, variant.solutions)[0].lines[number - 1].status == "refuted"
    assert f"Line {number} is wrong. It should read{SQUARE[number][2:]}" in words(variant.solutions)
    assert statuses(variant) == {"proved"}


def test_a_slip_that_changes_nothing_is_not_planted():
    assert "No slip" in faults_of("## A\n" + block("derive mistake", "x", "= x"))[0][1]
    for paper in range(1, 6):
        variant = variant_of("## A\n" + block("derive mistake", "x", "= x*1 + 0"), paper)
        assert lines_of(variant.student)[1] in ("= x*2 + 0", "= x*1 + 1")


@pytest.mark.parametrize(
    ("right", "wrong", "cause"),
    [
        ("{rounded}`1/3`", "{rounded}`0.3334`", "prints like"),
        ("{rounded}`1/3`", "0.333", "prints like"),
        ("0.75", "$\\frac{3}{4}$", "has the value of"),
        ("It  rises", "It *rises*", "prints like"),
        ("{value}`4/5`", "{rounded}`0.8001`", "has the value of"),
        ("{value}`2/3`", "{rounded}`2/3`", "has the value of"),
        ("{formula}`1 - sigma(z)`", "{formula}`sigma(-z)`", "has the value of"),
    ],
)
def test_options_that_cannot_be_told_apart(right, wrong, cause):
    [(line, message)] = faults_of(f"## A\n\n- [x] {right}\n- [ ] {wrong}\n")
    assert line == 4
    assert f"{cause} the one on line 3" in message


def test_options_that_clash_for_some_values_are_drawn_again():
    text = "## A\n" + block("draw", "n in 1..3") + "- [x] {value}`n^2`\n- [ ] {value}`2*n`\n"
    papers = {words(tuple(all_of(Option, variant_of(text, n).student))) for n in range(1, 20)}
    assert papers == {"12", "96"}


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("{value}`2/3`", "{value}`1/3`"),
        ("0.67", "0.33"),
        ("$\\frac{2}{3}$", "$-2/3$"),
        ("66.7%", "33.3%"),
        ("{rounded}`2/3` bits", "2 bits"),
    ],
)
def test_the_ticked_option_must_be_the_derived_answer(right, wrong):
    worked = solution("1 - 1/3", "~= @rounded")
    assert statuses(variant_of(f"## A\n\n- [x] {right}\n- [ ] {wrong}\n{worked}")) == {"proved"}
    checks = variant_of(f"## A\n\n- [ ] {right}\n- [x] {wrong}\n{worked}").checks
    assert [step.line for step in checks if step.status == "refuted"] == [4]


def test_a_rounded_option_is_not_right_beside_the_exact_one():
    [(line, message)] = faults_of("## A\n\n- [x] 0.7\n- [ ] 2/3\n" + solution("1 - 1/3", "= 2/3"))
    assert (line, "not ticked" in message) == (4, True)


def test_shuffled_options_match_their_key():
    orders = set()
    for paper in range(1, 12):
        variant = variant_of("## A {shuffle}\n\n- [x] a\n- [ ] b\n- [ ] c\n", paper)
        key = all_of(Option, variant.solutions)
        assert [o.content for o in all_of(Option, variant.student)] == [o.content for o in key]
        assert [words(option) for option in key if option.correct] == ["a"]
        orders.add(words(tuple(key)))
    assert len(orders) > 3


def test_each_list_has_its_own_order_and_none_of_these_stays_last():
    options = "\n\nWhich?\n\n- [x] a\n- [ ] b\n- [ ] c\n- [ ] d\n- [ ] None of these"
    lists = all_of(Choices, variant_of("## A {shuffle}" + options * 6).student)
    assert len(set(lists)) > 3
    assert {words(each.options[-1]) for each in lists} == {"None of these"}
    assert "{id=NAME}" in faults_of(f"## A {{shuffle}}{options}\n" * 2)[0][1]


def test_sines_and_cosines_of_drawn_values():
    angle = "## A" + block("draw", "t in {pi/6}") + "{value}`t`"
    exact = variant_of(angle + solution("sin(2*t)", "= @numbers", "= @exact", "~= @rounded"))
    assert lines_of(exact.solutions)[-2:] == ["= sqrt(3)/2", "~= 0.866"]
    slope = variant_of(angle + solution("Derivative(cos(t), t)", "= @steps", "= @exact"))
    assert lines_of(slope.solutions)[-2:] == ["= -sin(t)", "= -1/2"]
    assert statuses(exact) == statuses(slope) == {"proved"}
