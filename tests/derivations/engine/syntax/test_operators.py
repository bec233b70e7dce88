"""Substituting respects every binder, and shapes agree with meanings."""

import pytest

from derivations.engine.semantics.given import Given
from derivations.engine.semantics.meaning import scope_of
from derivations.engine.semantics.shapes import Shapes
from derivations.engine.syntax.operators import BINDERS, GRADIENTS, OPTIMA, free_names, substitute
from derivations.engine.syntax.parser import parse
from derivations.engine.syntax.source import to_text

# A formula, the value of `a`, and the result.
SUBSTITUTIONS = [
    ("Sum(a*i, (i, 1, a))", "i", "Sum(i*k, (k, 1, i))"),
    ("Sum(a, (a, 1, a))", "3", "Sum(a, (a, 1, 3))"),
    ("Product(a*j, (j, 1, i), (i, 1, 2))", "i", "Product(Product(i*j, (j, 1, k)), (k, 1, 2))"),
    ("Expectation(a*x, x, a)", "x", "Expectation(x*i, i, x)"),
    ("Integral(a*t, (t, 0, a))", "t", "Integral(t*i, (i, 0, t))"),
    ("Limit(a*t, t, a, '+')", "t", "Limit(t*i, i, t, '+')"),
    ("Subs(a^2, a, a + 1)", "2", "Subs(a^2, a, 2 + 1)"),
    ("Subs(z[1]*a, z[a], 0)", "2", "Subs(z[1]*2, z[2], 0)"),
    ("Derivative(a^3, a)", "t", "Derivative(t^3, t)"),
    ("Derivative(a^3, a, 2)", "5", "Subs(Derivative(a^3, a, 2), a, 5)"),
    ("Derivative(a*t, a)", "t", "Subs(Derivative(a*t, a), a, t)"),
    *((f"{f}(a*x^2, x)", "x", f"{f}(x*i^2, i)") for f in OPTIMA),
    *((f"{f}(a^3, a)", "5", f"Subs({f}(a^3, a), a, 5)") for f in GRADIENTS),
    ("a[j]", "W[i]", "W[i, j]"),
]


@pytest.mark.parametrize(("formula", "value", "result"), SUBSTITUTIONS)
def test_nothing_is_captured(formula, value, result):
    assert to_text(substitute(parse(formula), {"a": parse(value)})) == result


def test_every_binder_is_tried():
    assert {formula.partition("(")[0] for formula, _, _ in SUBSTITUTIONS} >= set(BINDERS)


def test_an_inner_range_sees_the_outer_index():
    assert free_names(parse("Sum(x[j], (j, 1, i), (i, 1, K))")) == {"x", "K"}


GIVEN = Given.read(
    """
    z in reals(K)
    W in reals(K, D)
    i in 0..N
    c[i] := i^2
    u[n] := n
    p := softmax(z)
    f(v) := exp(v)/2
    g in functions
    S in spd(K)
    """
)


@pytest.mark.parametrize(
    ("formula", "rank"),
    [
        *((text, 0) for text in ("x", "W[1, 2]", "H(p)", "f(1)", "Sum(c[i], i)")),
        *((text, 1) for text in ("-z/2", "W[1]", "c", "u", "p", "Bernoulli(q)", "sin((1, 2, 3))")),
        *((text, 2) for text in ("f(W)", "Max(0, W)", "((1, 2, 3), (4, 5, 6))", "(z, p)")),
        *((text, 0) for text in ("z.T @ S @ z", "det(S)", "Max(z)", "argmax(z)", "Sum(W)")),
        *((text, 1) for text in ("z.T @ W", "W.T @ z", "diag(S)", "g'(z)", "indicator(z > 0)")),
        *(
            (text, 1)
            for text in ("grad(norm(z), z)", "argmin(norm(z), z)", "Sum(i*z, i)", "[[1, 2]]")
        ),
        *((text, 2) for text in ("z @ W[1].T", "jacobian(W.T @ z, z)", "hessian(mean(z), z)")),
        *((text, 2) for text in ("inv(S) @ W", "diag(z)", "ones(D, K)", "softmax(W)", "W.T")),
    ],
)
def test_a_shape_has_the_ranges_of_the_meaning(formula, rank):
    scope = scope_of(GIVEN)
    spans = tuple(each and scope.span(each) for each in Shapes(GIVEN).of(parse(formula)))
    assert spans == getattr(scope.value(parse(formula)), "spans", ())
    assert len(spans) == rank
