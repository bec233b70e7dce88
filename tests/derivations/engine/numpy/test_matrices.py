"""Matrices, the usual functions and sequences, against NumPy written by hand."""

import math

import numpy as np
import pytest
from numpy.linalg import det, inv, matrix_power, norm, slogdet, solve
from scipy.special import expit, softmax

from derivations import FormulaError, check_gradient, differentiate, to_numpy

GIVEN = [
    "X in reals(n, d)",
    "A, B in reals(d, d)",
    "W in reals(d, m)",
    "Y in reals(n, m)",
    "y in reals(n)",
    "w, v in reals(d)",
    "i in 1..n",
    "p := sigma(X @ w)",
    "L := -Sum(y[i]*log(p[i]) + (1 - y[i])*log(1 - p[i]), i)",
]


def hessian_by_hand(X, w, **_):
    return X.T @ (X * (expit(X @ w) * expit(-X @ w))[:, None])


BY_HAND = {
    "A @ B @ w": lambda A, B, w, **_: A @ B @ w,
    "w.T @ A": lambda A, w, **_: w @ A,
    "w @ v.T @ A": lambda A, w, v, **_: np.outer(w, v) @ A,
    "(A + B) @ (A - B).T": lambda A, B, **_: (A + B) @ (A - B).T,
    "trace(A @ B @ A)": lambda A, B, **_: np.trace(A @ B @ A),
    "diag(A @ B)": lambda A, B, **_: np.diag(A @ B),
    "X.T @ diag(y) @ X": lambda X, y, **_: X.T @ np.diag(y) @ X,
    "norm(X @ W - Y)": lambda X, W, Y, **_: norm(X @ W - Y),
    "det(A)": lambda A, **_: det(A),
    "log(det(X.T @ X))": lambda X, **_: slogdet(X.T @ X)[1],
    "inv(A)": lambda A, **_: inv(A),
    "inv(A) @ w": lambda A, w, **_: solve(A, w),
    "v.T @ inv(A) @ w": lambda A, v, w, **_: v @ solve(A, w),
    "inv(A).T @ W": lambda A, W, **_: solve(A.T, W),
    "trace(inv(A) @ B)": lambda A, B, **_: np.trace(solve(A, B)),
    "inv(A + inv(B))": lambda A, B, **_: inv(A + inv(B)),
    "inv(X.T @ X + eye(d)) @ X.T @ y": lambda X, y, **_: solve(
        X.T @ X + np.eye(X.shape[1]), X.T @ y
    ),
    "Sum(X[i].T @ inv(A + y[i]*B) @ X[i], i)": lambda X, A, B, y, **_: sum(
        x @ solve(A + c * B, x) for x, c in zip(X, y, strict=True)
    ),
    "matrix_power(A, 7) @ w": lambda A, w, **_: matrix_power(A, 7) @ w,
    "softmax(X @ W)": lambda X, W, **_: softmax(X @ W, axis=1),
    "Max(X @ w) - Min(y) + mean(y)": lambda X, w, y, **_: max(X @ w) - min(y) + y.mean(),
    "argmax(X @ w) + argmin(y)": lambda X, w, y, **_: (X @ w).argmax() + y.argmin() + 2,
    "grad(norm(X @ w - y)^2, w)": lambda X, w, y, **_: 2 * X.T @ (X @ w - y),
    "grad(L, w)": lambda X, w, y, **_: X.T @ (expit(X @ w) - y),
    "hessian(L, w)": hessian_by_hand,
    "grad(log(Abs(det(A))), A)": lambda A, **_: inv(A).T,
    "grad(Sum(relu(1 - y*(X @ w))), w)": lambda X, w, y, **_: -X.T @ (y * (y * (X @ w) < 1)),
    "grad(-Sum(Y*log(softmax(X @ W))), W)": lambda X, W, Y, **_: (
        X.T @ (softmax(X @ W, axis=1) * Y.sum(1, keepdims=True) - Y)
    ),
    "grad(norm(tanh(X @ A) @ W - Y)^2/2, A)": lambda X, A, W, Y, **_: (
        X.T @ ((np.tanh(X @ A) @ W - Y) @ W.T * (1 - np.tanh(X @ A) ** 2))
    ),
}


