"""Linear regression: the normal equations, ridge, and gradient descent.

Each of the n rows of X is an input with d features, and y holds their targets. The model predicts
Xw, and the loss L is half the sum of its squared errors.
"""

from ..engine.derivation import Derivation

_DATA = ["X in reals(n, d)", "y in reals(n)", "w in reals(d)"]
_LOSS = "L(w) := 1/2*norm(X @ w - y)^2"
_FULL_RANK = "det(X.T @ X) != 0"

# Least squares

least_squares_gradient = Derivation(
    r"""
    grad(L(w), w)
    = 1/2*grad((X @ w - y).T @ (X @ w - y), w)                      # a squared length
    = 1/2*grad(w.T @ X.T @ X @ w - 2*y.T @ X @ w + y.T @ y, w)      # multiply out
    = X.T @ X @ w - X.T @ y                                         # $X^\top X$ is symmetric
    = X.T @ (X @ w - y)                                             # factor
    """,
    given=[*_DATA, _LOSS],
    title="The gradient of the squared error",
)

normal_equations = Derivation(
    """
    grad(L(w), w) = 0
    <=> X.T @ (X @ w - y) = 0              # the gradient
    <=> X.T @ X @ w = X.T @ y              # the normal equations
    <=> w = inv(X.T @ X) @ X.T @ y         # multiply by the inverse
    """,
    given=[*_DATA, _LOSS, _FULL_RANK],
    title="The normal equations",
)

least_squares_minimum = Derivation(
    """
    L(w + u)
    = 1/2*norm((X @ w - y) + X @ u)^2                             # definition
    = L(w) + u.T @ X.T @ (X @ w - y) + 1/2*norm(X @ u)^2          # multiply out
    = L(w) + 1/2*norm(X @ u)^2                                    # the normal equations
    >= L(w)                                                       # a square
    """,
    given=[*_DATA, "u in reals(d)", _LOSS, "X.T @ X @ w = X.T @ y"],
    title="A solution of the normal equations is a minimum",
)

# Ridge regression

ridge_solution = Derivation(
    """
    grad(J, w) = 0
    <=> X.T @ (X @ w - y) + lambda*w = 0               # the gradient of each term
    <=> (X.T @ X + lambda*eye(d)) @ w = X.T @ y        # collect the weights
    <=> w = inv(X.T @ X + lambda*eye(d)) @ X.T @ y     # multiply by the inverse
    """,
    given=[*_DATA, "lambda > 0", _LOSS, "J := L(w) + lambda/2*norm(w)^2"],
    title="The ridge solution",
)

ridge_is_definite = Derivation(
    """
    u.T @ (X.T @ X + lambda*eye(d)) @ u
    = u.T @ X.T @ X @ u + lambda*u.T @ u     # multiply out
    = norm(X @ u)^2 + lambda*norm(u)^2       # two squared lengths
    > 0                                      # the second is not 0
    """,
    given=["X in reals(n, d)", "u in reals(d)", "u != 0", "lambda > 0"],
    title="The ridge matrix always has an inverse",
)

# Gradient descent, on a parabola with curvature a and its minimum at m

_PARABOLA = ["a > 0", "eta > 0", "L(w) := a/2*(w - m)^2"]

descent_step = Derivation(
    """
    (w - eta*Derivative(L(w), w)) - m
    = w - eta*a*(w - m) - m       # the slope
    = (1 - eta*a)*(w - m)         # factor
    """,
    given=_PARABOLA,
    title="A step of gradient descent scales the error",
)

descent_converges = Derivation(
    r"""
    Abs(1 - eta*a) < 1
    <=> -1 < 1 - eta*a        # it is below 1 in any case
    <=> eta*a < 2             # add $\eta a + 1$
    <=> eta < 2/a             # $a$ is positive
    """,
    given=_PARABOLA[:2],
    title="The rates at which gradient descent converges",
)
