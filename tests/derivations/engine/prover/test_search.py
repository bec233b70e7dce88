"""The search by itself: what it finds, what it says, and that it never refutes a true claim."""

import decimal
import random
from contextlib import suppress
from fractions import Fraction
from functools import reduce

import pytest
import sympy

from derivations import check, derive
from derivations.engine.prover import checker
from derivations.engine.prover.budget import allowance
from derivations.engine.prover.claims import read_side
from derivations.engine.prover.evaluator import Evaluator
from derivations.engine.prover.obstacles import Stuck
from derivations.engine.prover.search.counterexamples import Refuter
from derivations.engine.prover.search.enclosures import Encloser
from derivations.engine.prover.search.tails import Tail
from derivations.engine.semantics import terms
from derivations.engine.semantics.given import Given
from derivations.engine.syntax.parser import parse
from handouts.cli import main

SIMPLEX = "P, Q in simplex(K)"
CUBIC = "(x^3 - x - 1)"


@pytest.fixture
def search(monkeypatch):
    """`check` with no prover, no clock and no cache. The given lines follow a `|`."""
    monkeypatch.setattr(checker.Prover, "proves", lambda prover: False)
    monkeypatch.setattr(checker, "SECONDS", 1000)
    monkeypatch.setattr(checker, "_check_link", checker._check_link.__wrapped__)

    def verdict(line):
        claim, *given = line.split(" | ")
        return check(claim, given)

    return verdict


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("x^5 - x != 1", "at x = 1.1673039...: both sides are 1"),
        (f"{CUBIC}/{CUBIC} = 1", "at x = 1.3247179...: the left side is undefined (division by 0)"),
        ("Sum(1/k, (k, 1, n)) < 5 | n in counts", "at n = 83: the left side is 5.00207 and"),
        (f"H(P) <= 4 | {SIMPLEX}", "at K = 55, P = (1/55, 1/55, 1/55, ..., 1/55): the left side"),
        ("P[1] > 1e-20 | P in simplex(2)", "at P = (1e-30, 1 - 1e-30): the left side is 1e-30"),
        ("Limit((-1)^n, n, oo) = 1", "the even and the odd terms have different limits"),
        ("Sum(1/(k*(k + 1)), (k, 1, oo)) = 100", "is between 0.999999 and 1.00001 and the right"),
        ("Sum(1/(k*log(k)), (k, 2, oo)) < 100", "the series diverges"),
        ("exp(-1) < 0.3678", "the left side is 0.367879 and the right side is 0.3678"),
        (
            "exp(1) = 2.718281828",
            "the left side is 2.71828182846 and the right side is 2.718281828",
        ),
        ("2.0625 ~= 2.062", "the left side is 2.0625, which rounds to 2.063, not 2.062"),
        ("-log(2) ~= -0.70", "the left side is -0.693147..., which rounds to -0.69, not -0.70"),
        ("exp(1000) ~= 1.5", "the left side is 1.97007e+434, which does not round to 1.5"),
        ("exp(exp(exp(x))) = 3 | x > 4", "the left side is too hard to evaluate"),
        ("sin(x + y) = sin(x) + sin(y)", "at x = 1, y = 1: the left side is 0.909297 and"),
        ("sin(2*x) > -1", "at x = 3*pi/4: both sides are -1"),
        ("x = 0 | sin(x) = 0", "at x = pi: the left side is 3.14159"),
        ("x < 0 | sin(x) = 1/2", "at x = pi/6: the left side is 0.523599"),
        ("sin(x)/cos(x)*cos(x) = sin(x)", "at x = pi/2: the left side is undefined"),
        ("sin(x) != 1/3", "at x = 0.33983690...: both sides are 0.333333"),
        ("sin(n) < 0.9999 | n in counts", "at n = 33: the left side is 0.999912"),
        ("Sum(sin(1/k), (k, 1, oo)) < 100", "the series diverges"),
        ("Sum(sin(k)/k^2, (k, 1, oo)) = 2", "is between 1.01296 and 1.01496"),
    ],
)
def test_a_refutation_says_where_and_why(search, line, message):
    verdict = search(line)
    assert verdict.status == "refuted"
    assert message in verdict.message


