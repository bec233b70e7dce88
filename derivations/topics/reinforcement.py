"""Reinforcement learning: discounted returns, the Bellman equation, and the policy gradient.

The discount is gamma. Row i of P holds the probabilities of the state that follows state i.
"""

from ..engine.derivation import Derivation

_DISCOUNT = "0 < gamma < 1"

return_recursion = Derivation(
    r"""
    G(t)
    = Sum(gamma^(k - t)*r[k], (k, t, T))                          # definition
    = r[t] + Sum(gamma^(k - t)*r[k], (k, t + 1, T))               # split off the first term
    = r[t] + gamma*Sum(gamma^(k - t - 1)*r[k], (k, t + 1, T))     # take out $\gamma$
    = r[t] + gamma*G(t + 1)                                       # definition
    """,
    given=[_DISCOUNT, "r in reals(T)", "t in 1..T", "G(t) := Sum(gamma^(k - t)*r[k], (k, t, T))"],
    title="A return is a reward plus the next return",
)

constant_return = Derivation(
    r"""
    Sum(gamma^k*r, (k, 0, oo))
    = r*Sum(gamma^k, (k, 0, oo))     # take out $r$
    = r/(1 - gamma)                  # a geometric series
    """,
    given=[_DISCOUNT],
    title="The return of a constant reward",
)

# The Bellman equation, for a fixed policy

_CHAIN = [_DISCOUNT, "P in stochastic(n)", "r, u, v in reals(n)"]

bellman_solution = Derivation(
    """
    v = r + gamma*P @ v
    <=> (eye(n) - gamma*P) @ v = r          # collect the values
    <=> v = inv(eye(n) - gamma*P) @ r       # multiply by the inverse
    """,
    given=_CHAIN,
    title="The solution of the Bellman equation",
)

bellman_contraction = Derivation(
    r"""
    Abs(B(u)[i] - B(v)[i])
    = gamma*Abs(Sum(P[i, j]*(u[j] - v[j]), j))     # the rewards cancel
    <= gamma*Sum(P[i, j]*Abs(u[j] - v[j]), j)      # the triangle inequality
    <= gamma*Sum(P[i, j]*epsilon, j)               # no entry is off by more
    = gamma*epsilon                                # a row of $P$ sums to 1
    """,
    given=[
        *_CHAIN,
        "i, j in 1..n",
        "B(u) := r + gamma*P @ u",
        "Abs(u[j] - v[j]) <= epsilon for all j",
    ],
    title="A Bellman update shrinks the error",
)

# One choice among K actions, with probabilities p and rewards r

_POLICY = ["a, j in 1..K", "theta, r in reals(K)", "p := softmax(theta)", "J := Sum(p[a]*r[a], a)"]

policy_gradient = Derivation(
    r"""
    Derivative(J, theta[j])
    = Sum(r[a] * Derivative(p[a], theta[j]), a)                  # only the probabilities move
    = Sum(p[a]*r[a] * Derivative(log(p[a]), theta[j]), a)        # $p' = p \, (\log p)'$
    = Expectation(r[a] * Derivative(log(p[a]), theta[j]), a, p)  # a mean over the actions
    """,
    given=_POLICY,
    title="The policy gradient",
)

softmax_policy_gradient = Derivation(
    r"""
    Derivative(J, theta[j])
    = Sum(p[a]*r[a]*(delta(a, j) - p[j]), a)     # the slope of a log-softmax
    = p[j]*r[j] - p[j]*Sum(p[a]*r[a], a)         # split the sum
    = p[j]*(r[j] - J)                            # the sum is $J$
    """,
    given=_POLICY,
    title="The gradient of a softmax policy",
)

baseline_is_unbiased = Derivation(
    r"""
    Expectation(b * Derivative(log(p[a]), theta[j]), a, p)
    = b*Sum(Derivative(p[a], theta[j]), a)     # $p \, (\log p)' = p'$
    = b*Derivative(Sum(p[a], a), theta[j])     # sum rule
    = 0                                        # the sum is always 1
    """,
    given=_POLICY,
    title="A baseline leaves the policy gradient as it is",
)
