"""Bounds on a term that hold for every x from some start on, and so on its limit and its area."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction
from functools import reduce
from typing import NamedTuple

from ...functions import Function
from ...functions.rounding import FLOOR
from ...functions.special import GAMMA
from ...semantics import terms
from ...semantics.builtins import at
from ...semantics.terms import Head, Rational, Term
from ..budget import spend
from ..evaluator import Evaluator, Walk
from ..intervals import Arithmetic, Interval, Numbers, Real, signs_of
from ..obstacles import Stuck, Undefined
from ..signs import NEGATIVE, NONNEGATIVE, NONPOSITIVE, POSITIVE, Signs, is_strict

MIN_START = 16  # from here on, log(log(x))/log(x) is positive and falls
NEGLIGIBLE = Decimal("1e-28")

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


class Trends(Numbers[Trend]):
    """Arithmetic that holds for every x >= start."""

    def __init__(self, reals: Arithmetic, start: Rational) -> None:
        self.reals, self.start = reals, start
        self.log_start = reals.log(start)
        self.log_log_start = reals.log(self.log_start)

    def exact(self, value: Rational) -> Trend:
        return Trend(value)

    def signs(self, value: Trend) -> Signs:
        return signs_of(self.leading(value).factor)

    def add(self, a: Trend, b: Trend) -> Trend:
        return self.total(a.pieces + b.pieces)

    def multiply(self, a: Trend, b: Trend) -> Trend:
        add, multiply = self.reals.add, self.reals.multiply
        return self.total(
            Piece(multiply(u.factor, v.factor), tuple(map(add, u.scale, v.scale)))
            for u in a.pieces
            for v in b.pieces
        )

    def exp(self, value: Trend) -> Trend:
        reals = self.reals
        steady, factor, scale = value
        if self.settles(value):
            return self.bent(value, reals.exp(steady), reals.exp(self.bounds(value)))
        for yardstick in (LINEAR, LOGARITHMIC):
            size, rate = reals.exp(steady), factor
            if scale != yardstick:
                gain = self.ratio(yardstick, scale)
                if signs_of(factor) != NEGATIVE or not self.falls(gain):
                    continue
                # It falls faster than the yardstick does, which gives only an upper bound.
                size = reals.hull(0, size)
                rate = reals.divide(factor, reals.highest(self.reach(gain)))
            return Trend(0, size, (rate, 0, 0) if yardstick == LINEAR else (0, rate, 0))
        raise Stuck

    def log(self, value: Trend) -> Trend:
        reals = self.reals
        factor, (a, b, c) = self.leading(value)
        if signs_of(factor) != POSITIVE:
            raise Stuck
        if value.steady != 0 and self.settles(value):
            return self.bent(value, reals.log(value.steady), reals.divide(1, factor))
        share = reals.hull(0, reals.divide(self.log_log_start, self.log_start))
        logs = Piece(reals.add(b, reals.multiply(c, share)), LOGARITHMIC)
        return self.total([Piece(reals.log(factor), LEVEL), Piece(a, LINEAR), logs])

    def bent(self, argument: Trend, value: Real, slope: Real) -> Trend:
        """The mean value theorem, from a function's value at the steady part and its slopes."""
        return Trend(value, self.reals.multiply(slope, argument.factor), argument.scale)

    def total(self, pieces: Iterable[Piece]) -> Trend:
        steady: Real = 0
        moving = Piece(0, LEVEL)
        for piece in pieces:
            if piece.scale == LEVEL:
                steady = self.reals.add(steady, piece.factor)
            else:
                moving = self.merged(moving, piece)
        return Trend(steady, *moving)

    def settles(self, trend: Trend) -> bool:
        return trend.factor == 0 or self.falls(trend.scale)

    def bounds(self, trend: Trend) -> Real:
        """Of a trend that settles."""
        moving = self.reals.multiply(trend.factor, self.reach(trend.scale)) if trend.factor else 0
        return self.reals.add(trend.steady, moving)

    def leading(self, trend: Trend) -> Piece:
        return self.merged(*trend.pieces)

    def merged(self, a: Piece, b: Piece) -> Piece:
        """Their sum, on the larger of their scales."""
        if a.factor == 0 or b.factor == 0:
            return b if b.factor != 0 else a
        if self.falls(self.ratio(a.scale, b.scale)):
            a, b = b, a
        share = self.reals.multiply(b.factor, self.reach(self.ratio(b.scale, a.scale)))
        return Piece(self.reals.add(a.factor, share), a.scale)

    def ratio(self, top: Scale, bottom: Scale) -> Scale:
        return tuple(map(self.reals.subtract, top, bottom))

    def falls(self, scale: Scale) -> bool:
        """Whether it falls all the way from the start, and towards 0."""
        reals, (a, b, c) = self.reals, scale
        spend(2)
        if a == b == 0:
            return signs_of(c) == NEGATIVE
        by_logs = reals.divide(reals.maximum(c, 0), self.log_start)
        elasticity = reduce(reals.add, (reals.multiply(a, self.start), b, by_logs))
        return signs_of(a) <= NONPOSITIVE and signs_of(elasticity) == NEGATIVE

    def reach(self, scale: Scale) -> Real:
        """The values of a scale that does not grow."""
        if scale == LEVEL:
            return 1
        if not self.falls(scale):
            raise Stuck
        logs = map(self.reals.multiply, scale, (self.start, self.log_start, self.log_log_start))
        return self.reals.hull(0, self.reals.exp(reduce(self.reals.add, logs)))