@pytest.mark.parametrize(
    "line",
    [
        # Roots
        "x*exp(x) != 1",
        f"{CUBIC}^2 > 0",
        f"H(P) != 1 | {SIMPLEX}",
        f"Derivative(Abs({CUBIC}), x)^2 >= 0",
        # The worst point
        "x*sigma(x) > -0.278",
        "(1 - x)^2 + 100*(y - x^2 - 0.3)^2 > 0.001",
        "Sum(1/k^s, (k, 1, oo)) < 100 | s > 1",
        # Large sizes and tiny entries
        "Sum(1/k, (k, 1, n)) < 10 | n in counts",
        "Sum(1/sqrt(k), (k, 1, n)) < 50 | n in counts",
        "Sum(0.999^k, (k, 0, n)) < 900 | n in counts",
        "(1 + 1/n)^n < 2.718 | n in 1..N",
        f"H(P) <= 10 | {SIMPLEX}",
        f"KL(P, Q) <= 10 | {SIMPLEX}",
        # Limits, series and integrals
        "Limit((-1)^(n^2), n, oo) = 1",
        "Limit((-1 - 1/n)^n, n, oo) = exp(1)",
        "Limit(Sum((-1)^k, (k, 0, n)), n, oo) = 1",
        "Limit(Abs(x)/x, x, 0) = 1",
        "Limit(exp(x)*(sqrt(1 + exp(-x)) - 1), x, oo) = 1",
        "Sum((-1)^k/k, (k, 1, oo)) = log(2)",
        "Sum(exp(-k^2), (k, -oo, oo)) = sqrt(pi)",
        "Sum(1/Product(j, (j, 1, k)), (k, 0, oo)) = 2.718",
        "Product(1 - 1/k^2, (k, 2, oo)) = 1",
        "Integral(exp(-x^2), (x, 1, oo)) = sqrt(pi)/2",
    ],
)
def test_a_false_claim_is_refuted(search, line):
    assert search(line).status == "refuted"


@pytest.mark.parametrize(
    "line",
    [
        # A change of sign without a root
        "1/(x^3 - 2) != 0 | x^3 != 2 | 1 < x < 2",
        "Piecewise((x^3 - 2 + 1e-40, x^3 >= 2), (x^3 - 2 - 1e-40, otherwise)) != 0",
        f"{CUBIC} + delta(x^3, x + 1) != 0",
        # A root that is not in the domain
        "x^5 - x != 1 | x in counts",
        "x^5 - x != 1 | x + n = 1 | n in counts",
        "x^5 - x != 1 | 2*x^5 != 2*x + 2",
        # A root that is not real
        "x^2 + Piecewise((Abs(x - sqrt(y)), y > 0), (0, otherwise)) >= 0 | y = -2",
        # Nearly a root, and nearly a kink
        f"{CUBIC}^2 + 1e-60 > 0",
        f"Derivative(Max({CUBIC}, 0)^2, x) = 2*Max({CUBIC}, 0)*(3*x^2 - 1)",
        # Every entry meets its condition
        "m >= 1 | i in 1..300 | y in onehot(300) | y[i] <= m for all i",
        "K <= 10 | i in 1..K | P in simplex(K) | P[i] >= 0.1 for all i",
        # Series that converge slowly, backwards, or only after a long while
        "Sum(3^k, (k, -oo, 0)) = 3/2",
        "Sum((-3)^k, (k, -oo, -1)) = -1/4",
        "Sum(1/(k*(k - 1)), (k, -oo, -1)) = 1",
        "Sum(1/k^1.001, (k, 1, oo)) > 1000",
        "Sum((-1)^k/(k + (-1)^k), (k, 2, oo)) = log(2) - 1",
        "Sum((1 + (-1)^k)/2^k, (k, 0, oo)) = 8/3",
        "Sum(delta(k, 10^12), (k, 0, oo)) = 1",
        "Product(1 - 1/k, (k, 2, oo)) = 0",
        # Limits that cancel, creep, or only seem to alternate
        "Limit(exp(x)*(sqrt(1 + exp(-x)) - 1), x, oo) = 1/2",
        "Limit(sigma(z)*(1 - sigma(z))*exp(z), z, oo) = 1",
        "Limit(exp(exp(x))*log(1 + exp(-exp(x))), x, oo) = 1",
        "Limit(1/log(log(x)), x, oo) = 0",
        "Limit(x/(x + 10^100), x, oo) = 1",
        "Limit((-1)^(2*n), n, oo) = 1",
        "Limit((-1)^(n^2 + n), n, oo) = 1",
        "Limit(Sum(k, (k, -n, n)), n, oo) = 0",
        "Limit(Sum(1/k, (k, 1, n)), n, oo) = Limit(log(n), n, oo)",
        # A condition that intervals cannot settle
        "Limit(Piecewise((1, log(4) > 2*log(2)), (1/x, otherwise)), x, oo) = 0",
        # Integrals with a narrow peak, or reversed limits
        "Integral(exp(-(x - 1000)^2), (x, -oo, oo)) = sqrt(pi)",
        "Integral(1/x^2, (x, oo, 1)) = -1",
        # Functions that swing for ever
        "sin(pi*n) = 0 | n in counts",
        "sin(exp(exp(x))) <= 1",
        "Limit(x*sin(1/x), x, 0) = 0",
        "Limit((1 - cos(x))/x^2, x, 0) = 1/2",
        "Limit(x + sin(x), x, oo) = oo",
        "Sum(sin(k)/k, (k, 1, oo)) = (pi - 1)/2",
        "Sum(sin(pi*k), (k, 1, oo)) = 0",
        "Sum((-1)^k*cos(pi*k)/k^2, (k, 1, oo)) = pi^2/6",
        "Integral(sin(x^2), (x, 0, oo)) = sqrt(pi/8)",
        "Integral(sin(1000*x)^2, (x, 0, pi)) = pi/2",
        "Integral(log(sin(x)), (x, 0, pi)) = -pi*log(2)",
    ],
)
def test_a_true_claim_is_not_refuted(search, line):
    assert search(line).status in ("tested", "undecided")


