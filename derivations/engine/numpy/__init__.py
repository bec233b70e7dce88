"""Formulas as NumPy functions that keep their accuracy.

signature    which names are arguments, sizes and result axes
program      a term as an expression in the `primitives`, made stable by `rewrites`, and its code,
             which runs in floats with `error_bounds` or with many digits
function     the callable: reads and checks its `arguments`, and runs the program
"""

# ruff: noqa: F401

from .function import to_numpy
from .gradient_check import check_gradient
