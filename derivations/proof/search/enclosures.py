"""Sure bounds on limits, series and long sums. They may be wide, but they can refute a claim."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction

from ...formula import terms
from ...formula.slopes import derivative
from ...formula.terms import Head, Term, infinite_sign, number, substitute
from ..evaluator import Evaluator
from ..intervals import Real, signs_of
from ..obstacles import BAD_LIMITS, Obstacle, Stuck, Undefined
from ..signs import is_strict
from .areas import area
from .tails import Tail

BLOCKS = 300
CUTS = (100, 1000, 10**9)  # where a series may give way to its tail
FAR = 10**40
NEGLIGIBLE = Decimal("1e-28")

DIVERGES = "the series diverges"


class Encloser(Evaluator):
    """A limit that it bounds may yet not exist, and a term that it bounds may jump."""

    tolerance = Fraction(1, 10**6)  # of an area
    max_terms = 1200  # a longer sum is taken in blocks
    last_cut = CUTS[1]  # the furthest that a series is added up only to narrow its bounds

    def value(self, term: Term) -> Real:
        if term.head not in (Head.TEST, Head.CHOICE):
            return super().value(term)
        condition = term if term.head == Head.TEST else term.parts[0]
        self(condition.parts[0])
        try:
            holds = super().value(condition)
        except Stuck:
            return self.either(*(term.parts[1:] or (terms.ONE, terms.ZERO)))
        return holds if term.head == Head.TEST else self(term.parts[1 if holds else 2])

    def either(self, *branches: Term) -> Real:
        try:
            return self.numbers.hull(*map(self, branches))
        except Undefined:
            raise Stuck from None

    def beyond_arithmetic(self, term: Term) -> Real:
        match term.head:
            case Head.INTEGRAL:
                return area(self, term, self.tolerance)[0]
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

        def along(*paths: Term, whole: bool = False) -> list[Real | None]:
            tail = Tail(self, x, FAR, whole=whole)
            return [tail.limit(substitute(body, {bound.name: path})) for path in paths]

        if sign := infinite_sign(point):
            outwards = terms.mul(number(sign), x)
            try:
                values = along(outwards)
            except Stuck:
                values = along(*_even_and_odd(outwards), whole=True)
        else:
            sides = map(number, {"+": [1], "-": [-1], "": [1, -1]}[term.name])
            values = along(*(terms.add(point, terms.divide(side, x)) for side in sides))
        first, last = values[0], values[-1]
        if first is None or last is None:
            raise Undefined("the limit is infinite, or there is none")
        if self.numbers.overlap(first, last) is None:
            raise Undefined(
                "the even and the odd terms have different limits"
                if sign
                else "the limits from the two sides differ"
            )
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
        if term.head == Head.PRODUCT:
            logs = Tail(self, index, cut, whole=True).area(terms.log(body), slack=1)
            if logs is None:
                raise Stuck
            return self.numbers.exp(logs)
        try:
            total = Tail(self, index, cut, whole=True).area(body, slack=1)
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


def _even_and_odd(n: Term, odd: int = 1) -> list[Term]:
    return [terms.add(terms.mul(number(2), n), number(rest)) for rest in (0, odd)]


def _blocks(first: int, last: int) -> Iterator[tuple[int, int]]:
    """Ranges that lengthen with their distance from 0, since terms mostly change less there."""
    digits = max(abs(first), abs(last)).bit_length()
    while first <= last:
        length = min(abs(first) * digits // (BLOCKS + digits), (last - first) // 2)
        yield first, first + length
        first += length + 1
