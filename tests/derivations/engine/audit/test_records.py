"""The audit reads any function from its record, and a periodic one does not mislead it."""

import pytest

from derivations.engine.functions import FUNCTIONS, Action, Function
from tests.derivations.engine.audit.opinions import CONFIRMED, kind

NEW = [
    Function("ramp(z) := Max(0, z)"),
    Function("slant(x) := sin(x)/cos(x)", sympy="tan"),
    Function("step(x) := x/Abs(x)", sympy="sign"),
    Function("arch(x)", domain="1 - x^2 > 0", derivative="1/sqrt(1 - x^2)", sympy="asin"),
    Function("spread(z) := Sum(sigma(z))/pi", action=Action.VECTORS_TO_NUMBER),
]


@pytest.fixture(autouse=True)
def _with_new_records(monkeypatch):
    for record in NEW:
        monkeypatch.setitem(FUNCTIONS, record.name, record)


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("Derivative(sin(x^2), x) = 2*x*cos(x^2)", "symbolic"),
        (
            "Derivative(Sum(cos(z[i]), i), z[j]) = -sin(z[j]); i, j in 1..K; z in reals(K)",
            "symbolic",
        ),
        ("sin(pi/6) = 1/2", "symbolic"),
        ("sin(x)^2 + cos(x)^2 = 1", "numeric"),
        ("sin(x) <= 1", "numeric"),
        ("Integral(sin(x), (x, 0, pi)) = 2", "numeric"),
        ("Limit(sin(x)/x, x, 0) = 1", "numeric"),
        ("Limit(sin(x)/x, x, oo) = 0", "numeric"),
        ("ramp(x) - ramp(-x) = x", "symbolic"),
        ("slant(pi/4) = 1", "symbolic"),
        ("arch(1/2) = pi/6", "symbolic"),
        ("spread((0, 0)) = sigma(1/pi); sigma(t) := t", "symbolic"),
    ],
)
def test_a_true_claim_is_confirmed(line, expected):
    assert kind(line) == expected


@pytest.mark.parametrize(
    "line",
    [
        "Derivative(cos(x), x) = sin(x)",
        "sin(x) < 1",
        "sin(x)/sin(x) = 1; x > 0",
        "sin(x/x) = sin(1)",
        "sqrt(sin(x))^2 = sin(x)",
        "Derivative(sin(Abs(x)), x) = Derivative(sin(Abs(x)), x)",
        "Integral(sin(x), (x, 0, pi)) = 1",
        "ramp(x) = x",
        "slant(x) = slant(x)",
        "step(x)*x = Abs(x)",
        "arch(x) = arch(x); 0 <= x <= 1",
    ],
)
def test_a_false_claim_is_disputed(line):
    assert kind(line) == "disputed"


@pytest.mark.parametrize(
    "line",
    [
        "sin(x)/sin(x) = 1; 100 < x < 200",
        "Limit(sin(pi*x), x, oo) = 0",
        "Limit(sin(pi/x), x, 0) = 0",
        "Limit(sin(x), x, oo) - Limit(sin(x), x, oo) = 0",
        "Limit(x*sin(x), x, oo) = oo",
        "Integral(sin(x), (x, -oo, oo)) = 0",
        "Integral(Abs(sin(x)), (x, 0, 3*pi)) = 2",
        "Integral(sqrt(sin(x))^2, (x, 0, 4*pi)) = 0",
        "0*Sum(sin(k), (k, 0, oo)) = 0",
    ],
)
def test_a_claim_that_fails_in_another_period_is_not_confirmed(line):
    assert kind(line) not in CONFIRMED


@pytest.mark.parametrize(
    "line",
    [
        "Integral(Abs(sin(x)), (x, 0, 3*pi)) = 6",
        "Integral(1/(2 + cos(x)), (x, 0, 4*pi)) = 4*pi/sqrt(3)",
        "Integral((1 - cos(x))/x^2, (x, 0, oo)) = pi/2",
        "Limit(sin(x/1e200)/x + cos(1e200/x), x, oo) = 1",
        "Limit(x*sin(1/x), x, 0) = 0",
        "Sum(sin(k)/k, (k, 1, oo)) = (pi - 1)/2",
        "Derivative(Piecewise((x^2*sin(1/x), x != 0), (0, otherwise)), x) = 0; x = 0",
        "sin(exp(exp(x))) <= 1",
        "slant(1e200/3)*cos(1e200/3) = sin(1e200/3)",
    ],
)
def test_a_true_claim_is_not_disputed(line):
    assert kind(line) != "disputed"
