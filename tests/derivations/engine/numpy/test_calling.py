import pickle
import tracemalloc
from fractions import Fraction

import numpy as np
import pytest
import sympy
from numpy.testing import assert_allclose, assert_array_equal

from derivations.engine.derivation import Derivation
from derivations.engine.numpy import to_numpy
from derivations.engine.syntax.errors import FormulaError

pytestmark = pytest.mark.filterwarnings("error")

GIVEN = """
0 < p < 1
y in {0, 1}
TP in counts
TP > 0
a < b
z, x in reals(K)
0 <= x[i] <= 2 for all i
P, Q in simplex(K)
e in onehot(K)
W in reals(K, n)
h in reals(n)
R in simplex(3)
i, j in 1..K
d in 1..n
"""


def test_a_derivation_compiles_to_its_last_line():
    derivation = Derivation("Derivative(s^2 + t, s)\n= 2*s", ["s > 0"])
    assert_array_equal(to_numpy(derivation)(s=3, t=[0, 1]), [6, 6])
    with pytest.raises(ValueError, match="s > 0"):
        to_numpy(derivation)(s=-1)


def test_a_sympy_result_needs_no_declarations():
    z, y = sympy.IndexedBase("z"), sympy.IndexedBase("y")
    j, k, K = sympy.symbols("j k K")
    gradient = sympy.exp(z[j]) / sympy.Sum(sympy.exp(z[k]), (k, 1, K)) - y[j]
    assert_allclose(to_numpy(gradient)(z=[40, 0], y=[1, 0]), [-np.exp(-40), np.exp(-40)])


@pytest.mark.parametrize("key", ["lambda", "lambda_", "λ"])
def test_lambda_can_be_passed(key):
    assert to_numpy("lambda*w^2")(**{key: 2}, w=3) == 18


def test_names_never_become_code():
    function = to_numpy("self + add*t0 + x0^import")
    assert function(self=1, add=2, t0=3, x0=2, import_=3) == 15
    assert "import" not in function.source.partition("def ")[2]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda f: f(0.5, 2), r"by name: f\(gamma=..., z=...\)"),
        (lambda f: f(z=1), "No value for `gamma`"),
        (lambda f: f(z=1, gama=2), "Did you mean `gamma`"),
        (lambda f: f(phat=0.5, gamma=2), r"defined, by `phat := sigma\(z\)`"),
    ],
)
def test_wrong_names_are_explained(call, message):
    with pytest.raises(TypeError, match=message):
        call(to_numpy("phat^gamma", "phat := sigma(z)"))


def test_batches_broadcast_before_the_vectors_axes():
    W, h = np.arange(24.0).reshape(4, 1, 2, 3), np.arange(15.0).reshape(5, 3)
    found = to_numpy("p*Sum(W[i, d]*h[d], d)", GIVEN)(W=W, h=h, p=np.full(5, 0.5))
    assert_array_equal(found, np.einsum("...id,...d->...i", W, h) / 2)


@pytest.mark.parametrize(
    ("formula", "values", "expected"),
    [
        ("z[j]", {"z": [5, 7]}, [5, 7]),
        ("z[j]", {"z": [[5, 7], [6, 8]], "j": [2, 1]}, [7, 6]),
        ("z[k]", {"z": [5, 7]}, [5, 7]),
        ("2*z", {"z": [5, 7]}, [10, 14]),
        ("z[j] - z[i]", {"z": [5, 7]}, [[0, 2], [-2, 0]]),
        ("z[j] - z[i]", {"z": [5, 7], "j": 1}, [0, -2]),
        ("W[j, i]", {"W": [[1, 2], [3, 4]]}, [[1, 3], [2, 4]]),
        ("Sum(W[i, i], i)", {"W": [[1, 2], [3, 4]]}, 5),
        ("z[K]/K", {"z": [5, 7]}, 3.5),
        ("delta(i, j)", {"K": 2}, np.eye(2)),
        ("Sum(z[i], (i, j + 1, K))", {"z": [1, 2, 4]}, [6, 4, 0]),
        ("Product(k, (k, 1, m))", {"m": [0, 1, 4]}, [1, 1, 24]),
        ("softmax((s, 0, 0))", {"s": np.log(2)}, [0.5, 0.25, 0.25]),
        ("softmax(z)", {"z": np.zeros((0, 3))}, np.zeros((0, 3))),
    ],
)
def test_indices(formula, values, expected):
    found = to_numpy(formula, GIVEN)(**values)
    assert found.shape == np.shape(expected)
    assert_allclose(found, expected)


def test_cells_that_the_given_lines_exclude_are_nan():
    found = to_numpy("-P[i]*P[j]", GIVEN + "i != j")(P=[0.5, 0.5])
    assert_array_equal(found, [[np.nan, -0.25], [-0.25, np.nan]])


