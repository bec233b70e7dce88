"""Limits, series, integrals and long sums. Bounds on them can refute; an estimate only tests."""

from __future__ import annotations

import heapq
import math
from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction
from functools import reduce
from typing import Any, NamedTuple

from ...functions import Function
from ...functions.rounding import FLOOR
from ...semantics import terms
from ...semantics.slopes import derivative
from ...semantics.terms import (
    ONE,
    Head,
    Term,
    TooLarge,
    infinite_sign,
    number,
    substitute,
    subtract,
)
from ..evaluator import Evaluator, landmarks
from ..intervals import Interval, Real, signs_of
from ..obstacles import BAD_LIMITS, Obstacle, Stuck, Undefined
from ..signs import Signs, is_strict
from .tails import NEGLIGIBLE, Tail

BLOCKS = 300
CUTS = (100, 1000, 10**9)  # where a series may give way to its tail
FAR = 10**40

AREA_DIGITS = 20
PANELS = 128
NARROWEST, FARTHEST = Fraction(1, 2**30), 2**60  # of a panel

TOLERANCE = Decimal("1e-10")  # of an estimate
ROUGH_AREA = Fraction(1, 10)
LIMIT_DIGITS = 200
DISTANCES = (10**40, 10**20, 10**14, 10**13, 200, 100)
FARTHEST_NODE = 10**12

DIVERGES = "the series diverges"
PARITIES_DIFFER = "the even and the odd terms have different limits"


