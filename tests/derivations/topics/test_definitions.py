from fractions import Fraction

import numpy as np
import pytest
import sympy
from sympy import IndexedBase, Rational, log, oo, symbols

import derivations as d

p, q, y, z = symbols("p q y z")


def same(left, right):
    return sympy.simplify(sympy.expand_log(left - right, force=True)) == 0


def with_three_classes(derivation, **subscripts):
    """The result at K = 3, with its sums written out."""
    return derivation.result.subs({"K": 3, **subscripts}).doit()


def entries(name):
    return [IndexedBase(name)[i] for i in (1, 2, 3)]


class TestHeadlineResultsFromTheDefinitionsAlone:
    def test_bernoulli_entropy(self):
        by_sympy = d.expectation([d.information(1 - p), d.information(p)], d.bernoulli(p))
        assert same(by_sympy, d.entropy_of_bernoulli.result)
        assert same(d.bernoulli_entropy(p), d.entropy_of_bernoulli.result)
        assert same(by_sympy.diff(p), d.bernoulli_entropy_derivative.result)

    def test_kl_identity(self):
        P, Q = entries("P"), entries("Q")
        assert same(d.cross_entropy(P, Q), with_three_classes(d.kl_identity))
        assert same(d.cross_entropy(P, Q), d.entropy(P) + d.kl_divergence(P, Q))

    def test_sigmoid_derivative(self):
        assert same(d.sigmoid(z).diff(z), d.sigmoid_derivative.result)

    def test_binary_gradient(self):
        assert same(d.binary_cross_entropy(y, d.sigmoid(z)).diff(z), d.binary_gradient.result)

    @pytest.mark.parametrize(("i", "j"), [(1, 1), (1, 3)])
    def test_softmax_jacobian(self, i, j):
        logits = entries("z")
        by_sympy = d.softmax(logits, i).diff(logits[j - 1])
        assert same(by_sympy, with_three_classes(d.softmax_jacobian, i=i, j=j))

    @pytest.mark.parametrize("j", [1, 2])
    def test_softmax_gradient(self, j):
        logits, label = entries("z"), [0, 1, 0]
        by_sympy = d.categorical_cross_entropy(label, d.softmax(logits)).diff(logits[j - 1])
        derived = with_three_classes(d.softmax_gradient, j=j)
        assert same(by_sympy, derived.subs(zip(entries("y"), label, strict=True)))


@pytest.mark.parametrize(
    ("found", "expected"),
    [
        (lambda: d.bernoulli_entropy(0), 0),
        (lambda: d.bernoulli_entropy(1), 0),
        (lambda: d.bernoulli_entropy(0.0), 0),
        (lambda: d.bernoulli_entropy(sympy.Float(1)), 0),
        (lambda: d.bernoulli_entropy(Fraction(1, 2), unit="bits"), 1),
        (lambda: d.entropy([0, 1, 0]), 0),
        (lambda: d.entropy(np.array([0.5, 0.25, 0.25]), unit="bits"), Rational(3, 2)),
        (lambda: d.entropy(sympy.Matrix([1, 1, 1]) / 3), log(3)),
        (lambda: d.information(1), 0),
        (lambda: d.information(0), oo),
        (lambda: d.information(0, unit="bits"), oo),
        (lambda: d.kl_divergence([0, 1], [0, 1]), 0),
        (lambda: d.kl_divergence([0.5, 0.25, 0.25], [1, 0, 0]), oo),
        (lambda: d.cross_entropy([0.5, 0.5], [0, 1], unit="bits"), oo),
        (lambda: d.binary_cross_entropy(0, 0), 0),
        (lambda: d.binary_cross_entropy(True, 1), 0),
        (lambda: d.binary_cross_entropy(0, 1), oo),
        (lambda: d.binary_cross_entropy(y, 0).subs(y, 0), 0),
        (lambda: d.binary_cross_entropy(y, 0).subs(y, 1), oo),
        (lambda: d.expectation(range(1, 7), [Fraction(1, 6)] * 6), Rational(7, 2)),
        (lambda: d.expectation([0, 1], d.bernoulli(p)), p),
        (lambda: d.softmax([log(3), 0]), [Rational(3, 4), Rational(1, 4)]),
        (lambda: d.sigmoid(log(3)), Rational(3, 4)),
    ],
)
def test_exact_values(found, expected):
    assert found() == expected


