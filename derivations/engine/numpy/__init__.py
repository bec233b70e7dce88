"""Formulas as NumPy functions that keep their accuracy.

signature    which names are arguments, sizes and result axes
translation  a term as an expression in the `primitives`, made stable by `rewrites`
program      its code, which runs in floats with `error_bounds`, with many digits, or for large
             matrices as `products`; `linear` and `sequences` add operations to each
function     the callable: reads and checks its `arguments`, and runs the program
"""

# ruff: noqa: F401

from .function import to_numpy
from .gradient_check import check_gradient
