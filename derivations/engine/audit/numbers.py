"""Arithmetic that cannot mislead: exact fractions where possible, and otherwise intervals."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from typing import Any, NamedTuple

from mpmath import libmp

MAX_EXACT_BITS = 4000
MAX_EXPONENT_BITS = 3000


class Undefined(Exception):
    """There is no value here. The argument says why."""


class Unsure(Exception):
    """The value could not be found."""


@dataclass
class Infinite(Exception):
    """The value of this expression is `oo` or `-oo`."""

    source: object
    value: float


class Interval(NamedTuple):
    """The ends are mpmath's raw floats, which need no global precision."""

    low: Any
    high: Any


Number = Fraction | Interval


def enclosed(x: Number, bits: int) -> Interval:
    return x if isinstance(x, Interval) else _ratio(x.numerator, x.denominator, bits)


@lru_cache(maxsize=1024)
def _ratio(top: int, bottom: int, bits: int) -> Interval:
    return Interval(*(libmp.from_rational(top, bottom, bits, way) for way in "fc"))


def through(function: Any, bits: int, *arguments: Number) -> Interval:
    """One of mpmath's functions of intervals."""
    return Interval(*function(*[enclosed(x, bits) for x in arguments], bits))


def add(a: Number, b: Number, bits: int) -> Number:
    if isinstance(a, Fraction) and isinstance(b, Fraction):
        return _kept_short(a + b, bits)
    return through(libmp.mpi_add, bits, a, b)


def multiply(a: Number, b: Number, bits: int) -> Number:
    if isinstance(a, Fraction) and isinstance(b, Fraction):
        return _kept_short(a * b, bits)
    return Fraction(0) if a == 0 or b == 0 else through(libmp.mpi_mul, bits, a, b)


def subtract(a: Number, b: Number, bits: int) -> Number:
    return add(a, multiply(Fraction(-1), b, bits), bits)


def whole_power(base: Number, n: int, bits: int) -> Number:
    if isinstance(base, Fraction) and (_length(base) - 1) * abs(n) <= MAX_EXACT_BITS:
        return base**n
    if n.bit_length() > MAX_EXPONENT_BITS:
        raise Unsure
    return Interval(*libmp.libmpi.mpi_pow_int(enclosed(base, bits), n, bits))


def exp(x: Number, bits: int) -> Number:
    if x == 0:
        return Fraction(1)
    if libmp.mpf_gt(size(x), libmp.from_man_exp(1, MAX_EXPONENT_BITS)):
        raise Unsure
    return through(libmp.mpi_exp, bits, x)


def log(x: Number, bits: int) -> Number:
    return Fraction(0) if x == 1 else through(libmp.mpi_log, bits, x)


def sign(x: Number) -> int | None:
    """None for an interval that holds 0."""
    if isinstance(x, Fraction):
        return (x > 0) - (x < 0)
    low, high = map(libmp.mpf_sign, x)
    return low if low == high else None


def size(x: Number) -> Any:
    """The most that its absolute value may be, as a raw float."""
    return libmp.mpi_abs(enclosed(x, 53), 53)[1]


def is_below(x: Number, fraction: Fraction, scale: Number) -> bool:
    """Whether |x| is at most this fraction of |scale|."""
    return bool(libmp.mpf_le(size(x), size(multiply(fraction, scale, 53))))


def is_negligible(x: Number, scale: Number, digits: int = 8) -> bool:
    """Whether it vanishes to this many digits, beside 1 or beside the scale."""
    return any(is_below(x, Fraction(1, 10**digits), each) for each in (Fraction(1), scale))


def widened(x: Number, error: Number, bits: int) -> Number:
    return x if error == 0 else add(x, Interval(libmp.mpf_neg(size(error)), size(error)), bits)


def rough(x: Number) -> float:
    return float(libmp.to_float(libmp.mpi_mid(enclosed(x, 53), 53)))


def middle(x: Number, bits: int = 150) -> Fraction:
    """A fraction of moderate length that is near it."""
    return Fraction(*map(int, libmp.to_rational(libmp.mpi_mid(enclosed(x, bits), bits))))


def text(x: Number) -> str:
    if isinstance(x, Fraction) and _length(x) < 40:
        return str(x)
    return "0" if sign(x) is None else libmp.to_str(libmp.mpi_mid(enclosed(x, 80), 80), 12)


def _length(x: Fraction) -> int:
    return max(abs(x.numerator), x.denominator).bit_length()


def _kept_short(x: Fraction, bits: int) -> Number:
    return x if _length(x) <= MAX_EXACT_BITS + bits else enclosed(x, bits)