class Encloser(Evaluator):
    """A limit that it bounds may yet not exist, and a term that it bounds may jump."""

    tolerance = Fraction(1, 10**6)  # of an area
    max_terms = 1200  # a longer sum is taken in blocks
    last_cut = CUTS[1]  # the furthest that a series is added up only to narrow its bounds

    def test(self, subject: Real, wanted: Signs) -> Real:
        with suppress(Stuck):
            return super().test(subject, wanted)
        return self.numbers.hull(0, 1)

    def choice(self, truth: Real, chosen: Term, otherwise: Term) -> Real:
        if not isinstance(truth, Interval):
            return super().choice(truth, chosen, otherwise)
        try:
            return self.numbers.hull(self(chosen), self(otherwise))
        except Undefined:
            raise Stuck from None

    def call(self, function: Function, argument: Term) -> Real:
        if function is FLOOR and isinstance(span := self(argument), Interval):
            ends = (self.numbers.floor(Interval(end, end)) for end in (span.low, span.high))
            return self.numbers.hull(*ends)
        return super().call(function, argument)

    def beyond_arithmetic(self, term: Term) -> Real:
        match term.head:
            case Head.INTEGRAL:
                return _area(self, term, self.tolerance)[0]
            case Head.LIMIT:
                return self.limit(term)
            case Head.SUM | Head.PRODUCT:
                return self.series(term)
        raise Stuck

    def over(self, term: Term, first: int, last: int) -> Real:
        if last - first > self.max_terms:
            with suppress(Stuck):
                return self.joined(term, (self.block(term, *ends) for ends in _blocks(first, last)))
        return super().over(term, first, last)

    def block(self, term: Term, first: int, last: int) -> Real:
        value = self.at(term.parts[0], term.parts[1], self.numbers.hull(first, last))
        if term.head == Head.PRODUCT and first < last and not is_strict(signs_of(value)):
            raise Stuck
        return self.copies(term, value, last - first + 1)

    def limit(self, term: Term) -> Real:
        body, bound, point = term.parts
        is_partial = body.head in (Head.SUM, Head.PRODUCT) and body.parts[-1] == bound
        if is_partial and point == terms.INFINITY:
            series = body.over((*body.parts[:-1], point))
            if bound.name not in series.free:
                return self.series(series)
        x = terms.fresh("x")

        def along(paths: list[Term], whole: bool) -> list[Real | None]:
            tail = Tail(self, x, FAR, whole)
            return [tail.limit(substitute(body, {bound.name: path})) for path in paths]

        sign, paths = infinite_sign(point), _paths(term, x)
        try:
            values = along(paths, whole=False)
        except Stuck:
            if not sign:
                raise
            values = along(_even_and_odd(paths[0]), whole=True)
        first, last = values[0], values[-1]
        if first is None or last is None:
            raise Undefined("the limit is infinite, or there is none")
        if self.numbers.overlap(first, last) is None:
            raise Undefined(PARITIES_DIFFER if sign else "the limits from the two sides differ")
        return self.numbers.hull(first, last)

    def series(self, term: Term) -> Real:
        """Where both limits are infinite, each half must converge."""
        body, index, first, last = term.parts
        if infinite_sign(first) > 0 or infinite_sign(last) < 0:
            raise Stuck
        mirrored = term.over((substitute(body, {index.name: terms.negative(index)}), index))
        if not infinite_sign(first):
            return self.onwards(term, self.whole(first, BAD_LIMITS))
        if not infinite_sign(last):
            return self.onwards(mirrored, -self.whole(last, BAD_LIMITS))
        return self.joined(term, [self.onwards(term, 0), self.onwards(mirrored, 1)])

    def onwards(self, term: Term, first: int) -> Real:
        head, done = self.joined(term, []), first - 1
        for cut in (2 * max(first, 0) + each for each in CUTS):
            head, done = self.joined(term, [head, self.over(term, done + 1, cut)]), cut
            with suppress(Stuck):
                value = self.joined(term, [head, self.beyond(term, cut)])
                if cut >= self.last_cut or self.numbers.width(value) < NEGLIGIBLE:
                    return value
        raise Stuck

    def beyond(self, term: Term, cut: int) -> Real:
        """The sum or the product of the terms after an even cut."""
        body, index, *_ = term.parts
        tail = Tail(self, index, cut, whole=True)
        if term.head == Head.PRODUCT:
            if (logs := tail.area(terms.log(body), slack=1)) is None:
                raise Stuck
            return self.numbers.exp(logs)
        try:
            total = tail.area(body, slack=1)
        except Stuck:
            return self.alternating(body, index, cut)
        if total is None:
            raise Undefined(DIVERGES)
        return total

    def alternating(self, body: Term, index: Term, cut: int) -> Real:
        """The same, for terms whose sign depends on whether the index is even or odd."""
        tail = Tail(self, index, cut // 2, whole=True)
        halves = [substitute(body, {index.name: each}) for each in _even_and_odd(index, odd=-1)]
        limits = [tail.limit(half) for half in halves]
        if any(limit is None or 0 not in signs_of(limit) for limit in limits):
            raise Undefined(DIVERGES)
        with suppress(Obstacle):  # Leibniz's test
            slope = derivative(self.without_alternation(body, index), index)
            if limits == [0, 0] and is_strict(Tail(self, index, cut).signs(slope)):
                return self.numbers.hull(0, self.at(body, index, cut + 1))
        even, odd = (tail.area(half, slack=1) for half in halves)
        if even is None or odd is None:
            raise Stuck
        return self.numbers.add(even, odd)

    def without_alternation(self, body: Term, index: Term) -> Term:
        """The body divided by ±(-1)^index, which must be one of its factors."""
        factors = list(body.parts if body.head == Head.MUL else [body])
        for position, factor in enumerate(factors):
            if factor.head == Head.POWER and index.name not in (base := factor.parts[0]).free:
                exponent, tail = factor.parts[1], Tail(self, index, FAR, whole=True)
                if signs_of(self(base)) == {-1}:
                    halves = (substitute(exponent, {index.name: n}) for n in _even_and_odd(index))
                    if len(set(map(tail.alternation, halves))) == 2:
                        factors[position] = terms.power(terms.negative(base), exponent)
                        return terms.mul(*factors)
        raise Stuck


class Sketcher(Encloser):
    """As sure, but quicker, with wider bounds."""

    tolerance = Fraction(1, 100)
    max_terms = 200
    last_cut = CUTS[0]


class Estimator(Encloser):
    """Narrows an enclosure to an estimate, unless the two disagree. So it must refute nothing."""

    def beyond_arithmetic(self, term: Term) -> Real:
        try:
            enclosure, wants_estimate = self.enclosure(term)
        except Stuck:
            with suppress(Obstacle):
                return self.estimate(term, is_enclosed=False)
            raise
        with suppress(Obstacle):
            if wants_estimate:
                estimate = self.estimate(term, is_enclosed=True)
                return self.numbers.overlap(estimate, enclosure) or enclosure
        return enclosure

    def enclosure(self, term: Term) -> tuple[Real, bool]:
        """Loose bounds on an area may hide a peak, which the nodes of a quadrature would miss."""
        if term.head == Head.INTEGRAL:
            return _area(self, term, ROUGH_AREA)
        enclosure = super().beyond_arithmetic(term)
        return enclosure, self.numbers.width(enclosure) >= NEGLIGIBLE

    def estimate(self, term: Term, is_enclosed: bool) -> Real:
        if term.head == Head.LIMIT:
            self.require_steady_calls(term)
            return self.agreed(list(self.approaches(term)))
        if term.head != Head.INTEGRAL:
            raise Stuck
        # Without bounds there may be a pole, whose two sides cancel if the nodes are symmetric.
        shares = [None] if is_enclosed else [None, 0.37]
        return self.agreed([self.quadrature(share, *term.parts) for share in shares])

    def require_steady_calls(self, limit: Term) -> None:
        """A few values say nothing of a function that swings, as 1/(x sin x) does between poles."""
        body, bound, point = limit.parts
        for argument in (part.parts[0] for part in body.walk() if part.head == Head.CALL):
            if not argument.free <= body.free:
                raise Stuck
            self.limit(limit.over((argument, bound, point)))

    def agreed(self, values: list[Real]) -> Real:
        numbers = self.numbers
        spread = numbers.hull(*values)
        if not self.is_narrow(spread):
            raise Stuck
        margin = Interval(TOLERANCE.copy_negate(), TOLERANCE)
        size = numbers.add(1, numbers.absolute(spread))
        return numbers.add(spread, numbers.multiply(margin, size))

    def is_narrow(self, value: Real) -> bool:
        return self.numbers.width(value) < TOLERANCE

    def quadrature(self, share: float | None, body: Term, bound: Term, *limits: Term) -> Real:
        """With a share, the range is cut in two at about that share of its length."""
        import mpmath

        context = mpmath.MPContext()
        context.dps = 15

        def rough(value: Real) -> Any:
            return context.mpf(str(self.numbers.enclosed(value).low))

        def height(x: Any) -> Any:
            if abs(x) > farthest:
                return 0
            return rough(self.at(body, bound, Fraction(*mpmath.libmp.to_rational(x._mpf_))))

        ends = [n * context.inf if (n := infinite_sign(e)) else rough(self(e)) for e in limits]
        if share:
            finite = sum(end for end in ends if context.isfinite(end))
            low, high = (e if context.isfinite(e) else finite + context.sign(e) for e in ends)
            ends.insert(1, low + share * (high - low))
        farthest = FARTHEST_NODE * (1 + sum(map(abs, filter(context.isfinite, ends))))
        total, error = context.quad(height, ends, error=True, maxdegree=5)
        if not (error < float(TOLERANCE) and abs(total) < 1e100):
            raise Stuck
        return Fraction(float(total))

    def approaches(self, term: Term) -> Iterator[Real]:
        """Values at the two nearest approaches that rounding leaves clear, even and odd ones."""
        body, bound, point = term.parts
        fine, x = Estimator(self.point, LIMIT_DIGITS), terms.fresh("x")
        landmark = max((max(size, 1 / size) for size in landmarks(body) if size), default=1)
        steps, found = range(4 if infinite_sign(point) else 1), 0
        for distance in (each for each in DISTANCES if each > 20 * landmark):
            places = [fine.at(path, x, distance + n) for path in _paths(term, x) for n in steps]
            with suppress(Stuck):
                values = [fine.at(body, bound, place) for place in places]
                if all(map(self.is_narrow, values)):
                    yield from values
                    if (found := found + 1) == 2:
                        return
        raise Stuck


class _Panel(NamedTuple):
    certainty: Decimal  # minus the width of the area's bounds, so that the widest sorts first
    length: Fraction | float  # a float if infinite
    start: Fraction
    area: Real | None


def _area(evaluator: Evaluator, integral: Term, tolerance: Fraction) -> tuple[Real, bool]:
    """Bounds on an integral, and whether they are that close, as a share of that of |body|."""
    numbers = evaluator.numbers
    body, x, start, end = integral.parts
    if infinite_sign(start) == infinite_sign(end) != 0:
        raise Stuck
    if infinite_sign(start):
        middle = terms.ZERO if infinite_sign(end) else end
        (before, is_close), (after, is_also_close) = (
            _area(evaluator, integral.over((body, x, middle, each)), tolerance)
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
    """Panels of t in [0, 1] or [0, oo), halved where least is known; x = start + stretch * t."""

    def __init__(self, evaluator: Evaluator, body: Term, x: Term, start: Term, end: Term) -> None:
        self.evaluator = type(evaluator)(evaluator.point, AREA_DIGITS)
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
                size = reduce(numbers.add, map(numbers.absolute, areas))
                allowed = numbers.enclosed(numbers.multiply(size, tolerance))
                is_close = numbers.width(total) <= allowed.high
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
        return kind({**self.evaluator.point, self.x.name: x}, AREA_DIGITS)

    def tail(self, u: Term, beyond: Fraction, t: Term, rate: Term) -> Real:
        start, stretch = self.line
        height = substitute(self.body, {self.x.name: terms.add(start, terms.mul(stretch, t))})
        area = Tail(self.evaluator, u, beyond).area(terms.mul(height, rate))
        if area is None:
            raise Undefined("the integral diverges")
        return area


def _paths(limit: Term, x: Term) -> list[Term]:
    """The ways in which a limit's variable nears its point as x grows."""
    point = limit.parts[2]
    if sign := infinite_sign(point):
        return [terms.mul(number(sign), x)]
    sides = {"+": [1], "-": [-1], "": [1, -1]}[limit.name]
    return [terms.add(point, terms.divide(number(side), x)) for side in sides]


def _even_and_odd(n: Term, odd: int = 1) -> list[Term]:
    return [terms.add(terms.mul(number(2), n), number(rest)) for rest in (0, odd)]


def _blocks(first: int, last: int) -> Iterator[tuple[int, int]]:
    """Ranges that lengthen with their distance from 0, since terms mostly change less there."""
    digits = max(abs(first), abs(last)).bit_length()
    while first <= last:
        length = min(abs(first) * digits // (BLOCKS + digits), (last - first) // 2)
        yield first, first + length
        first += length + 1
