from fractions import Fraction

import pytest

from derivations.engine import to_text
from handouts.document import Chain, Conditions
from tests.handouts.sheet.sheets import (
    all_of,
    block,
    faults_of,
    lines_of,
    solution,
    variant_of,
    warnings_of,
    words,
)

DRAW = block("draw", "a in {0.01, 0.02, 0.05}", "s in {0.8, 0.9}")
FACTS = ("D, T in events", "P(D) = a", "P(T | D) = s", "P(T | not D) = 0.1")
BAYES = solution(
    "P(D | T)",
    "= P(T | D)*P(D)/(P(T | D)*P(D) + P(T | not D)*P(not D))",
    "= @numbers",
    "= @exact",
)


@pytest.mark.parametrize("paper", range(1, 5))
def test_bayes_rule_with_drawn_values(paper):
    variant = variant_of(f"## A\n{DRAW}{block('given show', *FACTS)}{BAYES}", paper)
    [shown] = all_of(Conditions, variant.student)
    a, s = (to_text(line.operands[1]) for line in shown.lines[1:3])
    *_, numbers, answer = lines_of(variant.solutions)
    assert numbers == f"= {s}*{a}/({s}*{a} + 0.1*(1 - {a}))"
    hit, alarm = Fraction(s) * Fraction(a), (1 - Fraction(a)) / 10
    assert Fraction(answer[2:]) == hit / (hit + alarm)
    assert {step.status for step in variant.checks} == {"proved"} and not variant.warnings


def test_a_drawn_probability_that_is_not_shown_is_missed():
    [(_, message)] = warnings_of(f"## A\n{DRAW}{block('given', *FACTS)}{{value}}`P(D)`\n{BAYES}")
    assert "depends on the drawn `s`" in message


def test_values_of_facts_distributions_and_tables():
    given = block(
        "given",
        *("A, B in events", "P(A) = 0.5", "P(B | A) = 0.3", "N ~ Binomial(n, 0.5)"),
        *("x, y in 1..2", "p in joint(x, y)", "p := [[0.1, 0.2], [0.3, 0.4]]"),
    )
    roles = "{value}`P(A, B)`; {definition}`N`; {value}`P(N = 2)`; {value}`p(x = 2)`"
    text = f"## A\n{block('draw', 'n in {4}')}{given}{roles}\n"
    variant = variant_of(text + solution("Sum(p(x = 1, y), y)", "= @numbers"))
    assert "0.15; N ~ Binomial(4, 0.5); 0.375; 0.7" in words(variant.student)
    assert lines_of(variant.solutions)[-1] == "= 0.1 + 0.2"


def test_a_value_that_the_facts_leave_open_is_an_error():
    [(_, message)] = faults_of(f"## A\n{block('given', 'A in events')}{{value}}`P(A)`")
    assert "do not settle the value of `P(A)`" in message


def test_values_that_no_distribution_has_are_drawn_again():
    given = block("given show", "A, B in events", "P(A) = a", "P(A, B) = b")
    text = f"## A\n{block('draw', 'a, b in {0.2, 0.6}')}{given}"
    for paper in range(1, 9):
        [shown] = all_of(Conditions, variant_of(text, paper).student)
        assert [to_text(line.operands[1]) for line in shown.lines[1:]] != ["0.2", "0.6"]


@pytest.mark.parametrize(
    ("lines", "steps", "slips"),
    [
        (
            ["X, Y in random"],
            ["Cov(X, Y)", "= E[X*Y] - E[X]*E[Y]"],
            {"E[X]*E[Y] - E[X]*E[Y]"},
        ),
        (
            ["X, Y in random"],
            ["Var(Y + X)", "= Var(X) + Var(Y) + 2*Cov(X, Y)"],
            {"Var(X) + Var(Y)", "E[X^2] + Var(Y) + 2*Cov(X, Y)", "Var(X) + E[Y^2] + 2*Cov(X, Y)"},
        ),
        (
            ["A, B in events", "P(A, B) > 0"],
            ["P(A, B)", "= P(A | B)*P(B)"],
            {"P(B | A)*P(B)", "P(A)*P(B)"},
        ),
    ],
)
def test_a_mistake_is_a_hidden_assumption(lines, steps, slips):
    text = f"## A\n{block('given', *lines)}{block('derive mistake', *steps)}"
    chains = (all_of(Chain, variant_of(text, paper).student)[0] for paper in range(1, 13))
    assert {to_text(chain.lines[0].formula) for chain in chains} == slips
