"""What matrix notation means, against NumPy, and what is said where it has no meaning."""

import numpy as np
import pytest

from derivations import FormulaError, check, derive
from derivations.engine.prover.evaluator import Array, Evaluator
from derivations.engine.prover.intervals import Arithmetic
from derivations.engine.semantics.given import Given
from derivations.engine.semantics.meaning import value_of
from derivations.engine.semantics.terms import Term, number
from derivations.engine.syntax.parser import parse

DECLARED = ["A, B in reals(n, n)", "X in reals(n, d)", "x, y in reals(n)", "w in reals(d)"]
_integers = np.random.default_rng(0).integers
A, B, X = _integers(-5, 6, (3, 3)), _integers(-5, 6, (3, 3)), _integers(-5, 6, (3, 2))
x, y, w = np.array([2, -1, 3]), np.array([1, 4, -2]), np.array([3, -2])
ARRAYS = {"A": A, "B": B, "X": X, "x": x, "y": y, "w": w}
inv = np.linalg.inv

MEANINGS = {
    "(A @ B.T*A) @ x": (A @ B.T * A) @ x,
    "x.T @ X": x @ X,
    "x @ w.T - outer(y, w)": np.outer(x - y, w),
    "x @ (x.T @ y)": x * (x @ y),
    "inv(X.T @ X + eye(d)) @ X.T @ y": inv(X.T @ X + np.eye(2)) @ X.T @ y,
    "det(A) + trace(B)": np.linalg.det(A) + np.trace(B),
    "matrix_power(A, 7) + matrix_power(B, 0)": np.linalg.matrix_power(A, 7) + np.eye(3),
    "diag(diag(A)*x)": np.diag(np.diag(A) * x),
    "norm(x) + norm(y, 1) + norm(X)": np.linalg.norm(x) + 7 + np.linalg.norm(X),
    "mean(X) + Sum(x) + Max(y) + 10*Min(y) + argmin(x)": X.mean() + 4 + 4 - 20 + 2,
    "softmax(X)": np.exp(X) / np.exp(X).sum(axis=1, keepdims=True),
    "X + ones(n) @ w.T + zeros(n, d)": X + w,
    "indicator(x > 0 and y > 0)": np.array([1, 0, 0]),
    "grad(log(det(A)^2), A)": 2 * inv(A).T,
    "grad(x.T @ inv(A) @ y, A)": -np.outer(inv(A).T @ x, inv(A) @ y),
    "grad(Max(x), x)": np.array([0, 0, 1]),
    "jacobian(X @ w, w)": X,
    "hessian(norm(X @ w - y)^2, w)": 2 * X.T @ X,
}


def evaluated(text, given):
    point = {name: Array(a.shape, tuple(map(int, a.flat))) for name, a in ARRAYS.items()}
    evaluator = Evaluator({**point, "n": 3, "d": 2})

    def entries(value):
        if isinstance(value, Term):
            return float(Arithmetic(20).enclosed(evaluator(value)).low)
        return [entries(value.row(number(n + 1))) for n in range(evaluator(value.spans[0][1]))]

    return entries(value_of(parse(text), Given.read(given)))


@pytest.mark.parametrize(("text", "expected"), MEANINGS.items())
def test_a_formula_means_what_numpy_computes(text, expected):
    written = [*(f"{name} := {a.tolist()}" for name, a in ARRAYS.items()), "n := 3", "d := 2"]
    for given in (DECLARED, written):
        np.testing.assert_allclose(evaluated(text, given), expected, atol=1e-12)


@pytest.mark.parametrize(
    ("claim", "message"),
    [
        ("X @ x = y", r"a matrix \(n by d\) by a vector \(length n\)"),
        ("x @ y = 1", r"`x.T @ y` for the dot product, or `x @ y.T`"),
        ("x + w = x", r"a vector \(length n\) and a vector \(length d\)"),
        ("X + w = X", r"a matrix \(n by d\) and a vector \(length d\)"),
        ("X*w = y", r"the matrix product is `A @ B`"),
        ("x = x.T", r"a vector \(length n\) and a row \(length n\)"),
        ("x = 1", r"a vector \(length n\), and the right side is a number"),
        ("A > 0", "compares numbers"),
        ("det(X) = 0", r"a square matrix, not a matrix \(n by d\)"),
        ("C @ D = D @ C", r"`C in reals\(n, n\)`"),
        ("det(C*D) = det(C)*det(D)", r"`C in reals\(n, n\)`"),
        ("grad(A @ x, x) = A", "jacobian"),
        ("norm(A, 2) = 1", "a vector and a number"),
        ("eye(k) = eye(k)", "`k in counts`"),
        ("t => 0", "write `>=`"),
        ("round(t) = 1", "built in. Define it"),
        ("h(t) = 1", "`h in functions`"),
    ],
)
def test_an_error_says_what_does_not_fit(claim, message):
    with pytest.raises(FormulaError, match=message):
        check(claim, DECLARED)


@pytest.mark.filterwarnings("ignore:.*not a transpose")
@pytest.mark.parametrize(
    ("claim", "advice"),
    [("(A*B).T = B.T @ A.T", "`A @ B`"), ("A^-1 @ A = eye(n)", "`inv(A)`"), ("A^T = A.T", "`A.T`")],
)
def test_a_refuted_entrywise_claim_names_the_matrix_operation(claim, advice):
    assert advice in check(claim, DECLARED).message.partition("entrywise")[2]


def test_the_new_names_stay_free():
    assert check("T*det + norm*and + or - not = or - not + and*norm + det*T")
    assert check("trace(2) + mean = 5 + mean", ["trace(x) := x + 3"])


def test_for_all_takes_any_relation():
    given = ["i, j in 1..n", "x, y in reals(n)", "x[i] <= y[i] for all i"]
    assert check("x[j] = y[j]", given).status == "refuted"
    assert check("Sum(x) <= Sum(y)", given).status != "refuted"


def test_solving_takes_an_equation_a_line():
    steps = derive("2*x = 4\n<=> x = 2\n=> x^2 = 4").steps
    assert [step.claim for step in steps] == ["2*x = 4 <=> x = 2", "x = 2 => x^2 = 4"]
    with pytest.raises(FormulaError, match="every step starts with one of them"):
        derive("2*x = 4\n<=> x = 2\n= 1 + 1")