@pytest.mark.parametrize(
    "line",
    [
        "Limit(sin(x), x, oo) <= 1",
        "Limit(sin(pi/x), x, 0) = 0",
        "Limit(cos(2*pi*x), x, oo) = 1",
        "Limit(1/(x*sin(x)), x, oo) = 0",
        "Limit(x*(1 + sin(x)), x, oo) = oo",
        "Limit(exp(x*(sin(x) - 1)), x, oo) = 0",
        "Limit(delta(sin(1/x), 0), x, 0) = 0",
        "Integral(sin(x), (x, -oo, oo)) = 0",
    ],
)
def test_what_swings_for_ever_does_not_pass_for_a_value(search, line):
    assert search(line).status in ("refuted", "undecided")


def test_a_root_is_handed_over_exactly_or_to_sure_digits(search):
    x = sympy.Symbol("x")
    assert search("x^5 - x != 1").counterexample == {"x": sympy.rootof(x**5 - x - 1, 0)}
    assert abs(search("x*exp(x) != 1").counterexample["x"] - sympy.LambertW(1)) < 1e-16


LEAVES = ["x", "x", "1/x", "log(x)", "exp(-x)", "sqrt(x)", "x - 30", "2", "-1", "1/2", "log(3)"]
FORMS = [
    *("{} + {}", "{} - {}", "{}*{}", "{}/{}", "{}^{}", "{}^2", "{}^(-3)", "sqrt({})"),
    *("exp(-{})", "log({})", "Abs({})", "Min({}, {})", "Derivative({}, x)"),
    *("sin({})", "cos({})"),
    "Piecewise(({}, x > 50), ({}, otherwise))",
]


def formula(rng, depth):
    if not depth:
        return f"({rng.choice(LEAVES)})"
    return f"({rng.choice(FORMS).format(formula(rng, depth - 1), formula(rng, depth - 1))})"


def test_bounds_on_a_tail_hold_all_along_it():
    rng, bounded = random.Random(0), 0
    for _ in range(160):
        text, start = formula(rng, rng.randint(1, 3)), rng.choice((16, 100))
        term = read_side(parse(text), Given())
        with suppress(Stuck), allowance(20_000):
            tail = Tail(Encloser({}), terms.variable("x"), start)
            numbers, (steady, factor, scale) = tail.reals, tail(term)
            for x in (start, Fraction(2 * start + 1, 2), 10 * start, 10**6):
                logs = (x, numbers.log(x), numbers.log(numbers.log(x)))
                size = numbers.exp(reduce(numbers.add, map(numbers.multiply, scale, logs)))
                bounds = numbers.add(steady, numbers.multiply(factor, size))
                assert numbers.overlap(Evaluator({"x": x})(term), bounds) is not None, (text, x)
            bounded += 1
    assert bounded > 80


@pytest.mark.parametrize("fault", [decimal.Overflow, ValueError])
def test_a_fault_of_the_search_is_no_verdict(search, monkeypatch, tmp_path, capsys, fault):
    def fail(*arguments):
        raise fault

    monkeypatch.setattr(Refuter, "search", fail)
    with pytest.raises(fault):
        search("x + x = 2*x")
    with pytest.raises(fault):
        derive("x + x\n= 2*x")
    sheet = tmp_path / "quiz.md"
    sheet.write_text("# Quiz\n\n```derive show\nx + x\n= 2*x\n```\n", encoding="utf-8")
    assert main(["check", str(sheet), "--format", "latex"]) == 70
    assert "in fail" in capsys.readouterr().err
