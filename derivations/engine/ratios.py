"""Puts counts into a metric's formula. Counts may be numbers, arrays or SymPy expressions."""

from __future__ import annotations

import operator
from fractions import Fraction
from functools import cache
from numbers import Integral
from typing import Any

from ..formula.parser import parse
from ..formula.tree import Binary, Name, Node, Number

_OPERATIONS = {"+": operator.add, "-": operator.sub, "*": operator.mul}
_parse = cache(parse)


def ratio(formula: str, **counts: Any) -> Any:
    """The value of `top / bottom`: exact for exact counts, and None where it is 0/0.

    Arrays give an array of floats, with nan where it is 0/0.
    """
    counts = {name: _checked(name, count) for name, count in counts.items()}
    top, bottom = (_value(side, counts) for side in _parse(formula).children())
    if getattr(bottom, "ndim", 0):
        import numpy as np

        with np.errstate(invalid="ignore"):
            return top / bottom
    if bottom == 0:
        return None
    return Fraction(top, bottom) if isinstance(bottom, int) else top / bottom


def _checked(name: str, count: Any) -> Any:
    if isinstance(count, str) or count is None:
        raise TypeError(f"{name} must be a number or a SymPy expression, not {count!r}.")
    if hasattr(count, "free_symbols"):
        is_count = not count.is_negative
    elif isinstance(count, list | tuple) or getattr(count, "shape", None):
        import numpy as np

        count = np.asarray(count, dtype=float)
        is_count = (count >= 0).all()
    else:
        count = int(count) if isinstance(count, Integral) else count
        is_count = count >= 0
    if not is_count:
        raise ValueError(f"{name} is a count, so it must be 0 or more.")
    return count


def _value(node: Node, counts: dict[str, Any]) -> Any:
    match node:
        case Name(name):
            return counts[name]
        case Number(digits):
            return int(digits)
        case Binary(sign, left, right):
            return _OPERATIONS[sign](_value(left, counts), _value(right, counts))
    raise ValueError("A metric is a ratio of sums and products of counts.")
