"""The lecture's results as NumPy functions, each compiled from its derivation on first use.

Arguments broadcast. A vector lies along the last axis, so classes count from 0 here.
Values outside the domain raise `ValueError`.

>>> float(binary_cross_entropy_from_logit(y=1, z=-800.0))
800.0
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from math import log
from typing import Any

from numpy.typing import ArrayLike

from .engine.arguments import Unit, is_bits
from .topics import LIBRARY
from .topics.entropy import INFORMATION, NORMAL_DENSITY
from .topics.sigmoid import LOSS

__all__ = [
    "bernoulli_cross_entropy",
    "bernoulli_entropy",
    "bernoulli_kl",
    "binary_cross_entropy",
    "binary_cross_entropy_from_logit",
    "binary_gradient",
    "categorical_cross_entropy",
    "categorical_cross_entropy_from_logits",
    "cross_entropy",
    "entropy",
    "information",
    "kl_divergence",
    "normal_density",
    "normal_information",
    "sigmoid",
    "sigmoid_derivative",
    "softmax",
    "softmax_gradient",
    "softmax_jacobian",
    "squared_error_gradient",
]


@cache
def _definition(formula: str, *given: str) -> Callable[..., Any]:
    from .engine.numpy import to_numpy

    return to_numpy(formula, given)


@cache
def _result(name: str) -> Callable[..., Any]:
    from .engine.numpy import to_numpy

    return to_numpy(LIBRARY[name].steps[-1].formula, LIBRARY[name].given)


def _in(unit: Unit, nats: Any) -> Any:
    return nats / log(2) if is_bits(unit) else nats


def information(p: ArrayLike, *, unit: Unit = "nats") -> Any:
    """The surprise of an outcome that has probability p."""
    return _in(unit, _definition(INFORMATION, "0 <= p <= 1")(p=p))


def normal_density(x: ArrayLike, mean: ArrayLike = 0, sd: ArrayLike = 1) -> Any:
    """The bell curve."""
    return _definition(NORMAL_DENSITY, "sigma > 0")(x=x, mu=mean, sigma=sd)


def normal_information(
    x: ArrayLike, mean: ArrayLike = 0, sd: ArrayLike = 1, *, unit: Unit = "nats"
) -> Any:
    """Minus the log of the normal density."""
    return _in(unit, _result("normal_information")(x=x, mu=mean, sigma=sd))


def entropy(P: ArrayLike, *, unit: Unit = "nats") -> Any:
    """H(P), the expected information."""
    return _in(unit, _result("entropy_as_sum")(P=P))


def bernoulli_entropy(p: ArrayLike, *, unit: Unit = "nats") -> Any:
    """The entropy of a coin that lands heads with probability p."""
    return _in(unit, _result("entropy_of_bernoulli")(p=p))


def cross_entropy(P: ArrayLike, Q: ArrayLike, *, unit: Unit = "nats") -> Any:
    """H(P, Q). It is infinite where Q is 0 and P is not."""
    return _in(unit, _definition("H(P, Q)", "P, Q in simplex(K)")(P=P, Q=Q))


def kl_divergence(P: ArrayLike, Q: ArrayLike, *, unit: Unit = "nats") -> Any:
    """KL(P ‖ Q). It is infinite where Q is 0 and P is not."""
    return _in(unit, _result("kl_term_by_term")(P=P, Q=Q))


def bernoulli_cross_entropy(p: ArrayLike, q: ArrayLike, *, unit: Unit = "nats") -> Any:
    """The cross-entropy of the model Bernoulli(q) when the truth is Bernoulli(p)."""
    return _in(unit, _definition("H(Bernoulli(p), Bernoulli(q))", "0 <= p, q <= 1")(p=p, q=q))


def bernoulli_kl(p: ArrayLike, q: ArrayLike, *, unit: Unit = "nats") -> Any:
    """The KL divergence of the model Bernoulli(q) when the truth is Bernoulli(p)."""
    return _in(unit, _definition("KL(Bernoulli(p), Bernoulli(q))", "0 <= p, q <= 1")(p=p, q=q))


def sigmoid(z: ArrayLike) -> Any:
    """The probability whose log-odds are z."""
    return _definition("sigma(z)")(z=z)


def sigmoid_derivative(z: ArrayLike) -> Any:
    """The slope of the sigmoid."""
    return _result("sigmoid_derivative")(z=z)


def binary_cross_entropy(y: ArrayLike, phat: ArrayLike, *, unit: Unit = "nats") -> Any:
    """The loss for the label y, 0 or 1. It is infinite if phat is certain and wrong."""
    return _in(unit, _definition(LOSS, "y in {0, 1}", "0 <= phat <= 1")(y=y, phat=phat))


def binary_cross_entropy_from_logit(y: ArrayLike, z: ArrayLike, *, unit: Unit = "nats") -> Any:
    """The loss at phat = sigmoid(z), still accurate where phat would round to 0 or 1."""
    return _in(unit, _result("stable_binary_loss")(y=y, z=z))


def binary_gradient(y: ArrayLike, z: ArrayLike) -> Any:
    """The derivative by z of the binary loss in nats: phat - y."""
    return _result("binary_gradient")(y=y, z=z)


def squared_error_gradient(y: ArrayLike, z: ArrayLike) -> Any:
    """The derivative by z of (phat - y)^2 / 2."""
    return _result("squared_error_gradient")(y=y, z=z)


def softmax(z: ArrayLike) -> Any:
    """The probabilities for the logits z."""
    return _definition("softmax(z)[i]", "i in 1..K", "z in reals(K)")(z=z)


def softmax_jacobian(z: ArrayLike) -> Any:
    """Entry [..., i, j] is the derivative of probability i by logit j."""
    return _result("softmax_jacobian")(z=z)


def categorical_cross_entropy(y: ArrayLike, phat: ArrayLike, *, unit: Unit = "nats") -> Any:
    """The loss for the one-hot label y. It is infinite if phat rules out the true class."""
    loss = _definition("H(y, phat)", "y in onehot(K)", "phat in simplex(K)")
    return _in(unit, loss(y=y, phat=phat))


def categorical_cross_entropy_from_logits(
    y: ArrayLike, z: ArrayLike, *, unit: Unit = "nats"
) -> Any:
    """The loss at phat = softmax(z), still accurate where phat would round to 0 or 1."""
    loss = _definition("H(y, softmax(z))", "y in onehot(K)", "z in reals(K)")
    return _in(unit, loss(y=y, z=z))


def softmax_gradient(y: ArrayLike, z: ArrayLike) -> Any:
    """The gradient by z of that loss in nats: phat - y."""
    return _result("softmax_gradient")(y=y, z=z)
