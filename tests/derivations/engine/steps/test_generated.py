"""Whatever the formula, the working is right or the formula is refused for a reason."""

import random

import numpy as np
import pytest

from derivations import differentiate
from derivations.engine.syntax.errors import FormulaError
from tests.derivations.engine.steps.differences import last_line_at, slope

GIVEN = """
t > 0
0 < p < 1
z, w in reals(K)
y in simplex(K)
i, j in 1..K
s := sigma(x)
a := t*x + 1
r := sqrt(1 + x^2)
ratio := (p - t)/x
q := softmax(z)
m := Sum(z[j], j)/K
c[i] := z[i] - m
shadow := w[i]*z[i]
f(x) := x*exp(x)
"""
LEAVES = "x x t p 2 0.5 s a r z[i] z[j] z[1] w[i] y[i] q[i] q[j] m c[i] shadow dot(w,z) dot(z,z)"
SHAPES = [
    *("({0} + {1})", "({0} - {1})", "{0}*{1}", "{0}*{1}", "(-{0})", "(1 - {0})", "({0})^2"),
    *("{0}/(1 + ({1})^2)", "{0}/(1 + exp({1}))", "{0}/t", "t^({0})", "(1 - p)^({0})"),
    *("exp({0})", "sigma({0})", "tanh({0})", "f({0})", "sqrt(t + ({0})^2)", "Max(0, {0})^2"),
    *("log(t*exp({0}))", "log(p + ({0})^2, 2)", "log(sigma({0}))"),
    *("Sum({0}, i)", "Sum({0}*{1}, j)", "Sum({0}, (i, 2, K))"),
]


def formula(rng, depth):
    if not depth:
        return rng.choice(LEAVES.split())
    return rng.choice(SHAPES).format(formula(rng, depth - 1), formula(rng, rng.randrange(depth)))


def point(rng):
    size = rng.randint(1, 3)

    def vector(low):
        return np.array([rng.uniform(low, 1) for _ in range(size)])

    weights = vector(0.1)
    return {
        "K": size,
        "i": rng.randint(1, size),
        "j": rng.randint(1, size),
        "x": rng.uniform(-1, 1),
        "t": rng.uniform(0.5, 2),
        "p": rng.uniform(0.1, 0.9),
        "z": vector(-1),
        "w": vector(-1),
        "y": weights / weights.sum(),
    }


def confirm(seed, depth):
    """The number of points at which the result was compared with finite differences."""
    rng = random.Random(seed)
    text = formula(rng, depth)
    variable = rng.choice(["z[i]", "z[j]"] if set(text) & set("zqc") else ["x", "x", "t"])
    try:
        derivation = differentiate(text, variable, GIVEN)
    except FormulaError as error:
        assert "too long" in str(error), (text, variable)
        return 0
    assert all(step.reason and step.formula != step.before for step in derivation.steps)
    compared = 0
    for at in (point(rng) for _ in range(3)):
        if (expected := slope(text, variable, GIVEN, at)) is not None:
            compared += 1
            found = last_line_at(derivation, GIVEN, at)
            assert found == pytest.approx(expected, rel=1e-6, abs=1e-8), (text, variable, at)
    return compared


def test_results_agree_with_finite_differences():
    assert sum(confirm(seed, depth=2) for seed in range(20)) > 50
