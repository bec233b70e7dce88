import numpy as np
import pytest
from scipy.special import expit, softmax

from derivations.engine.numpy import check_gradient

BINARY = (
    "Derivative(-y*log(phat) - (1 - y)*log(1 - phat), z)",
    ["phat := sigma(z)", "y in {0, 1}"],
)
VECTORS = "z in reals(K)\ny in onehot(K)\nP in simplex(K)\ni, j in 1..K\nT > 0\n"
LAYER = VECTORS + "W in reals(K, n)\nh in reals(n)\nd in 1..n\na[i] := Sum(W[i, d]*h[d], d)"


def in_place(z, y):
    z[:] = softmax(z)
    z -= y
    return z


@pytest.mark.parametrize(
    ("function", "gradient", "given"),
    [
        (lambda z, y: 1 / (1 + np.exp(-z)) - y, *BINARY),
        (lambda phat, y, /, scale=1: scale * (phat - y), *BINARY),
        (in_place, "Derivative(H(y, softmax(z)), z[j])", VECTORS),
        (lambda z, P, T: (softmax(z / T) - P) / T, "Derivative(H(P, softmax(z/T)), z[j])", VECTORS),
        (
            lambda a, y, h: np.outer(softmax(a) - y, h),
            "Derivative(H(y, softmax(a)), W[i, d])",
            LAYER,
        ),
        (lambda z, j: 2 * z[j - 1], "Derivative(dot(z, z), z[j])", VECTORS),
        (lambda z: -1.0 if z < 1 else 0.0, "Derivative(Max(0, 1 - z), z)", None),
        (lambda w, lambda_: 2 * lambda_ * w, "Derivative(lambda*w^2, w)", "100 < lambda < 101"),
        (lambda a, b: 1 / (b - a), "Derivative(log(b - a), b)", "0 < a < b < 1"),
    ],
)
def test_a_right_gradient_passes(function, gradient, given):
    result = check_gradient(function, gradient, given)
    assert result, result


@pytest.mark.parametrize(
    ("function", "gradient", "given", "message"),
    [
        (lambda z, y: y - expit(z), *BINARY, "-1 times the gradient"),
        (lambda z, y: expit(z) - 1, *BINARY, "The worst is y = 0"),
        (lambda z, y: 1.0001 * (expit(z) - y), *BINARY, "Wrong at"),
        (lambda x: x / 10**9, "Derivative(x^2/10^9, x)", None, "0.5 times"),
        (
            lambda z, P, T: softmax(z / T) - P,
            "Derivative(H(P, softmax(z/T)), z[j])",
            VECTORS,
            "T =",
        ),
        (lambda a, y, h: np.outer(h, a), "Derivative(H(y, softmax(a)), W[i, d])", LAYER, "shape"),
    ],
)
def test_a_wrong_gradient_fails(function, gradient, given, message):
    result = check_gradient(function, gradient, given)
    assert not result
    assert message in str(result)


def test_the_worst_input_is_named():
    result = check_gradient(lambda x: 2 * x + (x == 3) + 5 * (x == 2), "2*x", at={"x": range(5)})
    assert (result.worst, result.expected, result.found) == ({"x": 2}, 4, 9)
    assert "Wrong at 2 of 5 inputs. The worst is x = 2" in str(result)


def test_overflow_is_found_where_it_is_asked_for():
    def naive(z, y):
        return np.exp(z) / (1 + np.exp(z)) - y

    assert check_gradient(naive, *BINARY)
    assert check_gradient(naive, *BINARY, at={"z": [-800, 0, 800]}).worst["z"] == 800


def test_a_name_can_be_held_fixed():
    power = "Derivative(p^gamma, p)", "0 < p < 1"
    assert not check_gradient(lambda p: 2 * p, *power)
    assert check_gradient(lambda p: 2 * p, *power, at={"gamma": 2})


def test_mistakes_in_the_call_are_explained():
    with pytest.raises(TypeError, match="Name the parameters as in the formula: `logit`"):
        check_gradient(lambda logit, y: 0, *BINARY)
    with pytest.raises(ValueError, match="real number"):
        check_gradient(lambda z, y: None, *BINARY)
    with pytest.raises(ValueError, match="Found no inputs to try"):
        check_gradient(lambda x: 1, "1", "x^2 = 2")
    with pytest.raises(ValueError, match="undefined at every input"):
        check_gradient(lambda x: 1, "log(-1 - x^2)")
    with pytest.raises(ValueError, match="no inputs"):
        check_gradient(lambda x: 1, "x", at={"x": []})
    with pytest.raises(IndexError, match="was called at y = "):
        check_gradient(lambda z, y: z[0], *BINARY)


@pytest.mark.parametrize("tolerance", [-1, np.nan])
def test_a_tolerance_that_would_decide_alone_is_refused(tolerance):
    with pytest.raises(ValueError, match="`tolerance` must be 0 or more"):
        check_gradient(lambda x: x, "2*x", tolerance=tolerance)
