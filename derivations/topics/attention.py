"""Attention: the scale of its scores, its Jacobian, and positional encodings.

A query gives a score s[j] to each of n keys. The softmax turns the scores into weights a, and the
output o is the weighted mean of the values v, which are single numbers here.
"""

from ..engine.derivation import Derivation

_QUERY_AND_KEY = [
    "i in 1..d",
    "Q, K in iid(d)",
    "independent(Q, K)",
    "E[Q[1]] = 0",
    "E[K[1]] = 0",
    "Var(Q[1]) = 1",
    "Var(K[1]) = 1",
    "S := Sum(Q[i]*K[i], i)",
]

score_variance = Derivation(
    """
    Var(S)
    = Sum(Var(Q[i]*K[i]), i)            # the terms are independent
    = Sum(E[Q[i]^2*K[i]^2], i)          # each has mean 0
    = Sum(E[Q[i]^2]*E[K[i]^2], i)       # the query is independent of the key
    = d                                 # each factor is 1
    """,
    given=_QUERY_AND_KEY,
    title="The variance of a dot product",
)

scaled_score_variance = Derivation(
    """
    Var(S/sqrt(d))
    = Var(S)/d     # a factor comes out squared
    = 1            # the variance of the dot product
    """,
    given=_QUERY_AND_KEY,
    title="Why scores are divided by the root of d",
)

# Gradients

_ATTENTION = ["i, j in 1..n", "s, v in reals(n)", "a := softmax(s)", "o := Sum(a[i]*v[i], i)"]

attention_gradient = Derivation(
    """
    Derivative(o, s[j])
    = Sum(v[i] * Derivative(a[i], s[j]), i)           # only the weights move
    = Sum(v[i] * a[i]*(delta(i, j) - a[j]), i)        # the Jacobian of the softmax
    = a[j]*v[j] - a[j]*Sum(a[i]*v[i], i)              # split the sum
    = a[j]*(v[j] - o)                                 # the sum is $o$
    """,
    given=_ATTENTION,
    title="The gradient of attention by a score",
)

attention_ignores_a_shift = Derivation(
    """
    jacobian(a, s) @ ones(n)
    = (diag(a) - a @ a.T) @ ones(n)     # the Jacobian, as a matrix
    = a - a*(a.T @ ones(n))             # multiply out
    = zeros(n)                          # the weights sum to 1
    """,
    given=_ATTENTION,
    title="The Jacobian of the softmax ignores a common shift",
)

# One pair of a sinusoidal encoding, at the frequency omega

_ENCODING = ["p(t) := (sin(omega*t), cos(omega*t))"]

encoding_shift = Derivation(
    """
    R @ p(t)
    = (c*sin(omega*t) + s*cos(omega*t), c*cos(omega*t) - s*sin(omega*t))     # row by row
    = (sin(omega*t + omega*k), cos(omega*t + omega*k))                       # addition formulas
    = p(t + k)                                                               # definition
    """,
    given=[*_ENCODING, "c := cos(omega*k)", "s := sin(omega*k)", "R := [[c, s], [-s, c]]"],
    title="A shift of position is a rotation",
)

encoding_similarity = Derivation(
    """
    p(t).T @ p(u)
    = sin(omega*t)*sin(omega*u) + cos(omega*t)*cos(omega*u)     # definition
    = cos(omega*(t - u))                                        # the addition formula
    """,
    given=_ENCODING,
    title="Encodings compare by distance alone",
)
