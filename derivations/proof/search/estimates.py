"""Numerical integrals and limits. An estimate can test a claim; only an enclosure refutes one."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction
from typing import Any

from ...formula.terms import Head, Term, infinite_sign
from ..intervals import Interval, Real
from ..obstacles import Obstacle, Stuck
from .areas import area
from .enclosures import NEGLIGIBLE, Encloser

TOLERANCE = Decimal("1e-10")
ROUGH_AREA = Fraction(1, 10)
LIMIT_DIGITS = 200
DISTANCES = (10**40, 10**20, 10**14, 10**13, 200, 100)
FARTHEST = 10**12  # of the heights of an integral


class Estimator(Encloser):
    """Narrows an enclosure to an estimate, unless the two disagree."""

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
            return area(self, term, ROUGH_AREA)
        enclosure = super().beyond_arithmetic(term)
        return enclosure, self.numbers.width(enclosure) >= NEGLIGIBLE

    def estimate(self, term: Term, is_enclosed: bool) -> Real:
        if term.head == Head.LIMIT:
            return self.agreed(list(self.approaches(term)))
        if term.head != Head.INTEGRAL:
            raise Stuck
        # Without bounds there may be a pole, whose two sides cancel if the nodes are symmetric.
        shares = [None] if is_enclosed else [None, 0.37]
        return self.agreed([self.quadrature(share, *term.parts) for share in shares])

    def agreed(self, values: list[Real]) -> Real:
        numbers = self.numbers
        spread = numbers.hull(*values)
        if not self.is_narrow(spread):
            raise Stuck
        margin = Interval(TOLERANCE.copy_negate(), TOLERANCE)
        return numbers.add(
            spread, numbers.multiply(margin, numbers.add(1, numbers.absolute(spread)))
        )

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
            if abs(x) > FARTHEST * (1 + sum(abs(end) for end in ends if context.isfinite(end))):
                return 0
            return rough(self.at(body, bound, Fraction(*mpmath.libmp.to_rational(x._mpf_))))

        ends = [
            infinite_sign(e) * context.inf if infinite_sign(e) else rough(self(e)) for e in limits
        ]
        if share:
            finite = sum(end for end in ends if context.isfinite(end))
            low, high = (e if context.isfinite(e) else finite + context.sign(e) for e in ends)
            ends.insert(1, low + share * (high - low))
        total, error = context.quad(height, ends, error=True, maxdegree=5)
        if not (error < float(TOLERANCE) and abs(total) < 1e100):
            raise Stuck
        return Fraction(float(total))

    def approaches(self, term: Term) -> Iterator[Real]:
        """Values at the two nearest approaches that rounding leaves clear, even and odd ones."""
        body, bound, point = term.parts
        fine = Estimator(self.point, LIMIT_DIGITS)
        numbers = fine.numbers
        sizes = [
            abs(Fraction(part.value))
            for part in body.walk()
            if part.head == Head.NUMBER and part.value
        ]
        landmark = max((max(size, 1 / size) for size in sizes), default=1)
        found = 0
        for distance in (each for each in DISTANCES if each > 20 * landmark):
            if sign := infinite_sign(point):
                places: list[Real] = [sign * (distance + n) for n in range(4)]
            else:
                sides = {"+": [1], "-": [-1], "": [1, -1]}[term.name]
                places = [numbers.add(fine(point), Fraction(side, distance)) for side in sides]
            with suppress(Stuck):
                values = [fine.at(body, bound, place) for place in places]
                if all(map(self.is_narrow, values)):
                    yield from values
                    if (found := found + 1) == 2:
                        return
        raise Stuck
