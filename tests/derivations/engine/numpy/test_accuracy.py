import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import special

from derivations.engine.numpy import function as runtime
from derivations.engine.numpy import to_numpy
from tests.derivations.engine.numpy.oracle import oracle
from tests.derivations.engine.numpy.textbook import FORMULAS, GIVEN, awkward_points

pytestmark = pytest.mark.filterwarnings("error")
INF = np.inf


def assert_accurate(formula, points):
    """The number of points at which the formula is defined, all of which were right."""
    function, truth = to_numpy(formula, GIVEN), oracle(formula, GIVEN)
    found, compared = function(**points), 0
    for row, value in enumerate(found):
        point = {name: values[row] for name, values in points.items()}
        true = float(truth(point | {"K": 3, "n": 2}))
        if not np.isnan(true):
            compared += 1
            assert value == pytest.approx(true, rel=1e-12, abs=1e-12), (formula, point)
            assert value == pytest.approx(true, rel=1e-10, abs=1e-299), (formula, point)
    return compared


def without_unused(points, formula):
    """The formula's own names, and one vector, which gives `K` and the batch its shape."""
    used = to_numpy(formula, GIVEN).signature.term.free | {"u"}
    return {name: values for name, values in points.items() if name in used}


@pytest.mark.parametrize("formula", FORMULAS)
def test_textbook_formulas_agree_with_mpmath(formula):
    assert assert_accurate(formula, without_unused(awkward_points(16, seed=1), formula)) >= 4


_LEAVES = "z x p y T 2 phat exp(z) exp(-x) tanh(z) softplus(z-x) u[j] r[j] e[j] exp(u[j])"
_SHAPES = ["({0} + {1})", "({0} - {1})", "({0}*{1})", "({0}/{1})", "(1 - {0})", "(1 + {0})"]
_SHAPES += ["log({0})", "({0})^2", "({0})^gamma", "Max({0}, 0)", "Sum({0}, j)"]
_SHAPES += ["Sum({0}, (j, 2, K))", "Derivative({0}, z)", "Derivative({0}, u[j])", "sin({0})"]
formulas = st.recursive(
    st.sampled_from(_LEAVES.split()),
    lambda inner: st.builds(str.format, st.sampled_from(_SHAPES), inner, inner),
    max_leaves=8,
)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(formulas)
def test_no_rewriting_changes_a_value(formula):
    points = awkward_points(4, seed=2)
    points |= {name: np.round(points[name] % 7 - 3, 2) for name in "zxu"}
    points["p"] = np.array([0.1, 0.5, 0.7, 0.99])
    assert_accurate(formula, without_unused(points, formula))


@pytest.mark.parametrize(
    ("formula", "values", "expected"),
    [
        ("bce(y, p)", {"y": [0, 1, 0, 1], "p": [0, 1, 1, 0]}, [0, 0, INF, INF]),
        ("Derivative(bce(y, p), p)", {"y": [0, 1, 0, 1], "p": [0, 1, 1, 0]}, [1, -1, INF, -INF]),
        ("Derivative(bce(s, p), p)", {"s": [0, 1], "p": [0, 1]}, [1, -1]),
        ("Derivative(bce(p, p), p)", {"p": [0, 1]}, [INF, -INF]),
        ("Derivative(-(1 - p)^gamma*log(p), p)", {"p": [0, 1], "gamma": 0.5}, [-INF, 0]),
        ("log(1 - p)/p", {"p": [0, 1]}, [-1, -INF]),
        ("log(p/(1 - p))", {"p": [0, 1]}, [-INF, INF]),
        ("Sum(P[i]*log(P[i]/Q[i]), i)", {"P": [[0, 1], [0.5, 0.5]], "Q": [0, 1]}, [0, INF]),
        ("KL(P, M) + KL(Q, M)", {"P": [1, 0, 0], "Q": [0, 1, 0]}, np.log(4)),
        ("Derivative(H(P, Q), Q[j])", {"P": [0, 1], "Q": [0, 1]}, [0, -1]),
        ("Sum(r[i]*log(Q[i]), i)", {"u": [-800, 800], "Q": [0, 1]}, -INF),
        ("sigma(z/T)", {"z": [-1, 1], "T": 0}, [0, 1]),
        ("Derivative(huber, z)", {"z": [-1, 1], "x": 0, "T": 1}, [-1, 1]),
        ("Derivative(Sum(x^k, (k, 0, 2)), x)", {"x": [0, 1]}, [1, 3]),
        ("Derivative(Sum(x^k, (k, 0, 3)), x, x)", {"x": [0, 1]}, [2, 8]),
        ("Derivative(Product(x - k, (k, 0, 2)), x)", {"x": [0, 1]}, [2, -1]),
    ],
)
def test_endpoints(formula, values, expected):
    np.testing.assert_allclose(to_numpy(formula, GIVEN)(**values), expected, rtol=1e-14)


@pytest.mark.parametrize(
    ("formula", "values"),
    [
        ("p/(p + q)", {"p": 0, "q": 0}),
        ("z/x", {"z": 0, "x": 0}),
        ("log(z)", {"z": -1}),
        ("u[3]", {"u": [1, 2]}),
        ("Derivative(Max(0, z), z)", {"z": 0}),
    ],
)
def test_what_has_no_value_is_nan(formula, values):
    assert np.isnan(to_numpy(formula, GIVEN)(**values))


