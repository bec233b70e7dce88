"""The built-in functions and distributions. Each record in these modules is one, unlisted."""

from importlib import import_module
from pkgutil import iter_modules

from .record import Action, Distribution, Function, Layout  # noqa: F401

_FOUND = [
    value
    for module in iter_modules(__path__)
    for value in vars(import_module(f".{module.name}", __name__)).values()
]
FUNCTIONS = {each.name: each for each in _FOUND if isinstance(each, Function)}
DISTRIBUTIONS = {each.name: each for each in _FOUND if isinstance(each, Distribution)}

# Names that people bring from elsewhere, and what to write for each.
WRITTEN_OTHERWISE = {
    "log2": "log(x, 2)",
    "log10": "log(x, 10)",
    "diff": "Derivative(f, x)",
    "integrate": "Integral(f, (x, a, b))",
    "sigmoid": "sigma(z)",
    "ReLU": "relu(z)",
    "arctan": "atan(x)",
    "ceiling": "ceil(x)",
    "tr": "trace(A)",
    "transpose": "A.T",
    "inverse": "inv(A)",
    "determinant": "det(A)",
    "matmul": "A @ B",
    "sgn": "sign(x)",
    "comb": "binomial(n, k)",
    "choose": "binomial(n, k)",
    "lgamma": "log(Gamma(x))",
    "erfc": "1 - erf(x)",
    "Pr": "P(A)",
    "var": "Var(X)",
    "cov": "Cov(X, Y)",
    "pmf": "pdf(X, k)",
    "cdf": "P(X <= a)",
}
