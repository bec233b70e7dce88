"""The prover knows a primitive by its record alone, so it is sound for records it never saw."""

import pytest

from derivations.engine.functions import FUNCTIONS, Function
from tests.derivations.engine.prover.test_soundness import prover_alone

STRANGERS = [
    Function(
        "poles(x)",
        domain="cos(x) != 0",
        derivative="1 + poles(x)^2",
        values={"0": "0", "pi": "0"},
        arb="tan",
    ),
    Function(
        "levels(x)",
        derivative="1/(1 + x^2)",
        values={"0": "0", "1": "pi/4"},
        bounds=(-2, 2),
        parity=-1,
        arb="atan",
    ),
    Function("grows(x)", derivative="exp(x)", values={"0": "0"}, bounds=(-1, None), arb="expm1"),
    Function("halved(x)", domain="x > 0", derivative="1/x", values={"1": "0"}, arb="log"),
    Function("flips(x)", domain="x != 0", derivative="0", values={"1": "1"}, arb="sgn"),
]


@pytest.fixture(autouse=True)
def _with_strangers(monkeypatch):
    for function in STRANGERS:
        monkeypatch.setitem(FUNCTIONS, function.name, function)


@pytest.mark.parametrize(
    ("claim", "given"),
    [
        ("Derivative(poles(x), x) >= 1", ["cos(x) != 0"]),
        ("Limit(poles(x)/x, x, 0) = 1", []),
        ("levels(-x) = -levels(x)", []),
        ("levels(-1) = -pi/4", []),
        ("levels(x) + levels(1/x) = pi/2", ["x > 0"]),
        ("levels(x) < x", ["x > 0"]),
        ("Limit(levels(x)/x, x, oo) = 0", []),
        ("grows(x) = exp(x) - 1", []),
        ("halved(x^2) = 2*halved(x)", ["x > 0"]),
    ],
)
def test_what_follows_from_a_record_is_proved(claim, given):
    assert prover_alone(claim, given, work=100_000)


@pytest.mark.parametrize(
    ("claim", "given"),
    [
        # A derivative says nothing across a pole, or across a gap in the domain.
        ("poles(x) = poles(x)", []),
        ("poles(x) >= x", ["x >= 0", "cos(x) != 0"]),
        ("levels(poles(x)) = x", ["cos(x) != 0"]),
        ("levels(x) + levels(1/x) = pi/2", ["x != 0"]),
        ("flips(x + 1) + sin(x)^2 + cos(x)^2 = 2", ["x != -1"]),
        # A function is continuous only in its domain.
        ("Limit((x - pi/2)*poles(x), x, pi/2) = 0", []),
        ("Limit(halved(x)/log(x), x, 0) = 0", []),
        # It takes two bounds to be bounded, and a bounded function may have a limit.
        ("Limit(grows(x)/x, x, oo) = 0", []),
        ("Limit(levels(x), x, oo) = 0", []),
        ("grows(-x) = -grows(x)", []),
    ],
)
def test_nothing_else_is(claim, given):
    assert not prover_alone(claim, given, work=100_000)
