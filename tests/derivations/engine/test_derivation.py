"""Derivations as a user writes them, and the values of their lines."""

import pytest
import sympy

from derivations import Derivation, FormulaError, RefutedStep, derive
from derivations.engine.prover.values import Undefined, exact, rounded
from derivations.engine.semantics.given import Given
from derivations.engine.syntax.parser import parse
from derivations.engine.syntax.source import to_text

SIGMOID = """
    Derivative(sigma(z), z)
    = exp(-z) / (1 + exp(-z))^2  # chain rule
    = sigma(z) * (1 - sigma(z))  # split the fraction: 100% & more
"""
UNPROVABLE = "Sum(1/k^2, (k, 1, oo))\n= pi^2/6"


def test_a_derivation_has_steps_and_a_result_in_the_users_symbols():
    derivation = derive(SIGMOID)
    assert [step.status for step in derivation.steps] == ["proved", "proved"]
    assert derivation.steps[0].reason == "chain rule"
    assert derivation.result.subs(sympy.Symbol("z"), 0) == sympy.Rational(1, 4)


def test_it_shows_as_text_that_reads_back_and_as_aligned_mathematics():
    derivation = derive(SIGMOID)
    assert repr(derive(repr(derivation))) == repr(derivation)
    assert derivation.latex().count("&=") == 2
    assert r"\%" in derivation.latex()


def test_a_wrong_middle_line_is_named_though_the_last_is_right():
    with pytest.raises(RefutedStep, match=r"line 2: (.|\n)*refuted at x = 1"):
        derive("(x + 1)^2\n= x^2 + 1\n= x^2 + 2*x + 1")


def test_its_status_is_its_weakest_steps_and_is_shown():
    derivation = derive(f"{UNPROVABLE}\n= pi*pi/6")
    assert derivation.status == "undecided"
    assert "not proved" in repr(derivation)
    assert "not proved" in derivation.latex()


def test_an_assumption_spares_a_proof_but_not_a_counterexample():
    assert derive(f"{UNPROVABLE}  # assume: Euler").status == "assumed"
    with pytest.raises(RefutedStep):
        derive("x\n= 2*x  # assume: it is obvious")


def test_nothing_is_proved_until_it_is_asked_for():
    derivation = Derivation("x\n= 2*x")
    assert not derivation.steps[0].is_checked
    assert derivation.status == "refuted"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("x\n<= x + 1\n>= x", "line 3: .*concludes nothing"),
        ("x\nx", "line 2: .*starts with a relation"),
        ("= x", "line 1: .*no relation before it"),
        ("x\n=", "line 2: A formula is missing"),
        ("x", "at least one step"),
    ],
)
def test_a_malformed_chain_is_refused(text, cause):
    with pytest.raises(FormulaError, match=cause):
        derive(text)


@pytest.mark.parametrize(
    ("formula", "decimals", "shown"),
    [
        ("1/8", 2, "0.13"),
        ("-1/8", 2, "-0.13"),
        ("-1/8000", 3, "-0.00013"),
        ("-1/8000", 0, "0"),
        ("log(2, 256)", 2, "0.13"),
        ("1/8 - exp(-200)", 2, "0.12"),
        ("H(Bernoulli(1/4))/log(2)", 3, "0.811"),
        ("5/2", 0, "3"),
        pytest.param("10^14 + 1/8000 + 1/8", 5, f"{10**14}.12513", id="past a float's digits"),
        pytest.param("10^400 * 9/8", 2, "1.13e400", id="past the largest float"),
    ],
)
def test_values_round_half_away_from_zero(formula, decimals, shown):
    assert to_text(rounded(parse(formula), Given(), decimals)) == shown


@pytest.mark.parametrize(
    ("formula", "shown"),
    [("40/(40 + 10)", "4/5"), ("log(8, 2)", "3"), ("sigma(log(3))", "3/4"), ("log(4)/2", "log(2)")],
)
def test_exact_values_are_in_lowest_terms(formula, shown):
    assert to_text(exact(parse(formula), Given())) == shown


def test_zero_over_zero_has_no_value():
    with pytest.raises(Undefined, match="division by 0"):
        exact(parse("0/(0 + 0)"), Given())


def test_a_notebook_shows_what_the_names_mean_and_a_terminal_shows_no_latex():
    derivation = derive("L\n= 1 - phat  # as $\\hat p \\le \\sigma(z)$", "L := 1 - phat")
    assert repr(derivation).endswith("# as phat <= sigma(z)")
    assert derivation._repr_latex_().count(r"1 - \hat{p}") == 2
    assert sympy.latex(derivation) == derivation.latex()


def test_using_a_derivation_as_an_expression_points_to_its_result():
    with pytest.raises(AttributeError, match=r"`\.result`"):
        derive(SIGMOID).subs("z", 0)
