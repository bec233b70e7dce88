"""Backpropagation through a network with one hidden layer, and what depth does to a gradient.

The input x gives the hidden units' logits z and their values h, and those give the prediction yhat.
A gradient has the shape of what it is taken by. Between vectors, * is entry by entry.
"""

from ..engine.derivation import Derivation

_NETWORK = [
    "x in reals(n)",
    "W in reals(m, n)",
    "b, v in reals(m)",
    "z := W @ x + b",
    "h := sigma(z)",
    "yhat := v.T @ h",
    "L := 1/2*(yhat - y)^2",
]

output_weights_gradient = Derivation(
    r"""
    grad(L, v)
    = Derivative(L, yhat) * grad(yhat, v)     # chain rule
    = (yhat - y) * h                          # $\hat y$ is linear in $v$
    """,
    given=_NETWORK,
    title="The gradient by the output weights",
)

hidden_error = Derivation(
    r"""
    grad(L, z)
    = jacobian(h, z).T @ grad(L, h)             # chain rule
    = diag(h*(1 - h)) @ grad(L, h)              # $h_i$ depends on $z_i$ alone
    = diag(h*(1 - h)) @ ((yhat - y)*v)          # $\hat y$ is linear in $h$
    = (yhat - y) * (v*h*(1 - h))                # a diagonal matrix scales each entry
    """,
    given=_NETWORK,
    title="The error at the hidden layer",
)

_ENTRIES = ["i, k in 1..m", "j in 1..n", *_NETWORK, "g := grad(L, z)"]

hidden_weights_gradient = Derivation(
    r"""
    Derivative(L, W[i, j])
    = Sum(g[k] * Derivative(z[k], W[i, j]), k)     # chain rule
    = Sum(g[k] * delta(k, i)*x[j], k)              # $W_{ij}$ occurs only in $z_i$
    = g[i]*x[j]                                    # only $k = i$ remains
    """,
    given=_ENTRIES,
    title="The gradient by a hidden weight",
)

layer_input_gradient = Derivation(
    r"""
    grad(L, x)
    = jacobian(z, x).T @ g     # chain rule
    = W.T @ g                  # $z$ is linear in $x$
    """,
    given=_ENTRIES,
    title="The error that a layer passes down",
)

# Depth

sigmoid_slope_bound = Derivation(
    """
    sigma(z)*(1 - sigma(z))
    = 1/4 - (sigma(z) - 1/2)^2     # complete the square
    <= 1/4                         # a square is not negative
    """,
    title="The sigmoid's slope is at most a quarter",
)

vanishing_gradient = Derivation(
    """
    Product(Abs(w)*sigma(z[k])*(1 - sigma(z[k])), (k, 1, K))
    <= Product(Abs(w)/4, (k, 1, K))     # the bound, in each layer
    = (Abs(w)/4)^K                      # $K$ equal factors
    """,
    given=["z in reals(K)"],
    title="A chain of sigmoids shrinks the gradient",
)

# Initialisation, with weights of mean 0 and variance s

logit_variance = Derivation(
    """
    Var(Sum(W[i]*X[i], i))
    = Sum(Var(W[i]*X[i]), i)            # the terms are independent
    = Sum(E[W[i]^2*X[i]^2], i)          # each has mean 0
    = Sum(E[W[i]^2]*E[X[i]^2], i)       # a weight is independent of its input
    = n*s*E[X[1]^2]                     # $n$ equal terms
    """,
    given=["i in 1..n", "W in iid(n, Normal(0, s))", "X in iid(n)", "independent(W, X)"],
    title="The variance of a unit's logit",
)

relu_second_moment = Derivation(
    """
    E[relu(Z)^2]
    = Integral(z^2*pdf(Z, z), (z, 0, oo))            # it is 0 for negative $z$
    = 1/2*Integral(z^2*pdf(Z, z), (z, -oo, oo))      # symmetry
    = v/2                                            # that integral is the variance
    """,
    given=["Z ~ Normal(0, v)"],
    title="A ReLU halves the mean square",
)
