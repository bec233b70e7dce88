"""Numbers that are exact rationals where possible, and otherwise rigorous enclosures.

`decimal` rounds every operation correctly, exp and ln too, and keeps no global state here.
Its operators use the thread's context, which rounds and overflows, so ends are only ever compared.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from decimal import MAX_EMAX, MIN_EMIN, ROUND_CEILING, ROUND_FLOOR, Context, Decimal
from fractions import Fraction
from functools import cache
from itertools import product
from threading import Lock

from ..engine.functions import Function
from ..formula.terms import Rational
from .algebra.poly import bits
from .budget import spend
from .obstacles import Stuck
from .signs import Signs, sign_of

CHEAP_BITS, MAX_EXACT_BITS = 500, 4000
MAX_EXPONENT = 10**15

_arb_precision = Lock()


@dataclass(frozen=True)
class Interval:
    low: Decimal
    high: Decimal


Real = Rational | Interval


def signs_of(value: Real) -> Signs:
    if not isinstance(value, Interval):
        return Signs({sign_of(value)})
    return Signs(range(int(value.low.compare(0)), int(value.high.compare(0)) + 1))


class Arithmetic:
    def __init__(self, digits: int) -> None:
        self.digits = digits
        self.down = Context(digits, ROUND_FLOOR, MIN_EMIN, MAX_EMAX, traps=[])
        self.up = Context(digits, ROUND_CEILING, MIN_EMIN, MAX_EMAX, traps=[])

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

    def settled(self, value: Rational) -> Real:
        if (size := bits(value)) > CHEAP_BITS:
            spend(size / 1000)
        return value if size <= MAX_EXACT_BITS else self.enclosed(value)

    def add(self, a: Real, b: Real) -> Real:
        if not isinstance(a, Interval) and not isinstance(b, Interval):
            return self.settled(a + b)
        a, b = self.enclosed(a), self.enclosed(b)
        return self.between(self.down.add(a.low, b.low), self.up.add(a.high, b.high))

    def subtract(self, a: Real, b: Real) -> Real:
        return self.add(a, self.multiply(-1, b))

    def multiply(self, a: Real, b: Real) -> Real:
        if not isinstance(a, Interval) and not isinstance(b, Interval):
            return self.settled(a * b)
        a, b = self.enclosed(a), self.enclosed(b)
        if a.high < 0 <= b.low:
            a, b = b, a
        if a.low >= 0:
            low = self.down.multiply(a.low if b.low >= 0 else a.high, b.low)
            return self.between(low, self.up.multiply(a.high if b.high >= 0 else a.low, b.high))
        corners = list(product((a.low, a.high), (b.low, b.high)))
        return self.between(
            min(self.down.multiply(*corner) for corner in corners),
            max(self.up.multiply(*corner) for corner in corners),
        )

    def inverse(self, value: Real) -> Real:
        """Of a value that is surely not 0."""
        if not isinstance(value, Interval):
            return 1 / Fraction(value)
        return self.between(self.down.divide(1, value.high), self.up.divide(1, value.low))

    def power(self, base: Real, exponent: int) -> Real:
        if exponent < 0:
            return self.power(self.inverse(base), -exponent)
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
        signs = signs_of(self.subtract(a, b))
        if -1 not in signs or 1 not in signs:
            return b if -1 in signs else a
        a, b = self.enclosed(a), self.enclosed(b)
        return Interval(max(a.low, b.low), max(a.high, b.high))

    def absolute(self, value: Real) -> Real:
        if not isinstance(value, Interval):
            return max(value, -value)
        low, high = sorted((value.low.copy_abs(), value.high.copy_abs()))
        return Interval(Decimal(0) if value.low < 0 < value.high else low, high)

    def exp(self, value: Real) -> Real:
        if value == 0:
            return 1
        value = self.enclosed(value)
        if value.high > MAX_EXPONENT:
            raise Stuck
        if value.low < -MAX_EXPONENT:
            high = max(value.high, Decimal(-MAX_EXPONENT))
            return self.hull(0, self.exp(Interval(high, high)))
        return self.increasing(self.down.exp, value)

    def log(self, value: Real) -> Real:
        """Of a value that is surely positive."""
        return 0 if value == 1 else self.increasing(self.down.ln, self.enclosed(value))

    def call(self, function: Function, value: Real) -> Real:
        """Of a value that is surely in the function's domain."""
        import flint

        spend(self.digits / 10)
        value = self.enclosed(value)
        with _arb_precision, flint.ctx.workdps(self.digits):
            ball = flint.arb(str(value.low)).union(flint.arb(str(value.high)))
            ball = getattr(ball, function.arb)()
            if not ball.is_finite():
                raise Stuck
            middle, radius, exponent = map(int, ball.mid_rad_10exp())
        low, high = (Decimal(f"{middle + side * radius}e{exponent}") for side in (-1, 1))
        least, most = function.bounds
        low = low if least is None else max(low, Decimal(least))
        return self.between(low, high if most is None else min(high, Decimal(most)))

    def increasing(self, function: Callable[[Decimal], Decimal], value: Interval) -> Real:
        spend(self.digits**2 / 200)
        low = function(value.low)
        high = low if value.low == value.high else function(value.high)
        # exp and ln round to the nearest, so one step outwards is enough.
        return self.between(
            self.down.next_minus(low) if low else low, self.up.next_plus(high) if high else high
        )

    def pi(self) -> Interval:
        scale = 10 ** (self.digits + 10)
        nearly = _pi_times(scale)
        margin = 100 * (self.digits + 10)
        low, high = (self.enclosed(Fraction(nearly + m, scale)) for m in (-margin, margin))
        return Interval(low.low, high.high)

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
        return (
            self.up.subtract(value.high, value.low) if isinstance(value, Interval) else Decimal(0)
        )


@cache
def _pi_times(scale: int) -> int:
    """Machin's formula. Each term of the series is off by at most 2."""

    def arctan_of_inverse(n: int) -> int:
        result, power, k = 0, scale // n, 0
        while power:
            result += (-1) ** k * (power // (2 * k + 1))
            power, k = power // (n * n), k + 1
        return result

    return 16 * arctan_of_inverse(5) - 4 * arctan_of_inverse(239)
