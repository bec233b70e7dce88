"""Numbers as an author writes them: read from a tree, or written into one."""

from __future__ import annotations

from collections.abc import Iterator
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache

from ..semantics.given import Given
from ..syntax.decimals import places, to_decimals
from ..syntax.tree import Binary, Name, Negation, Node, Number, Tuple, number
from .values import Rounding, exact, rounded, signed_number

_MAX_DECIMALS_SHOWN = 6
_MAX_ZEROS_SHOWN = 15


def literal(formula: Node) -> Fraction | None:
    """The value of a number written out, as `3`, `-0.25` or `1/3`."""
    match formula:
        case Number():
            return formula.value
        case Negation(operand) if (value := literal(operand)) is not None:
            return -value
        case Binary("/", Number() | Negation() as top, Number() as bottom) if bottom.value:
            value = literal(top)
            return None if value is None else value / bottom.value
    return None


def is_written_out(formula: Node) -> bool:
    """Whether it is a literal number or a vector of them."""
    if isinstance(formula, Tuple):
        return all(map(is_written_out, formula.items))
    return literal(formula) is not None


def from_python(value: Fraction | float, decimals: int | None = None) -> Node:
    """A float stands for the decimal that it prints as."""
    if not isinstance(value, float):
        return number(value)
    if value == float("inf"):
        return Name("oo")
    typed = Decimal(repr(float(value) + 0))  # adding 0 drops the sign of -0.0
    if abs(typed.adjusted()) > _MAX_ZEROS_SHOWN:
        return signed_number(f"{typed:e}".replace("+", ""))
    return signed_number(f"{typed:f}" if decimals is None else f"{typed:.{decimals}f}")


def places_shown(value: float) -> int:
    """The decimals that it needs. One that is written with an exponent needs none."""
    typed = Decimal(repr(float(value))).normalize()
    return max(places(typed), 0) if typed.adjusted() >= -_MAX_ZEROS_SHOWN else 0


@lru_cache(maxsize=4096)
def value_of(formula: Node, given: Given, decimals: int | None, write: Rounding) -> Node:
    """Remembered, since a paper and its key, and often many papers, ask for the same values."""
    if decimals is not None:
        return rounded(formula, given, decimals, write)
    return _in_authors_style(exact(formula, given), formula, given)


def _in_authors_style(value: Node, formula: Node, given: Given) -> Node:
    """A fraction as a decimal, if it is a short one and was computed from decimals."""
    fraction = literal(value)
    if fraction is None or 10**_MAX_DECIMALS_SHOWN % fraction.denominator:
        return value
    if not any("." in digits for digits in _digits_used(formula, given, set())):
        return value
    return signed_number(f"{to_decimals(fraction, _MAX_DECIMALS_SHOWN):f}".rstrip("0").rstrip("."))


def _digits_used(formula: Node, given: Given, seen: set[str]) -> Iterator[str]:
    for node in formula.walk():
        name = getattr(node, "name", getattr(node, "function", ""))
        if isinstance(node, Number):
            yield node.digits
        elif name in given.definitions and name not in seen:
            seen.add(name)
            yield from _digits_used(given.definitions[name].body, given, seen)