@pytest.mark.parametrize(
    ("formula", "sign"),
    [
        ("bce(y, phat)", 1),
        ("softplus(z) - y*z", 1),
        ("Max(z, 0) - s*z + softplus(-Abs(z))", 1),
        ("-log(pt)", 1),
        ("sigma(z) - y", -1),
        ("Derivative(bce(y, phat), z)", -1),
        ("H(e, softmax(u))", 1),
        ("log(Sum(exp(u[i]), i)) - dot(e, u)", 1),
        ("log(exp(z) + Sum(exp(v[i]), i)/2) - z", 1),
        ("r[j] - e[j]", [-1, 1]),
        ("Derivative(H(e, softmax(u)), u[j])", [-1, 1]),
        ("Derivative(r[i], u[j])", [[1, -1], [-1, 1]]),
    ],
)
def test_rewriting_alone_keeps_tiny_values(formula, sign, monkeypatch):
    monkeypatch.delattr(runtime.Plan, "precisely")
    margins = np.array([40, 300, 800])
    logits = np.outer(margins, [1, 0])
    values = {"z": margins, "y": 1, "s": 1, "u": logits, "v": [0, 0], "e": [1, 0]}
    function = to_numpy(formula, GIVEN)
    found = function(**{name: values[name] for name in function.arguments})
    np.testing.assert_allclose(found, np.multiply.outer(np.exp(-margins), sign), rtol=1e-13)


@pytest.mark.parametrize(
    ("formula", "values", "expected"),
    [
        ("log(Product(sigma(u[i]), i))", {"u": [-800, -333, -50]}, -1183),
        ("log(p*q*s)", {"p": 1e-200, "q": 1e-200, "s": 1e-200}, -600 * np.log(10)),
        ("log(p*q/z)", {"p": 1e-200, "q": 1e-200, "z": 1e200}, -600 * np.log(10)),
        ("log((p*q)^gamma)", {"p": 1e-200, "q": 1e-200, "gamma": 2}, -800 * np.log(10)),
    ],
)
def test_what_underflows_twice_is_not_taken_for_zero(formula, values, expected):
    assert to_numpy(formula, GIVEN)(**values) == pytest.approx(expected, rel=1e-13)


@pytest.mark.parametrize(
    ("formula", "x", "expected"),
    [
        ("Piecewise((1, sin(pi*x) = 0), (0, otherwise))", [1, 2, 1e6, 1 + 2e-16], [1, 1, 1, 0]),
        ("Piecewise((1, sin(pi*x) > 0), (0, otherwise))", [1, 2, 3, 1e-300], [0, 0, 0, 1]),
        ("delta(x/10 + z/10, 3/10)", [7, 6], [1, 0]),
        ("delta(log(x) + log(13), log(13*x))", [2, 7], [1, 1]),
        ("delta(Sum(cos(2*pi*k/x), (k, 1, 7)), 0)", [7, 6], [1, 0]),
        ("delta(1 + exp(-x), 1)", [1600], [0]),
        ("sqrt(sin(pi*x))", [1, 2, 3, 4], [0, 0, 0, 0]),
        ("log(sin(pi*x)^2)", [1, 2], [-INF, -INF]),
        ("Derivative(Abs(sin(pi*x)), x)", [1, 2], [np.nan, np.nan]),
        ("sin(pi*x)/(x - 1)", [1], [np.nan]),
    ],
)
def test_rounding_does_not_break_a_tie(formula, x, expected):
    np.testing.assert_array_equal(to_numpy(formula, "z < 0")(x=x, z=-4), expected)


def test_a_sum_over_part_of_a_vector_is_no_softmax():
    share = to_numpy("exp(u[j]) / Sum(exp(u[k]), (k, 1, K - 1))", GIVEN)
    np.testing.assert_allclose(share(u=np.log([1, 3, 8])), [0.25, 0.75, 2])


@pytest.mark.parametrize("classes", [1, 7, 300])
def test_batches_of_many_blocks(classes):
    random = np.random.default_rng(3)
    logits = random.normal(0, 30, (3 * runtime.BLOCK // classes, classes))
    labels = np.eye(classes)[random.choice(classes, len(logits))]
    found = to_numpy("r[j] - e[j]", GIVEN)(u=logits, e=labels)
    np.testing.assert_allclose(found, special.softmax(logits, axis=-1) - labels, atol=1e-14)


def test_the_absolute_bound_has_no_budget(monkeypatch):
    monkeypatch.setattr(runtime, "MAX_POLISHED", 0)
    x = np.arange(1.0, 50) * 1e9
    assert (to_numpy("(x + 1)^2 - x^2 - 2*x")(x=x) == 1).all()


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_a_float_stands_for_the_member_of_its_set_that_it_is_nearest_to(dtype):
    s, given = np.array([0.8, 0.95, 0.1], dtype), "s in {0.95, 0.1, 0.8}"
    assert to_numpy("1/(s + x)", given)(s=s, x=1) == pytest.approx(1 / (s + 1))
    assert list(to_numpy("indicator(s > 0.1) + indicator(s = 0.8)", given)(s=s)) == [2, 1, 0]
