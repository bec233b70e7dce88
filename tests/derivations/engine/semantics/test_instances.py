"""Putting numbers in leaves the value as it was."""

import pytest

from derivations import check
from derivations.engine.semantics.given import Given
from derivations.engine.semantics.instances import with_numbers
from derivations.engine.syntax.parser import parse
from derivations.engine.syntax.source import to_text

GIVEN = Given.read(
    """
    i in 1..2
    m in 1..n
    p := 1/4
    q := 2*a
    L := p^2 + a
    M := q^2
    k := 2
    z := (5, 7)
    w in reals(2)
    """
)
VALUES = {"a": "-3", "x": "1/2", "n": "20", "p": "1/4", "k": "2", "z": "(5, 7)"}


@pytest.mark.parametrize(
    ("formula", "filled"),
    [
        ("a^a - x^x/x", "(-3)^(-3) - (1/2)^(1/2)/(1/2)"),
        ("Derivative(a*x^2, x)", "Subs(Derivative(-3*x^2, x), x, 1/2)"),
        ("Sum(Derivative(y^i, y), i)", "Derivative(y^1, y) + Derivative(y^2, y)"),
        ("Sum(Derivative(w[1], w[i]), i)", "Derivative(w[1], w[1]) + Derivative(w[1], w[2])"),
        ("Sum(Subs(w[1], w[i], a), i)", "Subs(w[1], w[1], -3) + Subs(w[1], w[2], -3)"),
        ("Limit(L, p, 0)", "Limit(L, p, 0)"),
        ("Subs(M, q, 1)", "Subs(M, q, 1)"),
        ("Derivative(M, q)", "Derivative(M, q)"),
        ("Sum(z[k], (k, 1, y))", "Sum(z[k], (k, 1, y))"),
        ("Sum(m, m)", "Sum(m, (m, 1, 20))"),
    ],
)
def test_the_value_stays(formula, filled):
    values = {name: parse(value) for name, value in VALUES.items()}
    assert to_text(with_numbers(parse(formula), GIVEN, values)) == filled
    assert check(f"{formula} = {filled}", GIVEN.at(values) + Given.read("y in 1..2"))