class Tail(Walk[Trend]):
    """The values x >= start, or the whole ones among them. Raises Stuck where it cannot tell."""

    numbers: Trends

    def __init__(self, constant: Evaluator, x: Term, start: Rational, whole: bool = False) -> None:
        if start < MIN_START:
            raise Stuck
        self.constant, self.x, self.start, self.whole = constant, x, start, whole
        self.reals, self.numbers = constant.numbers, Trends(constant.numbers, start)

    def __call__(self, term: Term) -> Trend:
        spend(4)
        try:
            return self.value(term) if self.x.name in term.free else Trend(self.constant(term))
        except Undefined:
            raise Stuck from None

    def signs(self, term: Term) -> Signs:
        return self.numbers.signs(self(term))

    def limit(self, term: Term) -> Real | None:
        """None if the term grows without bound."""
        trends, trend = self.numbers, self(term)
        if Head.CALL in term.heads and self.reals.width(trend.steady) > NEGLIGIBLE:
            raise Stuck  # it may swing between its bounds for ever
        if trends.settles(trend):
            return trend.steady
        if is_strict(signs_of(trend.factor)) and trends.falls(trends.ratio(LEVEL, trend.scale)):
            return None
        raise Stuck

    def area(self, term: Term, slack: int = 0) -> Real | None:
        """The integral from the start on; with a slack of 1, the sum after it. None if infinite."""
        reals, trends = self.reals, self.numbers
        factor, scale = trends.leading(self(term))
        if factor == 0:
            return 0
        excess = trends.ratio(_SLOWEST_DIVERGENCE, scale)
        if is_strict(signs_of(factor)) and (excess == LEVEL or trends.falls(excess)):
            return None
        for power in (scale[1], -2, Fraction(-5, 4)):
            order, pure = reals.subtract(-1, power), (0, power, 0)
            if signs_of(order) == POSITIVE:
                with suppress(Stuck):
                    share = 1 if scale == pure else trends.reach(trends.ratio(scale, pure))
                    ends = reals.hull(self.start, self.start + slack)
                    size = reals.multiply(order, self.constant.power(ends, order))
                    return reals.divide(reals.multiply(factor, share), size)
        raise Stuck

    def special(self, term: Term) -> Trend:
        match term.head, term.parts:
            case Head.VARIABLE, _:
                return Trend(0, 1, LINEAR)
            case Head.MUL, parts:
                return reduce(self.numbers.multiply, map(self, parts))
            case Head.POWER, (base, terms.MINUS_ONE) if inverse := self.inverted(base):
                return self(inverse)
            case Head.POWER, (base, exponent):
                return self.power(self(base), exponent)
            case Head.CALL, (argument,) if term.function is FLOOR:
                return self.floor(argument)
            case Head.CALL, (argument,) if term.function:
                return self.call(term.function, self(argument))
            case Head.PRODUCT, parts:
                return self.shrinking_product(*parts)
            case Head.SLOPE, (function, _, smooth, *_):
                self(function)
                return self(smooth)
        raise Stuck

    def power(self, base: Trend, exponent: Term) -> Trend:
        reals, trends = self.reals, self.numbers
        if self.x.name in exponent.free:
            sign = 1
            if trends.signs(base) == NEGATIVE:
                sign, base = self.alternation(exponent), trends.negative(base)
            size = trends.exp(trends.multiply(self(exponent), trends.log(base)))
            return trends.multiply(Trend(sign), size)
        n, raised = self.constant(exponent), self.constant.power
        if base.steady != 0 and trends.settles(base):
            slope = reals.multiply(n, raised(trends.bounds(base), reals.subtract(n, 1)))
            return trends.bent(base, raised(base.steady, n), slope)
        factor, scale = trends.leading(base)
        return trends.total([Piece(raised(factor, n), tuple(reals.multiply(n, e) for e in scale))])

    def call(self, function: Function, argument: Trend) -> Trend:
        """Far out, a record tells nothing but its function's limits, or else its bounds."""
        reals, trends = self.reals, self.numbers

        def evaluated(text: str, value: Real) -> Real:
            return Evaluator({self.x.name: value}, reals.digits)(at(function, text, self.x))

        if trends.settles(argument):
            span = trends.bounds(argument)
            values = evaluated(function.form, span)  # Stuck at a hole in its domain, or a jump
            if not function.derivative:
                return Trend(values)
            slope = evaluated(function.derivative, span)
            return trends.bent(argument, evaluated(function.form, argument.steady), slope)
        if function.limits and function.is_increasing:
            with suppress(Stuck):
                factor, scale = trends.leading(argument)
                limit = function.limits[self.has(argument, POSITIVE)]
                share = reals.highest(trends.reach(trends.ratio(LEVEL, scale)))
                nearest = evaluated(function.form, reals.divide(factor, share))
                return Trend(reals.hull(nearest, evaluated(limit, 0)))
        least, most = function.bounds
        if least is None or most is None:
            raise Stuck
        return Trend(reals.hull(least, most))

    def floor(self, argument: Term) -> Trend:
        """Where it goes on jumping, it still stays within 1 of its argument."""
        reals, trends, trend = self.reals, self.numbers, self(argument)
        if self.is_whole_polynomial(_unguarded(argument)):
            return trend
        with suppress(Stuck):
            return self.call(FLOOR, trend)
        if isinstance(trend.steady, Rational) and trend.steady % 1 == 0 and trends.settles(trend):
            above = trends.bounds(trends.add(trend, Trend(1 - trend.steady)))
            if signs_of(trend.factor) == NEGATIVE and signs_of(above) == POSITIVE:
                return Trend(trend.steady - 1)  # it rises towards a whole number
        return trends.add(trend, Trend(reals.hull(-1, 0)))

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
            case Term(Head.CALL, (argument,)) if term.function is GAMMA:
                last = terms.subtract(_unguarded(argument), terms.ONE)
                if self.x.name in last.free and self.is_whole_polynomial(last):
                    k = terms.fresh("k")
                    inverse = Term(Head.PRODUCT, (terms.divide(terms.ONE, k), k, terms.ONE, last))
                    return terms.guard(inverse, argument)
        return None

    def shrinking_product(self, body: Term, index: Term, first: Term, last: Term) -> Trend:
        """Such as 1/x!: past a cut, each factor lies between 0 and some ratio."""
        reals, trends, cut = self.reals, self.numbers, terms.number(int(self.start) - 1)
        rest = terms.subtract(last, cut)
        if self.x.name in body.free | first.free or not self.is_whole_polynomial(last):
            raise Stuck
        later = Tail(self.constant, index, cut.value, whole=True)
        factors = later.numbers.bounds(later(body))
        is_cut_inside = self.signs(terms.subtract(cut, first)) | self.signs(rest) <= NONNEGATIVE
        if not is_cut_inside or signs_of(factors) not in (POSITIVE, NONNEGATIVE):
            raise Stuck
        head = self.constant(Term(Head.PRODUCT, (body, index, first, cut)))
        fall = trends.multiply(self(rest), Trend(reals.log(reals.highest(factors))))
        return trends.multiply(Trend(reals.hull(0, head)), trends.exp(fall))

    def alternation(self, exponent: Term) -> int:
        """(-1)^exponent, if that is the same for every whole x."""
        if self.is_whole_polynomial(exponent):
            values = (self.constant.at(exponent, self.x, n) for n in (0, 1))
            parities = {None if isinstance(n, Interval) else n % 2 for n in values}
            if parities in ({0}, {1}):
                return -1 if 1 in parities else 1
        raise Stuck

    def is_whole_polynomial(self, term: Term) -> bool:
        if self.whole and self.x.name not in term.free:
            return not isinstance(value := self.constant(term), Interval) and value % 1 == 0
        is_plain = term.head in (Head.VARIABLE, Head.ADD, Head.MUL)
        if term.head == Head.POWER:
            is_plain = term.parts[1].head == Head.NUMBER and term.parts[1].value > 0
        return self.whole and is_plain and all(map(self.is_whole_polynomial, term.parts))


def _unguarded(term: Term) -> Term:
    """The same value wherever the term has one."""
    if term.head == Head.GUARD:
        return _unguarded(term.parts[0])
    return term.over(tuple(map(_unguarded, term.parts))) if Head.GUARD in term.heads else term
