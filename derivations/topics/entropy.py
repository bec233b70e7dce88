"""Information measures how surprising an outcome is. Entropy is its expectation.

Logarithms are natural, so both are in nats; dividing by log 2 gives bits. 0 log 0 is 0:
an outcome that never happens adds nothing to the entropy.
"""

from __future__ import annotations

from typing import Any

from ..engine.arguments import Unit, distribution, evaluate, probability
from ..engine.derivation import Derivation
from .expectation import bernoulli

INFORMATION = "-log(p)"
NORMAL_DENSITY = "1/(sigma*sqrt(2*pi)) * exp(-(x - mu)^2 / (2*sigma^2))"


def information(p: Any, *, unit: Unit = "nats") -> Any:
    """The surprise of an outcome that has probability p. It is infinite at p = 0.

    >>> information(0.125, unit="bits")
    3
    """
    p = probability(p, "p")
    return evaluate("oo" if p.is_zero else INFORMATION, unit, p=p)


def entropy(P: Any, *, unit: Unit = "nats") -> Any:
    """The expected information of an outcome drawn from P.

    >>> entropy([0.5, 0.25, 0.25], unit="bits")
    3/2
    """
    return evaluate("H(P)", unit, P=distribution(P, "P"))


def bernoulli_entropy(p: Any, *, unit: Unit = "nats") -> Any:
    """The entropy of a coin that lands heads with probability p.

    >>> bernoulli_entropy(0), bernoulli_entropy(0.5)
    (0, log(2))
    """
    return entropy(bernoulli(p), unit=unit)


# Information

_I = f"I(p) := {INFORMATION}"

rarer_is_more_informative = Derivation(
    """
    I(p) - I(q)
    = -log(p) + log(q)     # definition
    = log(q/p)             # log of a quotient
    > 0                    # $q/p > 1$
    """,
    given=["0 < p < q <= 1", _I],
    title="A rarer outcome carries more information",
)

information_adds = Derivation(
    """
    I(p*q)
    = -log(p*q)            # definition
    = -log(p) - log(q)     # log of a product
    = I(p) + I(q)          # definition
    """,
    given=["0 < p, q <= 1", _I],
    title="Information adds over independent events",
)

normal_information = Derivation(
    r"""
    -log(f(x))
    = log(sigma*sqrt(2*pi)) - log(exp(-(x - mu)^2 / (2*sigma^2)))     # log of a product
    = log(sigma*sqrt(2*pi)) + (x - mu)^2 / (2*sigma^2)                # $\log e^t = t$
    """,
    given=["sigma > 0", f"f(x) := {NORMAL_DENSITY}"],
    title="The information of a normal density",
)

# Entropy

_DISTRIBUTION = ["i in 1..K", "P in simplex(K)"]

entropy_as_sum = Derivation(
    """
    H(P)
    = Expectation(-log(P[i]), i, P)     # expected information
    = Sum(P[i] * (-log(P[i])), i)       # write the expectation as a sum
    = -Sum(P[i] * log(P[i]), i)         # take out the sign
    """,
    given=_DISTRIBUTION,
    title="Entropy is expected information",
)

entropy_in_bits = Derivation(
    r"""
    -Sum(P[i] * log(P[i], 2), i)
    = -Sum(P[i] * (log(P[i]) / log(2)), i)     # change of base
    = H(P) / log(2)                            # take out $1/\log 2$
    """,
    given=_DISTRIBUTION,
    title="From nats to bits",
)

uniform_entropy = Derivation(
    r"""
    H(P)
    = -Sum(1/K * log(1/K), (i, 1, K))     # definition
    = -K * (1/K) * log(1/K)               # $K$ equal terms
    = log(K)                              # $\log(1/K) = -\log K$
    """,
    given=["i in 1..K", "P[i] := 1/K"],
    title="The entropy of a uniform distribution",
)

# The entropy of a Bernoulli variable

_BERNOULLI_ENTROPY = "-p*log(p) - (1 - p)*log(1 - p)"
_H = f"H(p) := {_BERNOULLI_ENTROPY}"

entropy_of_bernoulli = Derivation(
    f"""
    H(P)
    = Expectation(-log(P[x]), x, P)             # expected information
    = -P[1]*log(P[1]) - P[0]*log(P[0])          # a term for each outcome
    = {_BERNOULLI_ENTROPY}                      # $P_1 = p$ and $P_0 = 1 - p$
    """,
    given=["0 <= p <= 1", "P := Bernoulli(p)"],
    title="Bernoulli entropy",
)

bernoulli_entropy_symmetry = Derivation(
    """
    H(1 - p)
    = -(1 - p)*log(1 - p) - (1 - (1 - p))*log(1 - (1 - p))     # put in $1 - p$
    = -(1 - p)*log(1 - p) - p*log(p)                           # $1 - (1 - p) = p$
    = H(p)                                                     # swap the terms
    """,
    given=["0 <= p <= 1", _H],
    title="Bernoulli entropy is symmetric",
)

bernoulli_entropy_endpoints = Derivation(
    r"""
    H(1)
    = H(0)                        # symmetry
    = -0*log(0) - 1*log(1)        # put in $p = 0$
    = 0                           # $0 \log 0 = 0$ and $\log 1 = 0$
    """,
    given=[_H],
    title="A certain outcome has no entropy",
)

zero_log_zero = Derivation(
    """
    Limit(p*log(p), p, 0, '+')
    = Limit(log(p) / p^(-1), p, 0, '+')        # write it as a quotient
    = Limit(p^(-1) / (-p^(-2)), p, 0, '+')     # l'Hôpital's rule
    = Limit(-p, p, 0, '+')                     # simplify
    = 0                                        # put in $p = 0$
    """,
    title="Why 0 log 0 is taken to be 0",
)

bernoulli_entropy_derivative = Derivation(
    """
    Derivative(H(p), p)
    = -(log(p) + p/p) - (-log(1 - p) - (1 - p)/(1 - p))     # product rule, twice
    = -log(p) - 1 + log(1 - p) + 1                          # remove the brackets
    = log((1 - p)/p)                                        # the 1s cancel; join the logs
    """,
    given=["0 < p < 1", _H],
    title="The slope of Bernoulli entropy",
)

bernoulli_entropy_second_derivative = Derivation(
    """
    Derivative(H(p), p, 2)
    = Derivative(log(1 - p) - log(p), p)     # the first derivative, split
    = -1/(1 - p) - 1/p                       # chain rule
    = -1/(p*(1 - p))                         # common denominator
    """,
    given=["0 < p < 1", _H],
    title="The curvature of Bernoulli entropy",
)

bernoulli_entropy_maximum = Derivation(
    r"""
    H(p)
    <= H(1/2)                               # concave, and flat at $1/2$
    = -1/2*log(1/2) - 1/2*log(1/2)          # put in $p = 1/2$
    = log(2)                                # $\log(1/2) = -\log 2$
    """,
    given=["0 <= p <= 1", _H],
    title="A fair coin has the most entropy",
)