@pytest.mark.parametrize("formula", ["2", "Derivative(2*x, x)", "2 + x - x"])
def test_a_constant_has_the_shape_of_the_batch(formula):
    assert_array_equal(to_numpy(formula)(x=np.zeros((3, 1))), np.full((3, 1), 2.0), strict=True)


def test_types():
    gradient = to_numpy("sigma(s) - y", GIVEN)
    assert isinstance(gradient(s=Fraction(1, 2), y=True), float)
    assert gradient(s=np.arange(2), y=1).dtype == np.float64
    single = gradient(s=np.float32([40, 40]), y=np.array([1, 0]))
    assert_array_equal(single, np.float32([-np.exp(-40), 1]), strict=True)


def test_float32_is_held_to_its_own_precision():
    assert to_numpy("s", "s <= 0.1")(s=np.float32(0.1)) == np.float32(0.1)
    assert to_numpy("s", "s in {0.1, 0.9}")(s=np.float32(0.9)) == np.float32(0.9)
    assert_allclose(to_numpy("H(P)", GIVEN)(P=np.full(3, 1 / 3, "f4")), np.log(3), rtol=1e-6)


@pytest.mark.parametrize(
    ("formula", "values", "message"),
    [
        ("p", {"p": 1.2}, "p = 1.2 is outside the domain: the formula needs `0 < p < 1`"),
        ("p", {"p": [[0, 1], [-1e-300, 1]]}, r"at \[1, 0\] in the batch"),
        ("p", {"p": np.r_[np.zeros(200_000), 2]}, r"at \[200000\] in the batch"),
        ("s", {"s": np.nan}, "must be finite"),
        ("s", {"s": np.inf}, "must be finite"),
        ("y", {"y": 0.5}, r"y in \{0, 1\}"),
        ("TP", {"TP": 1.5}, "whole number"),
        ("TP", {"TP": 0}, "TP > 0"),
        ("b - a", {"a": 2, "b": 1}, "a = 2, b = 1 .* `a < b`"),
        ("H(P)", {"P": [0.3, 0.3]}, "sum to 0.6"),
        ("H(P)", {"P": [1.2, -0.2]}, "simplex"),
        ("H(P)", {"P": [np.nan, 1]}, "outside the domain"),
        ("H(P)", {"P": 1}, "last axis"),
        ("H(R)", {"R": [0.5, 0.5]}, r"simplex\(3\)"),
        ("H(Bernoulli(s))", {"s": 1.2}, "takes a probability"),
        ("e[j]", {"e": [0.5, 0.5]}, "onehot"),
        ("x[j]", {"x": [1, 3]}, "for all i"),
        ("z[j]", {"z": [1, 2], "j": 0}, "count from 1"),
        ("z[k]", {"z": [1, 2], "k": 3}, "subscript"),
        ("KL(P, Q)", {"P": [1, 0], "Q": [1, 0, 0]}, "`K` is 2 by `P` but 3 by `Q`"),
        ("Sum(i, i)", {"K": [2, 3]}, "one number"),
        ("Sum(k, (k, 1, s))", {"s": 2.5}, "whole numbers"),
        ("Sum(k, (k, 1, 10^12))", {}, "at most 10,000,000"),
        ("s + t", {"s": [1, 2], "t": [1, 2, 3]}, "do not broadcast"),
        *[("s", {"s": bad}, "real number") for bad in ("1", None, 1j, [[1], [1, 2]])],
        ("s", {"s": np.ma.masked_equal([1, 2], 2)}, "real number"),
    ],
)
def test_bad_values_are_refused(formula, values, message):
    with pytest.raises(ValueError, match=message):
        to_numpy(formula, GIVEN)(**values)


def test_arguments_are_neither_changed_nor_returned():
    z = np.array([1.0, 2.0])
    to_numpy("softmax(z)", GIVEN)(z=z)
    to_numpy("z", GIVEN)(z=z)[:] = 0
    assert_array_equal(z, [1, 2])


def test_nested_sums_take_a_few_rows_at_a_time():
    spread = to_numpy("Sum(Abs(z[i] - z[j]), i, j)", GIVEN)
    z = np.tile([0.0, 1.0], (200, 150))
    tracemalloc.start()
    found = spread(z=z)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert_array_equal(found, np.full(200, 2 * 150**2))
    assert peak < 20e6


def test_huge_numbers_end_quickly():
    assert to_numpy("9^9^9^9")() == np.inf
    assert to_numpy("1/exp(exp(exp(x)))")(x=800) == 0


def test_an_integral_is_refused():
    with pytest.raises(FormulaError, match="closed form"):
        to_numpy("Integral(x, (x, 0, t))")


def test_a_function_can_be_sent_to_another_process():
    assert pickle.loads(pickle.dumps(to_numpy("H(P)", GIVEN)))(P=[0.5, 0.5]) == np.log(2)
