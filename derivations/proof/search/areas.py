"""Sure bounds on an integral, from panels that are halved where least is known."""

from __future__ import annotations

import heapq
import math
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction
from functools import reduce
from typing import NamedTuple

from ...formula import terms
from ...formula.slopes import derivative
from ...formula.terms import ONE, ZERO, Term, TooLarge, infinite_sign, substitute, subtract
from ..evaluator import Evaluator
from ..intervals import Real, signs_of
from ..obstacles import Obstacle, Stuck, Undefined
from .tails import Tail

DIGITS = 20
PANELS = 128
NARROWEST, FARTHEST = Fraction(1, 2**30), 2**60


class _Panel(NamedTuple):
    certainty: Decimal  # minus the width of the area's bounds, so that the widest sorts first
    length: Fraction | float  # a float if infinite
    start: Fraction
    area: Real | None


def area(evaluator: Evaluator, integral: Term, tolerance: Fraction) -> tuple[Real, bool]:
    """The bounds, and whether they are that close, as a share of the area under |body|."""
    numbers = evaluator.numbers
    body, x, start, end = integral.parts
    if infinite_sign(start) == infinite_sign(end) != 0:
        raise Stuck
    if infinite_sign(start):
        middle = ZERO if infinite_sign(end) else end
        (before, is_close), (after, is_also_close) = (
            area(evaluator, integral.over((body, x, middle, each)), tolerance)
            for each in (start, end)
        )
        return numbers.subtract(after, before), is_close and is_also_close
    panels = _Panels(evaluator, body, x, start, end)
    if start == end or panels.stretch == 0:
        return 0, True
    try:
        total, is_close = panels.total(tolerance)
    except Undefined:
        if 0 in signs_of(panels.stretch):
            raise Stuck from None  # over an empty range the body needs no value
        raise
    return numbers.multiply(panels.stretch, total), is_close


class _Panels:
    """Panels of t, which runs from 0 to 1 or to infinity, where x = start + stretch * t."""

    def __init__(self, evaluator: Evaluator, body: Term, x: Term, start: Term, end: Term) -> None:
        self.evaluator = type(evaluator)(evaluator.point, DIGITS)
        self.numbers = self.evaluator.numbers
        self.body, self.x = body, x
        sign = infinite_sign(end)
        self.length = math.inf if sign else Fraction(1)
        self.line = start, terms.number(sign) if sign else subtract(end, start)
        self.start, self.stretch = map(evaluator, self.line)
        self.slope = terms.UNKNOWN
        with suppress(TooLarge):
            self.slope = derivative(body, x)

    def total(self, tolerance: Fraction) -> tuple[Real, bool]:
        numbers = self.numbers
        panels = [self.panel(Fraction(0), self.length)]
        while True:
            areas = [panel.area for panel in panels if panel.area is not None]
            _, length, start, _ = panels[0]
            is_last = len(panels) >= PANELS or length <= NARROWEST or start >= FARTHEST
            if len(areas) < len(panels):
                if is_last:
                    raise Stuck
            elif is_last or len(panels) % 8 == 0:
                total = reduce(numbers.add, areas)
                allowed = numbers.multiply(
                    reduce(numbers.add, map(numbers.absolute, areas)), tolerance
                )
                is_close = numbers.width(total) <= numbers.enclosed(allowed).high
                if is_close or is_last:
                    return total, is_close
            first = length / 2 if isinstance(length, Fraction) else start + 1
            heapq.heapreplace(panels, self.panel(start, first))
            heapq.heappush(panels, self.panel(start + first, length - first))

    def panel(self, start: Fraction, length: Fraction | float) -> _Panel:
        with suppress(Stuck):
            area = self.area(start, length)
            return _Panel(self.numbers.width(area).copy_negate(), length, start, area)
        return _Panel(Decimal("-Infinity"), length, start, None)

    def area(self, start: Fraction, length: Fraction | float) -> Real:
        """At an end, where the height may be unbounded, t is 1/u or 1 - 1/u for a large u."""
        u = terms.fresh("u")
        if not isinstance(length, Fraction):
            return self.tail(u, start, u, ONE)
        try:
            return self.numbers.multiply(self.mean(start, length), length)
        except Stuck:
            if start > 0 and start + length < self.length:
                raise
        gap = terms.divide(ONE, u)
        return self.tail(u, 1 / length, subtract(ONE, gap) if start else gap, terms.mul(gap, gap))

    def mean(self, start: Fraction, length: Fraction) -> Real:
        numbers = self.numbers
        span = numbers.hull(start, start + length)
        mean = self.at(span, type(self.evaluator))(self.body)
        with suppress(Obstacle):
            # Only a change of slope parts the mean height from the height in the middle.
            slopes = numbers.multiply(self.at(span, Evaluator)(self.slope), self.stretch)
            error = numbers.multiply(numbers.subtract(slopes, slopes), length / 8)
            middle = self.at(start + length / 2, Evaluator)(self.body)
            mean = numbers.overlap(mean, numbers.add(middle, error)) or mean
        return mean

    def at(self, t: Real, kind: type[Evaluator]) -> Evaluator:
        x = self.numbers.add(self.start, self.numbers.multiply(self.stretch, t))
        return kind({**self.evaluator.point, self.x.name: x}, DIGITS)

    def tail(self, u: Term, beyond: Fraction, t: Term, rate: Term) -> Real:
        tail = Tail(self.evaluator, u, beyond)
        start, stretch = self.line
        height = substitute(self.body, {self.x.name: terms.add(start, terms.mul(stretch, t))})
        area = tail.area(terms.mul(height, rate))
        if area is None:
            raise Undefined("the integral diverges")
        return area