def test_computed_floats_give_a_float():
    bits = d.entropy([1 / 3] * 3, unit="bits")
    assert bits.is_Float and float(bits) == pytest.approx(np.log2(3))


@pytest.mark.parametrize("logit", [-800, -40, 40, 800])
@pytest.mark.parametrize("label", [0, 1])
def test_the_exact_loss_evaluates_rightly_at_extreme_logits(label, logit):
    loss = d.binary_cross_entropy(label, d.sigmoid(logit))
    expected = np.logaddexp(0, -logit if label else logit)
    assert float(loss) == pytest.approx(expected, rel=1e-12, abs=1e-100)


def test_expectation_against_a_density():
    a, b = symbols("a b")
    assert same(d.expectation(z, 1 / (b - a), over=(z, a, b)), d.uniform_mean.result)
    assert d.expectation(z**2, sympy.exp(-z), over=(z, 0, oo)) == 2


def test_a_plain_indexed_base_is_the_one_in_the_results():
    P, Q, logits = map(IndexedBase, "PQz")
    j = symbols("j")
    assert d.entropy(P) == d.entropy_as_sum.result
    assert d.entropy(P) + d.kl_divergence(P, Q) == d.kl_identity.result
    assert d.softmax(logits, j) - IndexedBase("y")[j] == d.softmax_gradient.result
    assert d.cross_entropy([0, 1], Q) == -log(Q[2])
    assert d.kl_divergence(P, [1, 0]).subs(P[2], 1) == oo


def test_symbols_keep_their_assumptions():
    mine = sympy.Symbol("theta", positive=True)
    assert d.bernoulli_entropy(mine).free_symbols == {mine}


def test_vectors_of_any_length():
    K = symbols("K")
    P = IndexedBase("P", shape=(K,))
    two = [P[1].subs(K, 2), P[2].subs(K, 2)]
    assert d.entropy(P).subs(K, 2).doit() == d.entropy(two)
    assert d.softmax(P, 2).subs(K, 2).doit() == d.softmax(two, 2)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: d.bernoulli_entropy(1.2), "from 0 to 1, not 1.2"),
        (lambda: d.information(-sympy.pi), "from 0 to 1"),
        (lambda: d.bernoulli(sympy.Symbol("t", negative=True)), "from 0 to 1"),
        (lambda: d.entropy([0.3, 0.3]), "sum to 1, not 0.6"),
        (lambda: d.entropy(x / 5 for x in (1, 2)), "sum to 1, not 0.6"),
        (lambda: d.entropy([Fraction(1, 2), Fraction(1, 2) + Fraction(1, 10**9)]), "sum to 1"),
        (lambda: d.entropy([1.5, -0.5]), "from 0 to 1"),
        (lambda: d.entropy([]), "at least one"),
        (lambda: d.entropy([1], unit="bytes"), "'nats' or 'bits'"),
        (lambda: d.kl_divergence([1], [0.5, 0.5]), "P has 1 and Q has 2"),
        (lambda: d.expectation([1, 2, 3], [0.5, 0.5]), "values has 3 and P has 2"),
        (lambda: d.expectation(z, z, over=(z, 0, 1)), "area of 1, not 1/2"),
        (lambda: d.binary_cross_entropy(2, 0.5), "y is a probability"),
        (lambda: d.binary_cross_entropy(1, float("nan")), "finite real"),
        (lambda: d.sigmoid(sympy.I), "finite real"),
        (lambda: d.softmax([1, 2], 0), "count from 1"),
        (lambda: d.softmax([1, 2], 3), "no class 3"),
    ],
)
def test_values_outside_the_domain_raise(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.mark.parametrize(
    "call",
    [
        lambda: d.sigmoid("z"),
        lambda: d.sigmoid(np.zeros(3)),
        lambda: d.entropy(0.5),
        lambda: d.entropy({0: 0.5, 1: 0.5}),
    ],
)
def test_arguments_of_the_wrong_kind_raise(call):
    with pytest.raises(TypeError, match="must be"):
        call()
