"""Expectation: the average of a quantity, each outcome weighted by its probability.

It is a sum over discrete outcomes, and an integral against a density over continuous ones.
A Bernoulli variable is 1 with probability p, and otherwise 0.
"""

from __future__ import annotations

from typing import Any

from ..engine.arguments import density, distribution, evaluate, probability, real, vector
from ..engine.derivation import Derivation


def expectation(values: Any, P: Any, *, over: Any = None) -> Any:
    """The mean of a quantity that is `values[i]` with probability `P[i]`.

    With `over=(x, a, b)`, both are expressions in x, and P is a density from a to b.

    >>> expectation([0, 10], [0.75, 0.25])
    5/2
    >>> from sympy.abc import x
    >>> expectation(x, 2 * x, over=(x, 0, 1))
    2/3
    """
    if over is not None:
        return (real(values, "values") * density(P, over, "P")).integrate(over)
    x, P = vector(values, "values"), distribution(P, "P")
    return evaluate("Expectation(values[i], i, P)", values=x, P=P)


def bernoulli(p: Any) -> list[Any]:
    """The probabilities of 0 and of 1.

    >>> bernoulli(0.25)
    [3/4, 1/4]
    """
    return evaluate("Bernoulli(p)", p=probability(p, "p"))


die_mean = Derivation(
    """
    Expectation(x, x, P)
    = Sum(x * P[x], (x, 1, 6))           # definition
    = 1/6 * (1 + 2 + 3 + 4 + 5 + 6)      # the faces are equally likely
    = 7/2                                # the faces add up to 21
    """,
    given=["x in 1..6", "P[x] := 1/6"],
    title="The mean of a fair die",
)

uniform_mean = Derivation(
    """
    Integral(x * f(x), (x, a, b))
    = 1/(b - a) * Integral(x, (x, a, b))     # the density is constant
    = 1/(b - a) * ((b^2 - a^2)/2)            # power rule
    = (a + b)/2                              # $b^2 - a^2 = (b - a)(a + b)$
    """,
    given=["a < b", "f(x) := 1/(b - a)"],
    title="The mean of a uniform density",
)

bernoulli_cases = Derivation(
    """
    p^x * (1 - p)^(1 - x)
    = Piecewise((p^1 * (1 - p)^0, x = 1), (p^0 * (1 - p)^1, x = 0))    # put in each outcome
    = Piecewise((p, x = 1), (1 - p, x = 0))                            # $t^0 = 1$ and $t^1 = t$
    """,
    given=["0 <= p <= 1", "x in {0, 1}"],
    title="The two forms of the Bernoulli distribution",
)

bernoulli_mean = Derivation(
    """
    Expectation(x, x, P)
    = Sum(x * P[x], (x, 0, 1))     # definition
    = 0*(1 - p) + 1*p              # $P_0 = 1 - p$ and $P_1 = p$
    = p                            # only $x = 1$ contributes
    """,
    given=["0 <= p <= 1", "P := Bernoulli(p)"],
    title="The mean of a Bernoulli variable",
)