def drawn(n, d, m, batch=()):
    random = np.random.default_rng(0)
    shapes = {"X": (n, d), "A": (d, d), "B": (d, d), "W": (d, m), "Y": (n, m)}
    shapes |= {"y": (n,), "w": (d,), "v": (d,)}
    return {name: random.normal(size=batch + shape) for name, shape in shapes.items()}


@pytest.mark.parametrize("formula", BY_HAND)
def test_a_formula_agrees_with_numpy_at_small_and_large_sizes_and_in_a_batch(formula):
    function, by_hand = to_numpy(formula, GIVEN), BY_HAND[formula]
    for sizes in ((5, 3, 2), (1, 1, 1), (40, 7, 3), (30, 30, 30), (30, 1, 1)):
        values = drawn(*sizes)
        np.testing.assert_allclose(function(**values), by_hand(**values), 1e-7, 1e-9)
        batch = drawn(*sizes, batch=(2,))
        rows = [{name: a[row] for name, a in batch.items()} | {"B": values["B"]} for row in (0, 1)]
        found = function(**batch | {"B": values["B"]})
        np.testing.assert_allclose(found, [by_hand(**row) for row in rows], 1e-7, 1e-9)


def test_an_inverse_times_a_vector_is_solved_for_and_products_go_right_to_left():
    source = to_numpy("inv(X.T @ X) @ X.T @ y", GIVEN).source
    assert (source.count("solve("), source.count("matmul(")) == (1, 2)
    assert "inverse" not in source and "total" not in source


@pytest.mark.parametrize("size", [3, 30])
def test_a_singular_matrix_has_no_inverse_and_spoils_only_its_own_row(size):
    both = [np.ones((size, size)), 2 * np.eye(size)]
    values = to_numpy("inv(A) @ w", GIVEN)(A=both, w=np.ones(size))
    assert np.isnan(values[0]).all() and (values[1] == 0.5).all()
    assert to_numpy("det(A)", GIVEN)(A=both) == pytest.approx([0, 2**size])


def test_small_matrices_keep_their_digits_however_ill_conditioned():
    exact = to_numpy("inv(A) @ A @ w", GIVEN)
    hilbert = 1 / (1 + np.add.outer(np.arange(10), np.arange(10)))
    assert exact(A=hilbert, w=np.ones(10)) == pytest.approx(np.ones(10), abs=1e-12)
    assert to_numpy("det(A)", GIVEN)(A=np.arange(9).reshape(3, 3)) == 0


@pytest.mark.parametrize(
    ("formula", "line"), [("inv(1)*Sum(y[i], i)", "inv(u) := 1/u"), ("Sum(y[i], i)", "q := X @ w")]
)
def test_a_long_vector_keeps_its_digits_where_no_matrix_is_used(formula, line):
    assert to_numpy(formula, [*GIVEN, line])(y=[1e17, 1, -1e17] + [0] * 30) == 1


@pytest.mark.parametrize("scale", [1e-8, 1e8])
def test_the_log_of_a_determinant_beyond_floats_is_right(scale):
    function = to_numpy("log(det(A))", ["A in reals(d, d)", "det(A) != 0"])
    assert function(A=scale * np.eye(100)) == pytest.approx(100 * math.log(scale))


@pytest.mark.parametrize(
    ("line", "good", "bad"),
    [
        ("A in symmetric(d)", [[1, 2], [2, 1]], [[1, 2], [3, 1]]),
        ("A in spd(d)", [[2, 1], [1, 2]], [[1, 2], [2, 1]]),
        ("A in invertible(d)", [[1, 2], [2, 1]], [[1, 2], [2, 4]]),
        ("A in orthogonal(d)", [[0.6, -0.8], [0.8, 0.6]], [[1, 1], [-1, 1]]),
        ("A in stochastic(d)", [[0.3, 0.7], [0.1, 0.9]], [[0.3, 0.1], [0.7, 0.9]]),
        ("det(A) != 0", [[1, 2], [2, 1]], [[1, 2], [2, 4]]),
        ("A @ A = A", [[0.1, 0.3], [0.3, 0.9]], [[1, 1], [0, 1]]),
        ("A[1, 1] = 0.1 or A[1, 1] > 2", [[0.1, 0], [0, 0]], [[1, 0], [0, 0]]),
    ],
)
def test_a_matrix_is_held_to_its_given_line(line, good, bad):
    function = to_numpy("trace(A)", ["A in reals(d, d)", line])
    assert function(A=good) == pytest.approx(np.trace(good))
    with pytest.raises(ValueError, match=r"at \[1\] in the batch"):
        function(A=[good, bad])


