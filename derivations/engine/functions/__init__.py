"""The built-in functions. Each `Function` in a module of this package is one, with no listing."""

from importlib import import_module
from pkgutil import iter_modules

from .record import Action, Function, Layout  # noqa: F401

FUNCTIONS: dict[str, Function] = {
    record.name: record
    for module in iter_modules(__path__)
    for record in vars(import_module(f".{module.name}", __name__)).values()
    if isinstance(record, Function)
}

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
}
