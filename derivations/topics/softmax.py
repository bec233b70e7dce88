"""K classes: the softmax and the categorical cross-entropy loss.

Class i has its own neuron, with logit z[i] = w[i]ᵀh + b[i]. The softmax turns the logits into
probabilities phat. The label y is one-hot. Classes count from 1, and the loss is in nats unless
said otherwise.
"""

from __future__ import annotations

from typing import Any

from ..engine.arguments import Unit, class_of, compare_distributions, evaluate, vector
from ..engine.derivation import Derivation


def softmax(z: Any, i: Any = None) -> Any:
    """The probabilities for the logits z as a list, or that of class i, counting from 1.

    >>> softmax([0, 0, 0])
    [1/3, 1/3, 1/3]
    """
    z = vector(z, "z")
    if i is None:
        return evaluate("softmax(z)", z=z)
    return evaluate("softmax(z)[i]", z=z, i=class_of(z, i))


def categorical_cross_entropy(y: Any, phat: Any, *, unit: Unit = "nats") -> Any:
    """The loss for predicting the distribution phat when the label is y, one-hot or smoothed.

    >>> categorical_cross_entropy([0, 1, 0], softmax([0, 0, 0]))
    log(3)
    """
    return compare_distributions("H(y, phat)", unit, y=y, phat=phat)


# The softmax

_LOGITS = ["i, j, k in 1..K", "z in reals(K)"]
_SOFTMAX = ["S := Sum(exp(z[k]), k)", "phat[i] := exp(z[i]) / S"]

softmax_sums_to_one = Derivation(
    """
    Sum(phat[i], i)
    = Sum(exp(z[i]) / S, i)        # definition
    = 1/S * Sum(exp(z[i]), i)      # $S$ does not depend on $i$
    = 1                            # the sum is $S$
    """,
    given=[*_LOGITS, *_SOFTMAX],
    title="The softmax sums to 1",
)

softmax_shift_invariance = Derivation(
    """
    exp(z[i] + c) / Sum(exp(z[k] + c), k)
    = (exp(c) * exp(z[i])) / (exp(c) * Sum(exp(z[k]), k))     # take out $e^c$
    = exp(z[i]) / S                                           # cancel $e^c$
    = phat[i]                                                 # definition
    """,
    given=[*_LOGITS, *_SOFTMAX],
    title="Shifting every logit changes nothing",
)

softmax_of_two_classes = Derivation(
    r"""
    phat[1]
    = exp(z[1]) / (exp(z[1]) + exp(z[2]))     # definition
    = 1 / (1 + exp(-(z[1] - z[2])))           # divide above and below by $e^{z_1}$
    = sigma(z[1] - z[2])                      # definition of $\sigma$
    """,
    given=["z in reals(2)", "phat := softmax(z)"],
    title="Two classes give the sigmoid",
)

softmax_jacobian = Derivation(
    r"""
    Derivative(phat[i], z[j])
    = (S*Derivative(exp(z[i]), z[j]) - exp(z[i])*Derivative(S, z[j])) / S^2   # quotient rule
    = (S*delta(i, j)*exp(z[i]) - exp(z[i])*exp(z[j])) / S^2     # $z_j$ is in one term of $S$
    = exp(z[i])/S * (delta(i, j) - exp(z[j])/S)                 # factor
    = phat[i] * (delta(i, j) - phat[j])                         # definition
    """,
    given=[*_LOGITS, *_SOFTMAX],
    title="The Jacobian of the softmax",
)

# The loss and its gradients

LOSS = "-Sum(y[i] * log(phat[i]), i)"
_LABELLED = ["y in onehot(K)", *_SOFTMAX, f"L := {LOSS}"]
_LAYER = [
    "i, j, k in 1..K",
    "m in 1..n",
    "w in reals(K, n)",
    "h in reals(n)",
    "b in reals(K)",
    "z[i] := dot(w[i], h) + b[i]",
]

one_hot_loss = Derivation(
    f"""
    H(y, phat)
    = {LOSS}                                  # definition
    = -Sum(delta(i, k) * log(phat[i]), i)     # class $k$ is the true one
    = -log(phat[k])                           # only $i = k$ remains
    """,
    given=["i, k in 1..K", "phat in simplex(K)", "y[i] := delta(i, k)"],
    title="The loss for a one-hot label",
)

softmax_gradient = Derivation(
    r"""
    Derivative(L, z[j])
    = Sum(Derivative(L, phat[i]) * Derivative(phat[i], z[j]), i)      # chain rule
    = -Sum(y[i]/phat[i] * phat[i]*(delta(i, j) - phat[j]), i)         # the Jacobian
    = -Sum(y[i]*delta(i, j), i) + phat[j]*Sum(y[i], i)                # cancel, and split the sum
    = -y[j] + phat[j]*Sum(y[i], i)                                    # only $i = j$ remains
    = phat[j] - y[j]                                                  # the labels sum to 1
    """,
    given=[*_LOGITS, *_LABELLED],
    title="The gradient by a logit",
)

softmax_gradient_by_weight = Derivation(
    r"""
    Derivative(L, w[j, m])
    = Sum(Derivative(L, z[i]) * Derivative(z[i], w[j, m]), i)     # chain rule
    = Sum((phat[i] - y[i]) * delta(i, j)*h[m], i)                 # $w_{jm}$ occurs only in $z_j$
    = (phat[j] - y[j]) * h[m]                                     # only $i = j$ remains
    """,
    given=[*_LAYER, *_LABELLED],
    title="The gradient by a weight",
)

softmax_gradient_by_bias = Derivation(
    """
    Derivative(L, b[j])
    = Sum(Derivative(L, z[i]) * Derivative(z[i], b[j]), i)     # chain rule
    = Sum((phat[i] - y[i]) * delta(i, j), i)                   # $b_j$ occurs only in $z_j$
    = phat[j] - y[j]                                           # only $i = j$ remains
    """,
    given=[*_LAYER, *_LABELLED],
    title="The gradient by a bias",
)

example_softmax_loss = Derivation(
    """
    H(y, phat)
    = -log(phat[2])                                   # class 2 is the true one
    = -log(exp(1) / (exp(2) + exp(1) + exp(0)))       # put in the logits
    = log(exp(2) + exp(1) + exp(0)) - 1               # log of a quotient
    """,
    given=["z := (2, 1, 0)", "y := (0, 1, 0)", "phat := softmax(z)"],
    title="The loss in a three-class example",
)
