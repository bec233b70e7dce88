"""A number as it is printed in a figure, a report or a page."""

from __future__ import annotations

import math
from decimal import MAX_EMAX, MIN_EMIN, ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from functools import cache

SIGNIFICANT_DIGITS = 2  # that a small value keeps

# Rounded values beyond these powers of ten are written as 8.0e-8 and 2.688e43.
_LOWEST_PLAIN, _HIGHEST_PLAIN = -4, 14


@cache
def context(digits: int, rounding: str = ROUND_HALF_UP) -> Context:
    """One that owes nothing to the thread's, and takes any size."""
    return Context(digits, rounding, MIN_EMIN, MAX_EMAX, traps=[])


def small_below(decimals: int) -> Decimal:
    """The size under which so many decimals say too little. With none, a whole number is meant."""
    return Decimal(1).scaleb(-min(decimals, 2)) if decimals else Decimal(0)


def rounded_units(value: Fraction, decimals: int) -> int:
    """In units of the last decimal, with halves away from zero, as on paper."""
    size = math.floor(abs(value) * Fraction(10) ** decimals + Fraction(1, 2))
    return -size if value < 0 else size


def to_decimals(value: Fraction, decimals: int) -> Decimal:
    # From its digits, since arithmetic on a Decimal would cut it to the context's precision.
    sign, digits, _ = Decimal(rounded_units(value, decimals)).as_tuple()
    return Decimal((sign, digits, -decimals))


def to_significant(value: Fraction, digits: int) -> Decimal:
    if not value:
        return Decimal(0)
    power = context(digits).divide(value.numerator, value.denominator).adjusted()
    return to_decimals(value, digits - 1 - power)


def fixed_text(value: Fraction, decimals: int) -> str:
    """To so many decimals, whatever that loses of a small value."""
    rounded = to_decimals(value, decimals)
    if rounded.adjusted() > _HIGHEST_PLAIN:
        return significant_text(value, 1 + max(decimals, 1))
    return f"{rounded:f}"


def significant_text(value: Fraction, digits: int) -> str:
    rounded = to_significant(value, digits)
    is_plain = _LOWEST_PLAIN <= rounded.adjusted() <= _HIGHEST_PLAIN
    return f"{rounded:f}" if is_plain else f"{rounded:e}".replace("+", "")


def decimal_text(value: Fraction | float | None, decimals: int = 3) -> str:
    """To so many decimals, or to two significant digits if it is small; "undefined" for 0/0.

    >>> decimal_text(Fraction(1, 8), 2), decimal_text(Fraction(4, 7000)), decimal_text(8e-8)
    ('0.13', '0.00057', '8.0e-8')
    """
    if value is None:
        return "undefined"
    if abs(value) == math.inf:
        return "infinite"
    value = Fraction(value)
    short = to_significant(value, SIGNIFICANT_DIGITS)
    if 0 < short.copy_abs() < small_below(decimals) and places(short) > decimals:
        return significant_text(value, SIGNIFICANT_DIGITS)
    return fixed_text(value, decimals)


def places(value: Decimal) -> int:
    """The decimals that it is written with."""
    return -int(value.as_tuple().exponent)
