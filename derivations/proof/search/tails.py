"""Bounds on a term that hold for every x from some start on, and so on its limit and its area."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from fractions import Fraction
from functools import reduce
from typing import NamedTuple

from ...formula import terms
from ...formula.terms import Head, Rational, Term
from ..budget import spend
from ..evaluator import Evaluator
from ..intervals import Interval, Real, signs_of
from ..obstacles import Stuck, Undefined
from ..signs import NEGATIVE, NONNEGATIVE, NONPOSITIVE, POSITIVE, Signs, is_strict, spelt

MIN_START = 16  # from here on, log(log(x))/log(x) is positive and falls

Scale = tuple[Real, ...]  # the a, b and c of exp(a*x) * x^b * log(x)^c
LEVEL, LINEAR, LOGARITHMIC = (0, 0, 0), (0, 1, 0), (0, 0, 1)
_SLOWEST_DIVERGENCE = (0, -1, -1)


class Piece(NamedTuple):
    factor: Real
    scale: Scale


class Trend(NamedTuple):
    """steady + factor * scale. Each x may take its own numbers from the intervals."""

    steady: Real
    factor: Real = 0
    scale: Scale = LEVEL

    @property
    def pieces(self) -> list[Piece]:
        return [Piece(self.steady, LEVEL), Piece(self.factor, self.scale)]


class Tail:
    """The values x >= start, or the whole ones among them. Raises Stuck where it cannot tell."""

    def __init__(
        self, constant: Evaluator, x: Term, start: Rational, *, whole: bool = False
    ) -> None:
        if start < MIN_START:
            raise Stuck
        self.constant, self.numbers = constant, constant.numbers
        self.x, self.start, self.whole = x, start, whole
        self.log_start = self.numbers.log(start)
        self.log_log_start = self.numbers.log(self.log_start)

    def limit(self, term: Term) -> Real | None:
        """None if the term grows without bound."""
        trend = self.trend(term)
        if self.settles(trend):
            return trend.steady
        if is_strict(signs_of(trend.factor)) and self.falls(self.ratio(LEVEL, trend.scale)):
            return None
        raise Stuck

    def area(self, term: Term, slack: int = 0) -> Real | None:
        """The integral from the start on; with a slack of 1, the sum after it. None if infinite."""
        numbers = self.numbers
        factor, scale = self.leading(self.trend(term))
        if factor == 0:
            return 0
        excess = self.ratio(_SLOWEST_DIVERGENCE, scale)
        if is_strict(signs_of(factor)) and (excess == LEVEL or self.falls(excess)):
            return None
        for power in (scale[1], -2, Fraction(-5, 4)):
            order = numbers.subtract(-1, power)
            if signs_of(order) == POSITIVE:
                with suppress(Stuck):
                    is_pure = scale == (0, power, 0)
                    share = 1 if is_pure else self.reach(self.ratio(scale, (0, power, 0)))
                    ends = numbers.hull(self.start, self.start + slack)
                    size = numbers.multiply(order, self.constant.power(ends, order))
                    return numbers.multiply(numbers.multiply(factor, share), numbers.inverse(size))
        raise Stuck

    def signs(self, term: Term) -> Signs:
        return signs_of(self.leading(self.trend(term)).factor)

    def trend(self, term: Term) -> Trend:
        spend(4)
        try:
            return self.rule(term) if self.x.name in term.free else Trend(self.constant(term))
        except Undefined:
            raise Stuck from None

    def rule(self, term: Term) -> Trend:
        match term:
            case Term(Head.VARIABLE):
                return Trend(0, 1, LINEAR)
            case Term(Head.ADD, parts):
                return self.total(piece for part in parts for piece in self.trend(part).pieces)
            case Term(Head.MUL, parts):
                return reduce(self.product, map(self.trend, parts))
            case Term(Head.POWER, (base, terms.MINUS_ONE)) if inverse := self.inverted(base):
                return self.trend(inverse)
            case Term(Head.PRODUCT, (body, index, first, last)):
                return self.shrinking_product(body, index, first, last)
            case Term(Head.POWER, (base, exponent)):
                return self.power(base, exponent)
            case Term(Head.EXP, (argument,)):
                return self.exp(self.trend(argument))
            case Term(Head.LOG, (argument,)):
                return self.log(self.trend(argument))
            case Term(Head.ABS, (argument,)):
                return self.trend(Term(Head.MAX, (argument, terms.negative(argument))))
            case Term(Head.MAX | Head.MIN, (a, b)):
                lead = self.signs(terms.subtract(a, b))
                if lead <= NONNEGATIVE or lead <= NONPOSITIVE:
                    return self.trend(a if (lead <= NONNEGATIVE) == (term.head == Head.MAX) else b)
            case Term(Head.TEST, (subject,)):
                signs, wanted = self.signs(subject), spelt(term.name)
                if signs <= wanted or not signs & wanted:
                    return Trend(int(signs <= wanted))
            case Term(Head.CHOICE, (test, chosen, otherwise)):
                if (holds := self.trend(test).steady) in (0, 1):
                    return self.trend(chosen if holds else otherwise)
            case Term(Head.GUARD, parts):
                guarded, *_ = map(self.trend, parts)
                return guarded
            case Term(Head.SLOPE, (function, _, smooth, *_)):
                self.trend(function)
                return self.trend(smooth)
        raise Stuck

    def total(self, pieces: Iterable[Piece]) -> Trend:
        steady: Real = 0
        moving = Piece(0, LEVEL)
        for piece in pieces:
            if piece.scale == LEVEL:
                steady = self.numbers.add(steady, piece.factor)
            else:
                moving = self.merged(moving, piece)
        return Trend(steady, *moving)

    def product(self, a: Trend, b: Trend) -> Trend:
        add, multiply = self.numbers.add, self.numbers.multiply
        return self.total(
            Piece(multiply(u.factor, v.factor), tuple(map(add, u.scale, v.scale)))
            for u in a.pieces
            for v in b.pieces
        )

    def power(self, base_term: Term, exponent: Term) -> Trend:
        numbers, base = self.numbers, self.trend(base_term)
        if self.x.name in exponent.free:
            sign = 1
            if signs_of(self.leading(base).factor) == NEGATIVE:
                sign, base = self.alternation(exponent), self.product(Trend(-1), base)
            size = self.exp(self.product(self.trend(exponent), self.log(base)))
            return self.product(Trend(sign), size)
        n, raised = self.constant(exponent), self.constant.power
        if base.steady != 0 and self.settles(base):
            slope = numbers.multiply(n, raised(self.bounds(base), numbers.subtract(n, 1)))
            return self.bent(base, raised(base.steady, n), slope)
        factor, scale = self.leading(base)
        return self.total([Piece(raised(factor, n), tuple(numbers.multiply(n, e) for e in scale))])

    def inverted(self, term: Term) -> Term | None:
        """What grows faster than any scale is out of reach, but its inverse is not."""
        match term:
            case Term(Head.EXP, (argument,)):
                return terms.exp(terms.negative(argument))
            case Term(Head.POWER, (base, exponent)) if self.x.name in exponent.free:
                return terms.power(base, terms.negative(exponent))
            case Term(Head.MUL, parts):
                return terms.mul(*(terms.divide(terms.ONE, part) for part in parts))
            case Term(Head.PRODUCT, (body, *rest)):
                return term.over((terms.divide(terms.ONE, body), *rest))
        return None

    def shrinking_product(self, body: Term, index: Term, first: Term, last: Term) -> Trend:
        """Such as 1/x!: past a cut, each factor lies between 0 and some ratio."""
        numbers, cut = self.numbers, terms.number(int(self.start) - 1)
        rest = terms.subtract(last, cut)
        if self.x.name in body.free | first.free or not (
            self.whole and self.is_whole_polynomial(last)
        ):
            raise Stuck
        later = Tail(self.constant, index, cut.value, whole=True)
        factors = later.bounds(later.trend(body))
        is_cut_inside = self.signs(terms.subtract(cut, first)) | self.signs(rest) <= NONNEGATIVE
        if not is_cut_inside or signs_of(factors) not in (POSITIVE, NONNEGATIVE):
            raise Stuck
        head = self.constant(Term(Head.PRODUCT, (body, index, first, cut)))
        rate = Trend(numbers.log(numbers.highest(factors)))
        return self.product(
            Trend(numbers.hull(0, head)), self.exp(self.product(self.trend(rest), rate))
        )

    def alternation(self, exponent: Term) -> int:
        """(-1)^exponent, if that is the same for every whole x."""
        if self.whole and self.is_whole_polynomial(exponent):
            values = (self.constant.at(exponent, self.x, n) for n in (0, 1))
            parities = {None if isinstance(n, Interval) else n % 2 for n in values}
            if parities in ({0}, {1}):
                return -1 if 1 in parities else 1
        raise Stuck

    def is_whole_polynomial(self, term: Term) -> bool:
        if self.x.name not in term.free:
            return not isinstance(value := self.constant(term), Interval) and value % 1 == 0
        is_plain = term.head in (Head.VARIABLE, Head.ADD, Head.MUL) or (
            term.head == Head.POWER
            and term.parts[1].head == Head.NUMBER
            and term.parts[1].value > 0
        )
        return is_plain and all(map(self.is_whole_polynomial, term.parts))

    def exp(self, argument: Trend) -> Trend:
        numbers = self.numbers
        steady, factor, scale = argument
        if self.settles(argument):
            return self.bent(argument, numbers.exp(steady), numbers.exp(self.bounds(argument)))
        for yardstick in (LINEAR, LOGARITHMIC):
            size, rate = numbers.exp(steady), factor
            if scale != yardstick:
                gain = self.ratio(yardstick, scale)
                if signs_of(factor) != NEGATIVE or not self.falls(gain):
                    continue
                # It falls faster than the yardstick does, which gives only an upper bound.
                size = numbers.hull(0, size)
                rate = numbers.multiply(factor, numbers.inverse(numbers.highest(self.reach(gain))))
            return Trend(0, size, (rate, 0, 0) if yardstick == LINEAR else (0, rate, 0))
        raise Stuck

    def log(self, argument: Trend) -> Trend:
        numbers = self.numbers
        factor, (a, b, c) = self.leading(argument)
        if signs_of(factor) != POSITIVE:
            raise Stuck
        if argument.steady != 0 and self.settles(argument):
            return self.bent(argument, numbers.log(argument.steady), numbers.inverse(factor))
        share = numbers.hull(
            0, numbers.multiply(self.log_log_start, numbers.inverse(self.log_start))
        )
        logs = numbers.add(b, numbers.multiply(c, share))
        return self.total(
            [Piece(numbers.log(factor), LEVEL), Piece(a, LINEAR), Piece(logs, LOGARITHMIC)]
        )

    def bent(self, argument: Trend, value: Real, slope: Real) -> Trend:
        """The mean value theorem, from a function's value at the steady part and its slopes."""
        return Trend(value, self.numbers.multiply(slope, argument.factor), argument.scale)

    def settles(self, trend: Trend) -> bool:
        return trend.factor == 0 or self.falls(trend.scale)

    def bounds(self, trend: Trend) -> Real:
        """Of a trend that settles."""
        moving = self.numbers.multiply(trend.factor, self.reach(trend.scale)) if trend.factor else 0
        return self.numbers.add(trend.steady, moving)

    def leading(self, trend: Trend) -> Piece:
        return self.merged(*trend.pieces)

    def merged(self, a: Piece, b: Piece) -> Piece:
        """Their sum, on the larger of their scales."""
        if a.factor == 0 or b.factor == 0:
            return b if b.factor != 0 else a
        if self.falls(self.ratio(a.scale, b.scale)):
            a, b = b, a
        share = self.numbers.multiply(b.factor, self.reach(self.ratio(b.scale, a.scale)))
        return Piece(self.numbers.add(a.factor, share), a.scale)

    def ratio(self, top: Scale, bottom: Scale) -> Scale:
        return tuple(map(self.numbers.subtract, top, bottom))

    def falls(self, scale: Scale) -> bool:
        """Whether it falls all the way from the start, and towards 0."""
        numbers, (a, b, c) = self.numbers, scale
        spend(2)
        if a == b == 0:
            return signs_of(c) == NEGATIVE
        by_logs = numbers.multiply(numbers.maximum(c, 0), numbers.inverse(self.log_start))
        elasticity = reduce(numbers.add, (numbers.multiply(a, self.start), b, by_logs))
        return signs_of(a) <= NONPOSITIVE and signs_of(elasticity) == NEGATIVE

    def reach(self, scale: Scale) -> Real:
        """The values of a scale that does not grow."""
        if scale == LEVEL:
            return 1
        if not self.falls(scale):
            raise Stuck
        numbers = self.numbers
        logs = map(numbers.multiply, scale, (self.start, self.log_start, self.log_log_start))
        return numbers.hull(0, numbers.exp(reduce(numbers.add, logs)))
