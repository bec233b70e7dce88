"""The lecture's main results, derived again in plain SymPy from their definitions."""

from sympy import IndexedBase, diff, exp, expand_log, log, simplify, symbols

from derivations.topics import LIBRARY

CLASSES = (1, 2, 3)


def entropy(P):
    return -sum(p * log(p) for p in P)


def cross_entropy(P, Q):
    return -sum(p * log(q) for p, q in zip(P, Q, strict=True))


def kl_divergence(P, Q):
    return sum(p * log(p / q) for p, q in zip(P, Q, strict=True))


def entries(name):
    return [IndexedBase(name)[i] for i in CLASSES]


def from_library(name, **values):
    """The last line of a derivation, with its sums written out for three classes."""
    return LIBRARY[name].result.subs({"K": len(CLASSES), **values}).doit()


def are_equal(a, b):
    """Every log here is of a positive number, so it may be split."""
    return simplify(expand_log(a - b, force=True)) == 0


def test_the_entropy_of_a_coin():
    p = symbols("p")
    assert are_equal(entropy([p, 1 - p]), from_library("entropy_of_bernoulli"))


def test_the_derivative_of_the_entropy_of_a_coin():
    p = symbols("p")
    slope = diff(entropy([p, 1 - p]), p)
    assert are_equal(slope, from_library("bernoulli_entropy_derivative"))


def test_kl_divergence_is_cross_entropy_less_entropy():
    P, Q = entries("P"), entries("Q")
    assert are_equal(kl_divergence(P, Q), cross_entropy(P, Q) - entropy(P))
    assert are_equal(kl_divergence(P, Q), from_library("kl_as_sums"))


def test_cross_entropy_is_entropy_plus_kl_divergence():
    P, Q = entries("P"), entries("Q")
    assert are_equal(cross_entropy(P, Q), entropy(P) + kl_divergence(P, Q))
    assert are_equal(cross_entropy(P, Q), from_library("kl_identity"))


def test_the_gradient_of_the_binary_loss():
    y, z = symbols("y z")
    phat = 1 / (1 + exp(-z))
    loss = cross_entropy([y, 1 - y], [phat, 1 - phat])
    assert are_equal(diff(loss, z), from_library("binary_gradient"))


def test_the_gradient_of_the_softmax_loss():
    y, z = entries("y"), entries("z")
    phat = [exp(logit) / sum(map(exp, z)) for logit in z]
    loss = cross_entropy(y, phat)
    labels_sum_to_one = {y[0]: 1 - y[1] - y[2]}
    for j, logit in zip(CLASSES, z, strict=True):
        ours, theirs = diff(loss, logit), from_library("softmax_gradient", j=j)
        assert are_equal(ours.subs(labels_sum_to_one), theirs.subs(labels_sum_to_one))
