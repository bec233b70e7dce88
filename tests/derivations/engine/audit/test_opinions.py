"""Claims that a careless second opinion would get wrong, handed straight to the audit."""

import sys

import pytest
import sympy
from sympy import Rational, exp

from derivations.engine.audit.effort import attempt
from tests.derivations.engine.audit.opinions import CONFIRMED, kind

VECTORS = "i, j in 1..K; z in reals(K); P, Q in simplex(K)"
MASK = "m(r) := Piecewise((1, Abs(r) <= d), (0, otherwise))"
_, X = sympy.ring("x", sympy.ZZ)


@pytest.mark.parametrize(
    "line",
    [
        # The domain
        "a = 1; log(1 + a*b) = log(1 + b); b >= 0; a > 0",
        "delta(sqrt(x^2 - x + 1), 1) = delta(x, 1)",
        f"Sum(z[i], i) = K*m; z[i] <= m <= z[j] for all i; {VECTORS}",
        f"z[i]^2 = z[i]; z[i] in {{0, i}} for all i; {VECTORS}",
        f"K <= 1000; {VECTORS}",
        "x > 1; 0 < x < oo",
        # Derivatives
        "Derivative(Piecewise((x*y, a*x = 0), (0, otherwise)), x, y) = 0; x > 0; a = 0",
        "Derivative(0^(x^2), x) = 0",
        "Derivative(Integral(0^(t^2), (t, 0, x)), x) = 0^(x^2)",
        "Derivative(Max(0, x), x) = 1; x >= 0",
        f"Derivative(Sum(P[i], i), P[j]) = 0; {VECTORS}",
        # Wrong at a point, or on a short stretch
        "(x^3 - x - 1)/(x^3 - x - 1) = 1",
        "((x - 3)^2 + (y - 7)^2)/((x - 3)^2 + (y - 7)^2) = 1",
        "x^5 - x != 1",
        "x*log(x) > -exp(-1); x > 0",
        "Min(x, -1e-9) = x; x < 0",
        "Piecewise((1, 5 < x < 5.0001), (0, otherwise)) = 0",
        # Wrong only at a larger size
        f"H(P) <= 4; {VECTORS}",
        f"Sum(z[i], i) = Sum(z[i], (i, 1, Min(K, 10))); {VECTORS}",
        f"Sum(z[i], i) <= 4; z[i] in {{0, 1}} for all i; {VECTORS}",
        "Sum(1/k, (k, 1, n)) < 5; n in counts",
        # Right in floating point
        "sigma(2000) = 1",
        "log(1 + exp(x)) + 1e-90 = x + log(1 + exp(-x))",
        "exp(pi*sqrt(163)) = 262537412640768744",
        "log(8, 2)/8 ~= 0.37",
        # No value
        "Limit((-1)^n, n, oo) = 1",
        "Limit(x*log(x), x, 0, '-') = 0",
        "Integral(x, (x, -oo, oo)) = 0",
        "Integral(x^(a - 1), (x, 0, 1)) = 1/a; a != 0",
        "Sum(g^k, (k, 0, oo)) = 1/(1 - g); -1 <= g < 1",
        "Sum((k - 300)/(k - 300)/2^k, (k, 0, oo)) = 2",
    ],
)
def test_a_false_claim_is_disputed(line):
    assert kind(line) == "disputed"


@pytest.mark.parametrize(
    "line",
    [
        "(exp(x) + x - 5)/(exp(x) + x - 5) = 1",
        "exp(x) + x != 5",
        "Limit(sigma(x - 1e200), x, oo) = 0",
        "Integral(exp(-(x - 1000)^2), (x, -oo, oo)) = 0",
        "Sum(1/(k*log(k)), (k, 2, oo)) - Sum(1/(k*log(k)), (k, 2, oo)) = 0",
    ],
)
def test_a_false_claim_with_no_counterexample_in_reach_is_not_confirmed(line):
    assert kind(line) not in CONFIRMED


@pytest.mark.parametrize(
    "line",
    [
        "a = 1; log(1 + a*b) = log(1 + b); b > 0; a > 0",
        f"z[i]^2 = i*z[i]; z[i] in {{0, i}} for all i; {VECTORS}",
        "Derivative(Piecewise((x*y, a*x = 0), (0, otherwise)), x, y) = 1; x > 0; a = 0",
        "Derivative(x^2*Piecewise((1, x > 0), (0, otherwise)), x) = 2*Max(x, 0)",
        "Derivative(m(r)*r^2/2 + (1 - m(r))*d*(Abs(r) - d/2), r) = Max(-d, Min(d, r)); d > 0; "
        + MASK,
        "Derivative(x^(3/2), x) = 3/2*sqrt(x); x >= 0",
        f"Derivative(Sum(Max(0, z[i])^2, i), z[j]) = 2*Max(0, z[j]); {VECTORS}",
        "sqrt(a/b)^2 = a/b; a*b > 0",
        "sigma(2000) < 1",
        "log(8, 2)/8 ~= 0.38",
        "Limit(1/log(x), x, oo) = 0",
        "Sum(3^k, (k, -oo, 0)) = 3/2",
    ],
)
def test_a_true_claim_is_confirmed(line):
    assert kind(line) in CONFIRMED


@pytest.mark.parametrize(
    "line",
    [
        "Derivative(Abs(x)^2 + Max(x, 1e-200), x) = 0; x = 0",
        "Derivative(Max(0, x)^2 + sigma(1e200*x), x) = 1e200/4; x = 0",
        "Limit(sqrt(log(x) - 1000)/x, x, oo) = 0",
        "Limit(Min(x, 1e200), x, oo) = 1e200",
        "Limit(Sum(1/2^k, (k, 0, n)), n, oo) = 2",
        "x != 0; y in {1/x}",
        "exp(exp(exp(exp(x)))) > 1",
        "n^n^n >= 0; n in counts",
        "(1 - 1e-9)^1e9 ~= 0.368",
    ],
)
def test_a_true_claim_at_the_extremes_is_not_disputed(line):
    assert kind(line) != "disputed"


def test_symbolic_means_that_both_sides_were_shown_to_have_a_value():
    assert kind("(exp(x) + 1)/(exp(x) + 1) = 1") == "symbolic"
    assert kind("(exp(x) - x)/(exp(x) - x) = 1") == "numeric"


def test_nothing_is_confirmed_on_an_empty_domain():
    assert kind("x = x; x^2 < 0") == "none"


def forever():
    while True:
        sympy.expand((sympy.Dummy() + 1) ** 2)


@pytest.mark.parametrize(
    "work",
    [
        forever,
        lambda: attempt(10**12, forever) or forever(),
        lambda: sympy.factor(exp(10**6 * sympy.Dummy()) - 2),
        lambda: (X**60 + 3**5000).gcd(X**59 + 5**5000),
        lambda: Rational(2, 3) ** 10**7,
        lambda: sympy.sqrt(2**9001 + 1),
        lambda: sympy.isprime(2**4423 - 1),
        lambda: exp(sympy.Float(2) ** 10**6),
    ],
)
def test_work_without_end_is_stopped_and_a_debuggers_tracer_is_put_back(work):
    tracer = sys.gettrace()
    assert attempt(20_000, work) is None
    assert sys.gettrace() is tracer
    assert attempt(20_000, sympy.expand, (sympy.Symbol("x") + 1) ** 2) is not None