def test_a_nan_in_a_large_matrix_is_refused():
    values = drawn(40, 3, 2)
    values["X"][7, 1] = np.nan
    with pytest.raises(ValueError, match="must be finite"):
        to_numpy("X @ w", GIVEN)(**values)


def test_the_place_of_the_greatest_entry_is_undefined_at_a_tie():
    places = to_numpy("argmax(y)", GIVEN)(y=[[1, 3, 2], [3, 1, 3]])
    np.testing.assert_equal(places, [2, np.nan])


def test_rounding_is_exact_where_floats_land_beside_a_jump():
    assert to_numpy("floor(n/10*10/3*3)")(n=np.arange(50)).tolist() == list(range(50))
    assert to_numpy("floor(log(n)/log(10))")(n=[999, 1000]).tolist() == [2, 3]
    assert to_numpy("mod(n, 3)")(n=[-1, 3, 4.5]).tolist() == [2, 0, 1.5]


def test_counting_functions_are_whole_and_undefined_between():
    np.testing.assert_allclose(
        to_numpy("binomial(n, 2)")(n=[1, 5, 300, 2.5]), [0, 10, 44850, np.nan]
    )
    assert to_numpy("log(factorial(n))")(n=1000) == pytest.approx(math.lgamma(1001))
    assert to_numpy("Phi(x)")(x=-10) == pytest.approx(7.619853024160527e-24, rel=1e-9, abs=0)


def test_a_sequence_is_followed_to_each_place_of_a_batch():
    descent = ["t in counts", "w[0] := s", "w[t+1] := w[t] - eta*2*w[t]"]
    t = np.arange(200)
    np.testing.assert_allclose(to_numpy("w[t]", descent)(t=t, s=3, eta=0.1), 3 * 0.8**t)
    slope = to_numpy("Derivative(w[t], s)", descent)(t=4, s=3, eta=[0.1, 0.25])
    np.testing.assert_allclose(slope, [0.8**4, 0.5**4])
    with pytest.raises(ValueError, match="at most 1,000 steps"):
        to_numpy("w[t]", descent)(t=10**9, s=3, eta=0.1)


@pytest.mark.parametrize("size", [3, 30])
def test_sequences_of_vectors_may_use_each_other(size):
    momentum = ["t in counts", "A in reals(d, d)", "s in reals(d)", "v[0] := zeros(d)", "w[0] := s"]
    momentum += ["v[t+1] := 0.9*v[t] + A @ w[t]", "w[t+1] := w[t] - v[t+1]/100"]
    A, w = (drawn(1, size, 1)[name] for name in "Aw")
    found, v = to_numpy("w[t]", momentum)(A=A, s=w, t=30), 0
    for _ in range(30):
        v = 0.9 * v + A @ w
        w = w - v / 100
    np.testing.assert_allclose(found, w)


def test_a_sequence_may_run_backwards():
    given = ["r in reals(T)", "t in 1..T", "G[T] := r[T]", "G[t] := r[t] + G[t+1]/2"]
    assert to_numpy("G[t]", given)(r=[1, 2, 4]).tolist() == [3, 4, 4]


def test_what_has_no_values_says_what_to_do():
    with pytest.raises(FormulaError, match="closed form"):
        to_numpy("argmin((w - a)^2, w)")
    with pytest.raises(FormulaError, match=r"as `f\(z\) := tanh\(z\)`"):
        to_numpy("f(x)", "f in functions")
    worked = differentiate("f(3*x)", "x", "f in functions")
    assert to_numpy(worked, "f(z) := z^2")(x=1) == 18


def test_check_gradient_takes_matrices_and_notices_a_lost_transpose():
    given = ["A in invertible(d)", "S in spd(d)", "Q in orthogonal(d)", "M in stochastic(d)"]
    gradient = "grad(log(Abs(det(A))) + trace(A @ Q @ M @ inv(S)), A)"
    assert check_gradient(lambda A, S, Q, M: (inv(A) + Q @ M @ inv(S)).T, gradient, given)
    assert not check_gradient(lambda A, S, Q, M: inv(A) + (Q @ M @ inv(S)).T, gradient, given)
    wrong = check_gradient(lambda X, W, Y: (X @ W - Y).T @ X, "grad(norm(X @ W - Y)^2/2, W)", GIVEN)
    assert "Wrong shape" in wrong.message
