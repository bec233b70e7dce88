"""Numbers and vectors in a message: short, and never passed off as more exact than they are."""

from __future__ import annotations

from decimal import MAX_EMAX, MIN_EMIN, ROUND_DOWN, Context, Decimal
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


def told(value: Real | str, digits: int) -> str:
    """The value of a side, rounded, or its bounds if they are too far apart for that."""
    if isinstance(value, str):
        return value
    if not isinstance(value, Interval) and bits(value) < 24:
        return str(value)
    nearest = Context(digits, Emin=MIN_EMIN, Emax=MAX_EMAX)
    low, high = (_text(nearest.plus(end), digits) for end in ends_of(value))
    if low != high:
        numbers = Arithmetic(digits)
        bounds = numbers.enclosed(value)
        low, high = (
            _text(end, digits)
            for end in (numbers.down.plus(bounds.low), numbers.up.plus(bounds.high))
        )
    return low if low == high else f"between {low} and {high}"


def look_alike(a: Real, b: Real, digits: int) -> bool:
    return len({told(Interval(*ends_of(each)), digits) for each in (a, b)}) == 1


def cut_short(value: Real, digits: int) -> str:
    """The first digits, with dots if more follow."""
    towards_zero = Context(digits, ROUND_DOWN, MIN_EMIN, MAX_EMAX)
    ends = ends_of(value)
    low, high = map(towards_zero.plus, ends)
    if low != high:
        return told(value if isinstance(value, Interval) else Interval(*ends), digits)
    if ends[0] == ends[1] == low:
        return _text(low, digits)
    mantissa, e, exponent = f"{low:g}".partition("e")
    return f"{mantissa}...{e}{exponent}"


def ends_of(value: Real) -> tuple[Decimal, Decimal]:
    bounds = Arithmetic(MAX_DIGITS).enclosed(value)
    return bounds.low, bounds.high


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
