"""Two ways to score a model Q against the true distribution P.

Cross-entropy is the expected surprise of someone who believes Q. The Kullback-Leibler (KL)
divergence is how far that exceeds the entropy of P. Both are infinite if Q gives probability 0
to an outcome that P allows.
"""

from __future__ import annotations

from typing import Any

from ..engine.arguments import Unit, compare_distributions
from ..engine.derivation import Derivation


def cross_entropy(P: Any, Q: Any, *, unit: Unit = "nats") -> Any:
    """H(P, Q): the information that Q assigns to an outcome, averaged over P.

    >>> cross_entropy([1, 0], [0.25, 0.75], unit="bits")
    2
    """
    return compare_distributions("H(P, Q)", unit, P=P, Q=Q)


def kl_divergence(P: Any, Q: Any, *, unit: Unit = "nats") -> Any:
    """KL(P ‖ Q): the expectation of log(P/Q) under P.

    >>> kl_divergence([1, 0], [0.5, 0.5]), kl_divergence([0.5, 0.5], [1, 0])
    (log(2), oo)
    """
    return compare_distributions("KL(P, Q)", unit, P=P, Q=Q)


_ONE = ["i in 1..K", "P in simplex(K)"]
_TWO = ["i in 1..K", "P, Q in simplex(K)"]

kl_as_sums = Derivation(
    """
    KL(P, Q)
    = Expectation(log(P[i]/Q[i]), i, P)                     # definition
    = Expectation(log(P[i]) - log(Q[i]), i, P)              # log of a quotient
    = Sum(P[i] * (log(P[i]) - log(Q[i])), i)                # write it as a sum
    = Sum(P[i]*log(P[i]), i) - Sum(P[i]*log(Q[i]), i)       # split the sum
    """,
    given=_TWO,
    title="KL divergence as a difference",
)

kl_identity = Derivation(
    r"""
    H(P, Q)
    = Expectation(-log(Q[i]), i, P)                               # definition
    = Expectation(-log(P[i]) + log(P[i]) - log(Q[i]), i, P)       # add and subtract $\log P_i$
    = Expectation(-log(P[i]), i, P) + Expectation(log(P[i]) - log(Q[i]), i, P)   # linearity
    = H(P) + KL(P, Q)                                             # definitions
    """,
    given=_TWO,
    title="Cross-entropy is entropy plus KL divergence",
)

same_minimiser = Derivation(
    """
    H(P, Q) - H(P, R)
    = (H(P) + KL(P, Q)) - (H(P) + KL(P, R))     # entropy plus KL, twice
    = KL(P, Q) - KL(P, R)                       # $H(P)$ cancels
    """,
    given=["P, Q, R in simplex(K)"],
    title="Cross-entropy and KL divergence rank models alike",
)

kl_with_itself = Derivation(
    r"""
    KL(P, P)
    = Sum(P[i] * log(P[i]/P[i]), i)     # definition
    = Sum(P[i] * log(1), i)             # cancel $P_i$
    = 0                                 # $\log 1 = 0$
    """,
    given=_ONE,
    title="A perfect model has no divergence",
)

cross_entropy_with_itself = Derivation(
    """
    H(P, P)
    = H(P) + KL(P, P)     # entropy plus KL
    = H(P)                # the divergence is 0
    """,
    given=["P in simplex(K)"],
    title="A perfect model's cross-entropy is the entropy",
)

gibbs_inequality = Derivation(
    r"""
    KL(P, Q)
    = Sum(P[i] * log(P[i]/Q[i]), i)        # definition
    = -Sum(P[i] * log(Q[i]/P[i]), i)       # invert the ratio
    >= -Sum(P[i] * (Q[i]/P[i] - 1), i)     # $\log t \le t - 1$
    = Sum(P[i], i) - Sum(Q[i], i)          # multiply out
    = 0                                    # both sums are 1
    """,
    given=_TWO,
    title="KL divergence is never negative",
)

