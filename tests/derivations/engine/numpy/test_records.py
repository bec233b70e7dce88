"""A primitive function is compiled from its record alone."""

import mpmath
import numpy as np
import pytest

from derivations import check_gradient, to_numpy
from derivations.engine.functions import FUNCTIONS, Function

pytestmark = pytest.mark.filterwarnings("error")

mp = mpmath.MPContext()
mp.prec = 3000


@pytest.mark.parametrize(
    ("formula", "x", "truth"),
    [
        ("sin(x)", 0.3, mp.sin),
        ("Derivative(sin(x^2), x)", 2.5, lambda x: 2 * x * mp.cos(x**2)),
        ("1 - cos(x)", 1e-9, lambda x: 1 - mp.cos(x)),
        ("sin(x/3)", 1e20, lambda x: mp.sin(x / 3)),
        ("sin(pi*x)", 1e6, lambda _: 0),
        ("cos(exp(x))", 800, lambda x: mp.cos(mp.exp(x))),
        ("exp(x)*sin(exp(-x))", 800, lambda _: 1),
        ("Sum(sin(k*x), (k, 1, 3))", 2, lambda x: mp.sin(x) + mp.sin(2 * x) + mp.sin(3 * x)),
    ],
)
def test_the_value_is_accurate(formula, x, truth):
    assert to_numpy(formula)(x=x) == pytest.approx(float(truth(mp.mpf(x))), rel=1e-12, abs=0)


def test_a_limit_is_taken_at_the_end_of_a_range():
    assert to_numpy("sin(p)/p", "0 < p < 1")(p=0) == 1


def test_an_argument_beyond_all_the_digits_gives_nan():
    assert np.isnan(to_numpy("sin(exp(exp(x)))")(x=30))


def test_a_gradient_is_checked():
    gradient = "Derivative(cos(w*x), w)"
    assert check_gradient(lambda w, x: -x * np.sin(w * x), gradient)
    assert "-1 times" in str(check_gradient(lambda w, x: x * np.sin(w * x), gradient))


def test_a_new_record_needs_no_other_edit(monkeypatch):
    record = Function(
        "rising(x)", domain="x > 1", derivative="1/(1 + x^2)", sympy="atan", numpy="arctan"
    )
    monkeypatch.setitem(FUNCTIONS, "rising", record)
    np.testing.assert_allclose(to_numpy("rising(x)")(x=[0, 1, 2]), [np.nan, np.nan, np.arctan(2)])
    assert to_numpy("pi/2 - rising(x)")(x=1e30) == pytest.approx(1e-30, rel=1e-12, abs=0)
    assert to_numpy("rising(exp(exp(x)))")(x=30) == np.pi / 2
