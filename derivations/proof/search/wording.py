"""Numbers and vectors in a message: short, and never passed off as more exact than they are."""

from __future__ import annotations

from decimal import (
    MAX_EMAX,
    MIN_EMIN,
    ROUND_CEILING,
    ROUND_DOWN,
    ROUND_FLOOR,
    ROUND_HALF_UP,
    Context,
    Decimal,
)
from fractions import Fraction

from ...formula.symbolic import term_to_sympy
from ...formula.terms import Rational, Term
from ..algebra.poly import bits
from ..evaluator import ROOT, Array, Evaluator, Point, Scalar
from ..intervals import Arithmetic, Interval, Real

MAX_SHOWN_ENTRIES = 12
MAX_FRACTION_BITS = 64
POINT_DIGITS = 8
MAX_DIGITS = 600


def told(*values: Real | str, digits: int) -> list[str]:
    """As fractions if all are short ones, and otherwise in decimals, so that they compare."""
    if all(isinstance(n, str) or (isinstance(n, Rational) and bits(n) < 24) for n in values):
        return list(map(str, values))
    return [value if isinstance(value, str) else in_decimals(value, digits) for value in values]


def in_decimals(value: Real, digits: int) -> str:
    """The value rounded, or its bounds if they are too far apart for that."""
    low, high = ends_of(value)
    if is_sharp(value, digits):
        return _text(_rounded(low, digits), digits)
    low, high = _rounded(low, digits, ROUND_FLOOR), _rounded(high, digits, ROUND_CEILING)
    return f"between {_text(low, digits)} and {_text(high, digits)}"


def is_sharp(value: Real, digits: int) -> bool:
    return len({_rounded(end, digits) for end in ends_of(value)}) == 1


def cut_short(value: Real, digits: int) -> str:
    """The first digits, with dots if more follow."""
    ends = ends_of(value)
    low, high = (_rounded(end, digits, ROUND_DOWN) for end in ends)
    if low != high:
        return in_decimals(value, digits)
    if ends[0] == ends[1] == low:
        return _text(low, digits)
    mantissa, e, exponent = f"{low:g}".partition("e")
    return f"{mantissa}...{e}{exponent}"


def ends_of(value: Real) -> tuple[Decimal, Decimal]:
    bounds = Arithmetic(MAX_DIGITS).enclosed(value)
    return bounds.low, bounds.high


def _rounded(number: Decimal, digits: int, rounding: str = ROUND_HALF_UP) -> Decimal:
    return Context(digits, rounding, MIN_EMIN, MAX_EMAX, traps=[]).plus(number)


def _text(number: Decimal, digits: int) -> str:
    mantissa, e, exponent = f"{number:.{digits}g}".partition("e")
    return (mantissa.rstrip("0").rstrip(".") if "." in mantissa else mantissa) + e + exponent


def shown(value: Scalar | Array | Interval, point: Point) -> str:
    """The value of a name at the point."""
    if isinstance(value, Array):
        return _rows(value, point, [])
    if isinstance(value, Term) and ROOT.name not in value.free:
        return str(term_to_sympy(value))
    value = Evaluator(point)(value) if isinstance(value, Term) else value
    return cut_short(value, POINT_DIGITS) if isinstance(value, Interval) else _rational(value)


def _rational(value: Rational) -> str:
    if bits(value) <= MAX_FRACTION_BITS:
        return str(value)
    plain = Fraction(value).limit_denominator(1000)
    if plain and plain != value and abs(value - plain) < Fraction(1, 10**POINT_DIGITS):
        return f"{plain} {'+' if value > plain else '-'} {_rational(abs(value - plain))}"
    return cut_short(value, POINT_DIGITS)


def _rows(array: Array, point: Point, subscripts: list[int]) -> str:
    if len(subscripts) == len(array.shape):
        return shown(array.at(subscripts), point)
    size = array.shape[len(subscripts)]
    count = size if array.count <= MAX_SHOWN_ENTRIES else min(size, 3)
    items = [_rows(array, point, [*subscripts, n + 1]) for n in range(count)]
    if count < size:
        items += ["..."] * (count < size - 1) + [_rows(array, point, [*subscripts, size])]
    return f"({', '.join(items)})"
