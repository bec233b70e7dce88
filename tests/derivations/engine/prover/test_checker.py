"""What a verdict says, and what `check` refuses."""

import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
import sympy

from derivations import FormulaError, check

VECTORS = ["i, j in 1..K", "z in reals(K)", "P, Q in simplex(K)"]


def test_only_a_proof_is_true():
    verdicts = [
        check("x + x = 2*x"),
        check("x + x = x^2"),
        check("H(Bernoulli(t)) >= 4*t*(1 - t)*log(2)", "0 < t < 1"),
        check("Sum(1/k^2, (k, 1, oo)) = pi^2/6"),
    ]
    assert [v.status for v in verdicts] == ["proved", "refuted", "tested", "undecided"]
    assert list(map(bool, verdicts)) == [True, False, False, False]


def test_a_counterexample_is_small_and_tells_both_sides():
    verdict = check("Sum(z[i]^2, i) = Sum(z[i], i)^2", VECTORS)
    assert verdict.counterexample == {"K": 2, "z": (1, 1)}
    assert verdict.message.endswith("the left side is 2 and the right side is 4")


@pytest.mark.parametrize(
    ("claim", "given", "point", "cause"),
    [
        ("(x^2 - 49)/(x - 7) = x + 7", [], {"x": 7}, "division by 0"),
        ("log(x^2) = 2*log(x)", ["x < 0"], {"x": -1}, "log"),
        ("Derivative(Abs(x - 3), x)^2 = 1", [], {"x": 3}, "derivative"),
        ("z[2] = z[2]", VECTORS, {"K": 1, "z": (0,)}, "subscript"),
    ],
)
def test_a_side_without_a_value_refutes(claim, given, point, cause):
    verdict = check(claim, given)
    assert verdict.counterexample == point
    assert re.search(rf"undefined \(.*{cause}", verdict.message)


def test_sides_that_differ_past_any_rounding_are_told_apart():
    verdict = check("exp(x) + 1e-60 = exp(x)", ["x > 0"])
    assert verdict.status == "refuted"
    assert "difference is 1e-60" in verdict.message


def test_a_refutation_says_that_e_is_not_eulers_number():
    assert "`exp(1)`" in check("e^x = exp(x)").message


@pytest.mark.parametrize(
    "claim",
    [
        "Derivative(Sum(x^2/(1 + x^2)^k, (k, 0, oo)), x) = 2*x",  # the series jumps at 0
        "Sum((-1)^k, (k, 0, oo)) = 1/2",
        "Sum((k - 5)/(k - 5)/2^k, (k, 0, oo)) = 2",
        "Sum((1 + delta(k, 100))/2^k, (k, 0, oo)) = 2",
        "Integral(exp(-(x - 1)^2), (x, 0, oo)) = sqrt(pi)/2",
        "Integral(exp(-x^2), (x, 1, oo)) = sqrt(pi)/2",
        "Integral(1/x^2, (x, -1, 1)) = -2",
        "Integral(1/cos(x)^2, (x, 0, pi)) = 0",
        "Integral(sin(x), (x, 0, oo)) = 1",
        "Limit(sin(x), x, oo) = 0",
        "Limit(sin(1/x), x, 0) = 0",
        "Limit(sin(x), x, oo) <= 1",
        "Limit(x*sin(x), x, oo) = oo",
        "Limit(1/(x*sin(x)), x, oo) = 0",
        "Limit(sin(x)/(x*sin(x)), x, oo) = 0",
        "Sum(cos(k), (k, 0, oo)) = 1/2",
    ],
)
def test_a_false_claim_out_of_the_searchs_reach_is_still_not_proved(claim):
    assert not check(claim)


@pytest.mark.parametrize(
    "given",
    [
        ["x > 1", "x < 0"],
        ["y in {0, 1}", "y > 2"],
        ["i, j in 1..1", "i != j"],
        ["0 < n < 1", "n in counts"],
        ["1 > 2"],
    ],
)
def test_contradictory_given_lines_prove_nothing(given):
    with pytest.raises(FormulaError, match=r"contradict|is false"):
        check("1 = 2", given)