kl_term_by_term = Derivation(
    """
    KL(P, Q)
    = Sum(P[i]*log(P[i]) - P[i]*log(Q[i]), i)                   # log of a quotient
    = Sum(P[i]*log(P[i]) - P[i]*log(Q[i]) - P[i] + Q[i], i)     # $P$ and $Q$ both sum to 1
    """,
    given=_TWO,
    title="KL divergence as a sum in which no term is negative",
)

# Two outcomes

_COINS = ["0 < p, q < 1", "P := Bernoulli(p)", "Q := Bernoulli(q)"]

bernoulli_cross_entropy = Derivation(
    """
    H(P, Q)
    = -P[1]*log(Q[1]) - P[0]*log(Q[0])       # a term for each outcome
    = -p*log(q) - (1 - p)*log(1 - q)         # put in the probabilities
    """,
    given=_COINS,
    title="The cross-entropy of two Bernoulli distributions",
)

bernoulli_kl = Derivation(
    """
    KL(P, Q)
    = P[1]*log(P[1]/Q[1]) + P[0]*log(P[0]/Q[0])       # a term for each outcome
    = p*log(p/q) + (1 - p)*log((1 - p)/(1 - q))       # put in the probabilities
    """,
    given=_COINS,
    title="The KL divergence of two Bernoulli distributions",
)

# An example in bits. The last two results differ: KL divergence is not symmetric.

_EXAMPLE = ["P := (1/2, 1/4, 1/8, 1/8)", "Q := (1/8, 1/2, 1/4, 1/8)"]

example_entropy = Derivation(
    r"""
    H(P) / log(2)
    = Sum(P[i] * log(1/P[i], 2), (i, 1, 4))                             # definition, in base 2
    = 1/2*log(2, 2) + 1/4*log(4, 2) + 1/8*log(8, 2) + 1/8*log(8, 2)     # put in $P$
    = 1/2*1 + 1/4*2 + 1/8*3 + 1/8*3                                     # $\log_2 2^n = n$
    = 7/4                                                               # bits
    """,
    given=_EXAMPLE,
    title="An entropy in bits",
)

example_cross_entropy = Derivation(
    r"""
    H(P, Q) / log(2)
    = Sum(P[i] * log(1/Q[i], 2), (i, 1, 4))                             # definition, in base 2
    = 1/2*log(8, 2) + 1/4*log(2, 2) + 1/8*log(4, 2) + 1/8*log(8, 2)     # put in $P$ and $Q$
    = 1/2*3 + 1/4*1 + 1/8*2 + 1/8*3                                     # $\log_2 2^n = n$
    = 19/8                                                              # bits
    """,
    given=_EXAMPLE,
    title="A cross-entropy in bits",
)

example_kl = Derivation(
    r"""
    KL(P, Q) / log(2)
    = Sum(P[i] * log(P[i]/Q[i], 2), (i, 1, 4))                              # definition, in base 2
    = 1/2*log(4, 2) + 1/4*log(1/2, 2) + 1/8*log(1/2, 2) + 1/8*log(1, 2)     # put in $P$ and $Q$
    = 1/2*2 - 1/4*1 - 1/8*1 + 1/8*0                                         # $\log_2 2^n = n$
    = 5/8                                                                   # bits
    """,
    given=_EXAMPLE,
    title="A KL divergence in bits",
)

example_reverse_kl = Derivation(
    r"""
    KL(Q, P) / log(2)
    = Sum(Q[i] * log(Q[i]/P[i], 2), (i, 1, 4))                            # definition, in base 2
    = 1/8*log(1/4, 2) + 1/2*log(2, 2) + 1/4*log(2, 2) + 1/8*log(1, 2)     # put in $P$ and $Q$
    = -1/8*2 + 1/2*1 + 1/4*1 + 1/8*0                                      # $\log_2 2^n = n$
    = 1/2                                                                 # bits
    """,
    given=_EXAMPLE,
    title="The same divergence the other way round",
)
