"""Derivatives by a vector or a matrix end as the textbook's do, in a few proved lines."""

import pytest

from derivations import FormulaError, differentiate
from derivations.engine.syntax.source import to_text

DATA = ["X in reals(n, d)", "y in reals(n)", "w in reals(d)", "i in 1..n"]
LOGISTIC = [*DATA, "p := sigma(X @ w)", "L := -Sum(y[i]*log(p[i]) + (1 - y[i])*log(1 - p[i]), i)"]
OFF_THE_KINKS = [*DATA, "y[i]*(X @ w)[i] != 1 for all i"]
NETWORK = [
    *("W1 in reals(m, d)", "W2 in reals(K, m)", "b in reals(m)", "x in reals(d)", "y in reals(K)"),
    *("f in functions", "z := W1 @ x + b", "h := f(z)", "r := W2 @ h - y", "L := norm(r)^2/2"),
]
CLASSES = ["W in reals(K, d)", "x in reals(d)", "y in onehot(K)", "z := W @ x", "p := softmax(z)"]
HINGE = "-X.T @ (y*indicator(y*(X @ w) < 1))"


@pytest.mark.parametrize(
    ("formula", "variable", "given", "ending"),
    [
        ("norm(X @ w - y)^2", "w", DATA, "2*X.T @ (X @ w - y)"),
        ("Sum((y[i] - X[i].T @ w)^2, i)", "w", DATA, "2*X.T @ (X @ w - y)"),
        ("norm(X @ w - y)^2 + lambda*norm(w)^2", "w", DATA, "2*X.T @ (X @ w - y) + 2*lambda*w"),
        ("L", "w", LOGISTIC, "X.T @ (p - y)"),
        ("grad(L, w)", "w", LOGISTIC, "X.T @ diag(p*(1 - p)) @ X"),
        ("p", "z", ["z in reals(K)", "p := softmax(z)"], "diag(p) - p @ p.T"),
        ("-y.T @ log(p)", "W", CLASSES, "(p - y) @ x.T"),
        ("L", "W2", NETWORK, "r @ h.T"),
        ("L", "W1", NETWORK, "(f'(z)*(W2.T @ r)) @ x.T"),
        ("log(det(A))", "A", ["A in reals(n, n)", "det(A) > 0"], "inv(A).T"),
        ("log(det(A))", "A", ["A in spd(n)"], "inv(A)"),
        ("Sum(Max(0, 1 - y[i]*(X @ w)[i]), i)", "w", OFF_THE_KINKS, HINGE),
        ("Sum(relu(1 - y*(X @ w)))", "w", OFF_THE_KINKS, HINGE),
    ],
)
def test_it_ends_as_the_textbook_does(formula, variable, given, ending):
    worked = differentiate(formula, variable, given)
    assert to_text(worked.steps[-1].formula) == ending
    assert worked.status == "proved"
    assert 2 <= len(worked.steps) <= 8
    assert all(step.reason for step in worked.steps)


@pytest.mark.parametrize(
    ("formula", "variable", "given", "message"),
    [
        (
            "log(det(A))",
            "A",
            ["A in reals(n, n)"],
            "[[0]], n = 1. Add to `given`: `det(A) > 0`.",
        ),
        ("Sum(relu(1 - y*(X @ w)))", "w", DATA, "`y[i]*(X @ w)[i] != 1 for all i`"),
        ("norm(w)", "w", DATA, "`norm(w) != 0`"),
    ],
)
def test_a_refusal_names_the_line_that_mends_it(formula, variable, given, message):
    with pytest.raises(FormulaError) as refusal:
        differentiate(formula, variable, given)
    assert message in str(refusal.value)
