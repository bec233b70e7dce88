"""Each field of a distribution's record, held against its density by mpmath."""

import mpmath
import pytest
import sympy
import sympy.stats

from derivations.engine.functions import DISTRIBUTIONS
from derivations.engine.semantics.symbolic import to_sympy

PARAMETERS = {"mu": "-7/10", "p": "3/10", "n": "5", "a": "3/2", "b": "4"}
X = sympy.Symbol("x")


def at(record, text, **changes):
    values = {name: sympy.Rational(PARAMETERS.get(name, "6/5")) for name in record.parameters}
    return to_sympy(text, **values | changes)


def mean(record, text, last=None):
    low, high = (at(record, end) for end in record.support)
    body = at(record, f"({text})*({record.density})")
    if record.is_discrete:
        return float(sum(body.subs(X, k) for k in range(min(high, 60) + 1)))
    return float(mpmath.quad(sympy.lambdify(X, body, "mpmath"), [float(low), float(last or high)]))


@pytest.mark.parametrize("record", DISTRIBUTIONS.values(), ids=DISTRIBUTIONS)
def test_the_moments_and_means_are_those_of_the_density(record):
    stated = {"1": "1", **{f"x^{k}": record.moment(k) for k in range(1, 6) if record.moment}}
    for formula, value in (stated | record.means).items():
        assert mean(record, formula) == pytest.approx(float(at(record, value))), formula


@pytest.mark.parametrize("record", [each for each in DISTRIBUTIONS.values() if each.cdf])
def test_the_cdf_is_the_area_so_far(record):
    assert mean(record, "1", last=2) == pytest.approx(float(at(record, record.cdf, x=2)))


@pytest.mark.parametrize("record", [each for each in DISTRIBUTIONS.values() if each.sympy])
def test_sympy_has_the_same_distribution(record):
    name, _, arguments = record.sympy.removesuffix(")").partition("(")
    theirs = getattr(sympy.stats, name)("X", *(at(record, x) for x in arguments.split(", ")))
    assert float(sympy.stats.E(theirs**3)) == pytest.approx(mean(record, "x^3"))


@pytest.mark.parametrize("record", [x for x in DISTRIBUTIONS.values() if x.sum_of_copies])
def test_a_sum_of_two_copies_is_their_convolution(record):
    name, _, arguments = record.sum_of_copies.removesuffix(")").partition("(")
    other = DISTRIBUTIONS[name]
    values = (at(record, each, copies=2) for each in arguments.split(", "))
    theirs = to_sympy(other.density, x=2, **dict(zip(other.parameters, values, strict=True)))
    last = at(record, record.support[1])
    own = [at(record, record.density, x=k) if k <= last else 0 for k in range(3)]
    assert float(theirs) == pytest.approx(float(sum(own[k] * own[2 - k] for k in range(3))))


def standard_moments(record, **changes):
    raw = [1, *(at(record, record.moment(k), **changes) for k in range(1, 5))]
    central = [sympy.expand((X - raw[1]) ** k).as_poly(X).terms() for k in (2, 3, 4)]
    second, third, fourth = (sum(c * raw[k] for (k,), c in each) for each in central)
    return float(third / second**1.5), float(fourth / second**2)


@pytest.mark.parametrize("record", [each for each in DISTRIBUTIONS.values() if each.moment])
def test_what_is_said_of_the_shape_is_so(record):
    skew, kurtosis = standard_moments(record)
    last = record.parameters[-1]
    moved = standard_moments(record, **{last: 2 * at(record, last)})
    assert record.is_symmetric == (skew == 0)
    assert record.has_one_shape == (moved == pytest.approx((skew, kurtosis)))
    assert record.is_stable == ((skew, kurtosis) == (0, 3))