def test_a_kink_is_not_invented_where_two_conditions_share_a_boundary():
    smooth = "Piecewise((0, x <= 0), (x^2, 2*x > 0), (5, otherwise))"
    assert check(f"Derivative({smooth}, x) >= 0").status in ("proved", "tested")


def test_a_chain_is_as_weak_as_its_weakest_link():
    assert check("0 < sigma(z) < 1")
    assert check("0 < sigma(z) < 1/2").status == "refuted"


@pytest.mark.parametrize("claim", ["x <= x + 1 >= x", "x < x + 1 = 1 + x > x", "1/3 ~= 0.3 ~= 0"])
def test_relations_must_compose(claim):
    with pytest.raises(FormulaError, match="concludes nothing"):
        check(claim)


@pytest.mark.parametrize(
    ("value", "right", "wrong"),
    [("1/8", "0.13", "0.12"), ("-1/8", "-0.13", "-0.12"), ("0.104", "0.10", "0.100")],
)
def test_rounding_is_to_the_digits_shown_and_halves_go_away_from_zero(value, right, wrong):
    assert check(f"{value} ~= {right}")
    assert check(f"{value} ~= {wrong}").status == "refuted"


@pytest.mark.parametrize(
    ("claim", "given"),
    [
        ("9^9^9^9 = 1", []),
        ("x = 1", ["x in 1..9^9^9"]),
        ("x = 1", ["x in {9^9^9^9}"]),
        ("1e999999999 = 1", []),
        ("z[1] = 0", ["z in reals(10^9)"]),
        ("(" * 100 + "x" + ")" * 100 + " = x", []),
        ("+".join("x" * 1500) + " = x", []),
        ("x" * 5000 + " = x", []),
        ("tanh(" * 12 + "x" + ")" * 12 + " < 1", []),
        ("a20 = 0", ["a0 := x", *(f"a{n + 1} := a{n}*a{n}" for n in range(20))]),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_formula_past_a_limit_is_refused(claim, given):
    with pytest.raises(FormulaError, match="limit"):
        check(claim, given)


def test_counted_work_ends_a_check_without_the_clock():
    assert check("Sum(1/i, (i, 1, 10^9)) < 22").status == "undecided"


def test_names_that_print_alike_are_refused():
    with pytest.raises(FormulaError, match="print alike"):
        check("Derivative(phat, p_hat) = 0")


def test_sympy_relations_serve_as_claims_and_as_given_lines():
    p = sympy.Symbol("p")
    claim = sympy.Eq(sympy.log(p / (1 - p)), sympy.log(p) - sympy.log(1 - p))
    assert check(claim, [p > 0, p < 1])
    assert check(claim).status == "refuted"


def test_threads_do_not_disturb_each_other():
    claims = [f"Derivative({n}*KL(P, Q), Q[j]) = -{n + n % 2}*P[j]/Q[j]" for n in range(2, 18)]
    with ThreadPoolExecutor(8) as pool:
        statuses = [verdict.status for verdict in pool.map(lambda c: check(c, VECTORS), claims)]
    assert statuses == ["proved", "refuted"] * 8


def test_verdicts_do_not_depend_on_the_order_of_sets():
    program = """
from derivations import check
from derivations.engine.prover import budget, checker
checker.SECONDS = 1000
for bound in ("0", "2*(p - q)^2", "3*(p - q)^2"):
    with budget.allowance(10**9):
        print(check(f"KL(Bernoulli(p), Bernoulli(q)) >= {bound}", "0 < p, q < 1"))
        print(budget._current.get().work)
"""
    outputs = {
        subprocess.check_output(
            [sys.executable, "-c", program], env={**os.environ, "PYTHONHASHSEED": seed}, text=True
        )
        for seed in "12"
    }
    [output] = outputs
    assert output.count("proved") == 2
