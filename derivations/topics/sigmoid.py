"""Two classes: the sigmoid and the binary cross-entropy loss (log loss).

One neuron computes the logit z = wᵀh + b from the features h. The sigmoid turns it into
phat, the model's probability that the label y is 1. The loss is in nats unless said otherwise,
and its gradient is phat - y only in nats.
"""

from __future__ import annotations

from typing import Any

from ..engine.arguments import Unit, evaluate, probability, real
from ..engine.derivation import Derivation
from .divergence import cross_entropy
from .expectation import bernoulli


def sigmoid(z: Any) -> Any:
    """The probability whose log-odds are z.

    >>> sigmoid(0)
    1/2
    """
    return evaluate("sigma(z)", z=real(z, "z"))


def binary_cross_entropy(y: Any, phat: Any, *, unit: Unit = "nats") -> Any:
    """The loss for predicting phat when the label is y. It is infinite if certain and wrong.

    >>> binary_cross_entropy(1, 0.25, unit="bits"), binary_cross_entropy(1, 0)
    (2, oo)
    """
    label, model = bernoulli(probability(y, "y")), bernoulli(probability(phat, "phat"))
    return cross_entropy(label, model, unit=unit)


# The sigmoid

sigmoid_symmetry = Derivation(
    """
    1 - sigma(z)
    = 1 - 1/(1 + exp(-z))           # definition
    = exp(-z) / (1 + exp(-z))       # common denominator
    = 1 / (exp(z) + 1)              # multiply above and below by $e^z$
    = sigma(-z)                     # definition
    """,
    title="The probability of the other class",
)

sigmoid_derivative = Derivation(
    """
    Derivative(sigma(z), z)
    = Derivative((1 + exp(-z))^(-1), z)                # definition
    = exp(-z) / (1 + exp(-z))^2                        # chain rule
    = 1/(1 + exp(-z)) * (exp(-z) / (1 + exp(-z)))      # split the fraction
    = sigma(z) * (1 - sigma(z))                        # the two factors add up to 1
    """,
    title="The derivative of the sigmoid",
)

logit_is_log_odds = Derivation(
    r"""
    log(phat / (1 - phat))
    = log(sigma(z) / sigma(-z))               # $1 - \sigma(z) = \sigma(-z)$
    = log((1 + exp(z)) / (1 + exp(-z)))       # definition
    = log(exp(z))                             # $1 + e^z = e^z (1 + e^{-z})$
    = z                                       # the log undoes the exponential
    """,
    given=["phat := sigma(z)"],
    title="The logit is the log of the odds",
)

# The loss

LOSS = "-y*log(phat) - (1 - y)*log(1 - phat)"
_PREDICTION = ["y in {0, 1}", "0 < phat < 1"]
_FROM_LOGIT = ["y in {0, 1}", "phat := sigma(z)", f"L := {LOSS}"]
_NEURON = ["j in 1..n", "w, h in reals(n)", "z := dot(w, h) + b", *_FROM_LOGIT]

binary_loss_as_cross_entropy = Derivation(
    f"""
    H(P, Q)
    = Expectation(-log(Q[x]), x, P)          # definition
    = -P[1]*log(Q[1]) - P[0]*log(Q[0])       # a term for each outcome
    = {LOSS}                                 # put in the probabilities
    """,
    given=[*_PREDICTION, "P := Bernoulli(y)", "Q := Bernoulli(phat)"],
    title="The binary loss is a cross-entropy",
)

binary_loss_as_likelihood = Derivation(
    f"""
    -log(Q[y])
    = -log(phat^y * (1 - phat)^(1 - y))            # the Bernoulli formula
    = -log(phat^y) - log((1 - phat)^(1 - y))       # log of a product
    = {LOSS}                                       # log of a power
    """,
    given=[*_PREDICTION, "Q := Bernoulli(phat)"],
    title="The binary loss is a negative log-likelihood",
)

binary_loss_from_logit = Derivation(
    r"""
    L
    = -y*log(phat/(1 - phat)) - log(1 - phat)     # collect the terms in $y$
    = -y*z - log(1/(1 + exp(z)))                  # log-odds; $1 - \hat p = \sigma(-z)$
    = log(1 + exp(z)) - y*z                       # log of a reciprocal
    """,
    given=_FROM_LOGIT,
    title="The binary loss from the logit",
)

stable_binary_loss = Derivation(
    r"""
    L
    = log(1 + exp(z)) - y*z                               # in terms of the logit
    = log(exp(Max(z, 0)) * (1 + exp(-Abs(z)))) - y*z      # factor out the larger term
    = Max(z, 0) - y*z + log(1 + exp(-Abs(z)))             # log of a product
    """,
    given=_FROM_LOGIT,
    title="A form of the loss that cannot overflow",
)

# Its gradients

binary_gradient_by_probability = Derivation(
    r"""
    Derivative(L, phat)
    = -y/phat + (1 - y)/(1 - phat)                            # chain rule
    = (-y*(1 - phat) + (1 - y)*phat) / (phat*(1 - phat))      # common denominator
    = (phat - y) / (phat*(1 - phat))                          # $y \hat p$ cancels
    """,
    given=[*_PREDICTION, f"L := {LOSS}"],
    title="The gradient by the probability",
)

binary_gradient = Derivation(
    r"""
    Derivative(L, z)
    = Derivative(L, phat) * Derivative(phat, z)            # chain rule
    = (phat - y) / (phat*(1 - phat)) * (phat*(1 - phat))   # $\sigma' = \sigma(1 - \sigma)$
    = phat - y                                             # cancel
    """,
    given=_FROM_LOGIT,
    title="The gradient by the logit",
)

binary_gradient_by_weight = Derivation(
    r"""
    Derivative(L, w[j])
    = Derivative(L, z) * Derivative(z, w[j])                # chain rule
    = (phat - y) * Derivative(dot(w, h) + b, w[j])          # the gradient by $z$
    = (phat - y) * h[j]                                     # $w_j$ occurs only in $w_j h_j$
    """,
    given=_NEURON,
    title="The gradient by a weight",
)

binary_gradient_by_bias = Derivation(
    r"""
    Derivative(L, b)
    = Derivative(L, z) * Derivative(z, b)     # chain rule
    = phat - y                                # $\partial z / \partial b = 1$
    """,
    given=_NEURON,
    title="The gradient by the bias",
)

squared_error_gradient = Derivation(
    r"""
    Derivative(E, z)
    = Derivative(E, phat) * Derivative(phat, z)     # chain rule
    = (phat - y) * Derivative(phat, z)              # power rule
    = (phat - y) * phat*(1 - phat)                  # $\sigma' = \sigma(1 - \sigma)$
    """,
    given=["y in {0, 1}", "phat := sigma(z)", "E := 1/2 * (phat - y)^2"],
    title="The gradient of squared error",
)
