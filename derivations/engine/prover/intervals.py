"""Numbers that are exact rationals where possible, and otherwise rigorous enclosures.

Arb gives the value of every function. Between functions an enclosure is kept as two decimal ends:
a ball cannot hold [0, 1] without a little that is negative, nor a binary number an author's 0.1.
`Decimal`'s operators use the thread's context, which rounds, so ends are only ever compared.
"""

from __future__ import annotations

import math
from contextlib import suppress
from dataclasses import dataclass
from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal
from fractions import Fraction
from functools import lru_cache, reduce
from itertools import product, starmap
from threading import Lock
from typing import Protocol, TypeVar

from ..functions import FUNCTIONS, Function
from ..functions.rounding import FLOOR
from ..semantics.terms import Rational
from ..syntax.decimals import context
from .budget import bits, spend
from .obstacles import Stuck
from .signs import Signs, is_one_sided, sign_of

CHEAP_BITS, MAX_EXACT_BITS = 500, 4000
MAX_EXPONENT = 10**15  # of ten

_arb_precision = Lock()  # there is one for the whole process

Number = TypeVar("Number")


@dataclass(frozen=True)
class Interval:
    low: Decimal
    high: Decimal


Real = Rational | Interval


def signs_of(value: Real) -> Signs:
    if not isinstance(value, Interval):
        return Signs({sign_of(value)})
    return Signs(range(int(value.low.compare(0)), int(value.high.compare(0)) + 1))


class Numbers(Protocol[Number]):
    """The operations on one kind of number. Each raises Stuck where it cannot tell."""

    def exact(self, value: Rational) -> Number: ...
    def signs(self, value: Number) -> Signs: ...
    def add(self, a: Number, b: Number) -> Number: ...
    def multiply(self, a: Number, b: Number) -> Number: ...
    def exp(self, value: Number) -> Number: ...
    def log(self, value: Number) -> Number: ...

    def negative(self, value: Number) -> Number:
        return self.multiply(self.exact(-1), value)

    def subtract(self, a: Number, b: Number) -> Number:
        return self.add(a, self.negative(b))

    def maximum(self, a: Number, b: Number) -> Number:
        if not is_one_sided(lead := self.signs(self.subtract(a, b))):
            raise Stuck
        return b if -1 in lead else a

    def absolute(self, value: Number) -> Number:
        return self.maximum(value, self.negative(value))


class Arithmetic(Numbers[Real]):
    """A divisor must surely not be 0, and an argument surely lie in its function's domain."""

    signs = staticmethod(signs_of)

    def __init__(self, digits: int) -> None:
        self.digits = digits
        self.down, self.up = context(digits, ROUND_FLOOR), context(digits, ROUND_CEILING)

    def enclosed(self, value: Real) -> Interval:
        if isinstance(value, Interval):
            return value
        spend(bits(value) / 500)
        top, bottom = Decimal(value.numerator), Decimal(value.denominator)
        return Interval(self.down.divide(top, bottom), self.up.divide(top, bottom))

    def between(self, low: Decimal, high: Decimal) -> Real:
        if not (low.is_finite() and high.is_finite()):
            raise Stuck
        return 0 if low == high == 0 else Interval(low, high)

    def exact(self, value: Rational) -> Real:
        """Unless it is too long to work with."""
        if type(value) is int and value.bit_length() < CHEAP_BITS:
            return value
        if (size := bits(value)) > CHEAP_BITS:
            spend(size / 1000)
        return value if size <= MAX_EXACT_BITS else self.enclosed(value)

    def add(self, a: Real, b: Real) -> Real:
        if not isinstance(a, Interval) and not isinstance(b, Interval):
            return self.exact(a + b)
        a, b = self.enclosed(a), self.enclosed(b)
        return self.between(self.down.add(a.low, b.low), self.up.add(a.high, b.high))

    def multiply(self, a: Real, b: Real) -> Real:
        if not isinstance(a, Interval) and not isinstance(b, Interval):
            return self.exact(a * b)
        a, b = self.enclosed(a), self.enclosed(b)
        if a.high < 0 <= b.low:
            a, b = b, a
        if a.low >= 0:
            low = self.down.multiply(a.low if b.low >= 0 else a.high, b.low)
            return self.between(low, self.up.multiply(a.high if b.high >= 0 else a.low, b.high))
        corners = list(product((a.low, a.high), (b.low, b.high)))
        low = min(starmap(self.down.multiply, corners))
        return self.between(low, max(starmap(self.up.multiply, corners)))

    def divide(self, top: Real, bottom: Real) -> Real:
        if not isinstance(bottom, Interval):
            return self.multiply(top, 1 / Fraction(bottom))
        inverse = self.between(self.down.divide(1, bottom.high), self.up.divide(1, bottom.low))
        return inverse if top == 1 else self.multiply(top, inverse)

    def power(self, base: Real, exponent: int) -> Real:
        if exponent < 0:
            return self.power(self.divide(1, base), -exponent)
        if exponent == 1:
            return base
        if exponent % 2 == 0:
            base = self.absolute(base)
        result: Real = 1
        spend(exponent.bit_length())
        for bit in f"{exponent:b}":
            result = self.multiply(result, result)
            result = self.multiply(result, base) if bit == "1" else result
        return result

    def maximum(self, a: Real, b: Real) -> Real:
        with suppress(Stuck):
            return super().maximum(a, b)
        a, b = self.enclosed(a), self.enclosed(b)
        return Interval(max(a.low, b.low), max(a.high, b.high))

    def absolute(self, value: Real) -> Real:
        if not isinstance(value, Interval):
            return max(value, -value)
        low, high = sorted((value.low.copy_abs(), value.high.copy_abs()))
        return Interval(Decimal(0) if value.low < 0 < value.high else low, high)

    def exp(self, value: Real) -> Real:
        return 1 if value == 0 else self.call(FUNCTIONS["exp"], value)

    def log(self, value: Real) -> Real:
        return 0 if value == 1 else self.call(FUNCTIONS["log"], value)

    def pi(self) -> Interval:
        return _by_arb("pi", self.digits)

    def call(self, function: Function, value: Real) -> Real:
        if function is FLOOR:
            return self.floor(value)
        spend(self.digits**2 / 200)
        value = self.enclosed(value)
        ends = [value.low] if value.low == value.high else [value.low, value.high]
        pieces = [[end] for end in ends] if function.is_increasing else [ends]
        images = [_by_arb(function.arb, self.digits, *piece) for piece in pieces]
        (least, most), low, high = function.bounds, images[0].low, images[-1].high
        if low == high and _is_short(low) and low == int(low):  # as a factorial is
            return int(low)
        low = low if least is None else max(low, Decimal(least))
        return self.between(low, high if most is None else min(high, Decimal(most)))

    def floor(self, value: Real) -> int:
        """Stuck if there may be a jump, since what has a value is taken to be continuous."""
        if not isinstance(value, Interval):
            return math.floor(value)
        if not (_is_short(value.low) and _is_short(value.high)):
            raise Stuck
        low, high = (int(end.to_integral_value(ROUND_FLOOR)) for end in (value.low, value.high))
        if low != high:
            raise Stuck
        return low

    def hull(self, *values: Real) -> Real:
        if len(set(values)) == 1:
            return values[0]
        ranges = [self.enclosed(value) for value in values]
        return Interval(min(each.low for each in ranges), max(each.high for each in ranges))

    def overlap(self, a: Real, b: Real) -> Real | None:
        a, b = self.enclosed(a), self.enclosed(b)
        low, high = max(a.low, b.low), min(a.high, b.high)
        return self.between(low, high) if low <= high else None

    def highest(self, value: Real) -> Real:
        return Interval(value.high, value.high) if isinstance(value, Interval) else value

    def width(self, value: Real) -> Decimal:
        ends = (value.high, value.low) if isinstance(value, Interval) else (0, 0)
        return self.up.subtract(*ends)


def _is_short(value: Decimal) -> bool:
    return value.adjusted() < MAX_EXACT_BITS // 4


@lru_cache(maxsize=4096)  # the seeded points are much the same from claim to claim
def _by_arb(name: str, digits: int, *ends: Decimal) -> Interval:
    """A constant, or a function's values on a ball that holds the ends."""
    from flint import arb, ctx

    # The extra bits make up for those that log loses near 1, and exp far from 0.
    with _arb_precision, ctx.workprec(7 * digits + 60):
        balls = [arb(str(end)) for end in ends]
        ball = getattr(reduce(arb.union, balls) if ends else arb, name)()
        middle, radius, exponent = ball.mid_rad_10exp(digits + 5)
    if not ball.is_finite() or exponent > MAX_EXPONENT:
        raise Stuck
    low, high = middle - radius, middle + radius
    if exponent < -MAX_EXPONENT:
        low, high, exponent = min(low, 0), max(high, 0), -MAX_EXPONENT
    return Interval(
        context(digits, ROUND_FLOOR).plus(Decimal(f"{low}e{exponent}")),
        context(digits, ROUND_CEILING).plus(Decimal(f"{high}e{exponent}")),
    )
