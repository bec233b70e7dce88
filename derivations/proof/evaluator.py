"""The value of a term at a point, in interval arithmetic. It does not use the normal form."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import reduce

from ..formula import terms
from ..formula.terms import Rational, Term
from . import obstacles
from .budget import spend
from .intervals import Arithmetic, Interval, Real, signs_of
from .obstacles import Obstacle, Stuck, Undefined
from .signs import ANY, NIL, NONNEGATIVE, NONZERO, POSITIVE, Signs, spelt

DIGITS = 50

Scalar = Rational | Term  # a term, for a value such as sqrt(2)


@dataclass(frozen=True)
class Array:
    """A vector's or a matrix's entries, row by row."""

    shape: tuple[int, ...]
    entries: tuple[Scalar, ...]

    def at(self, subscripts: list[int]) -> Scalar:
        position = 0
        for subscript, size in zip(subscripts, self.shape, strict=True):
            if not 1 <= subscript <= size:
                raise Undefined(obstacles.BAD_SUBSCRIPT)
            position = position * size + subscript - 1
        return self.entries[position]


Point = dict[str, Scalar | Array]


class Evaluator:
    """Raises Undefined where the term surely has no value, and Stuck where it cannot tell."""

    def __init__(
        self, point: Mapping[str, Scalar | Array | Interval], digits: int = DIGITS
    ) -> None:
        self.point = dict(point)
        self.numbers = Arithmetic(digits)
        self.done: dict[Term, Real] = {}
        self.bound: set[str] = set()

    def __call__(self, term: Term) -> Real:
        spend(0.6)
        if term.head == "number":
            return term.value
        if term in self.done:
            return self.done[term]
        value = self.value(term)
        if self.bound.isdisjoint(term.free):
            self.done[term] = value
        return value

    def value(self, term: Term) -> Real:
        numbers = self.numbers
        match term:
            case Term("variable" | "entry", subscripts):
                found = self.point[term.name]
                if isinstance(found, Array):
                    found = found.at([self.whole(s, obstacles.BAD_SUBSCRIPT) for s in subscripts])
                return self(found) if isinstance(found, Term) else found
            case Term("pi"):
                return numbers.pi()
            case Term("add", parts):
                return reduce(numbers.add, map(self, parts))
            case Term("mul", parts):
                return self.product(parts)
            case Term("power", (base, exponent)):
                return self.power(self(base), self(exponent))
            case Term("exp", (argument,)):
                return numbers.exp(self(argument))
            case Term("log", (argument,)):
                return numbers.log(_required(self(argument), POSITIVE, obstacles.BAD_LOG))
            case Term("abs", (argument,)):
                return numbers.absolute(self(argument))
            case Term("max", (a, b)):
                return numbers.maximum(self(a), self(b))
            case Term("min", (a, b)):
                opposites = (numbers.multiply(-1, self(each)) for each in (a, b))
                return numbers.multiply(-1, numbers.maximum(*opposites))
            case Term("test", (subject,)):
                return int(_has(self(subject), spelt(term.name)))
            case Term("choice", (test, chosen, otherwise)):
                return self(chosen if self(test) else otherwise)
            case Term("guard", parts):
                guarded, *_ = map(self, parts)
                return guarded
            case Term("within", parts):
                subscript, first, last = (self.whole(p, obstacles.BAD_SUBSCRIPT) for p in parts)
                if not first <= subscript <= last:
                    raise Undefined(obstacles.BAD_SUBSCRIPT)
                return subscript
            case Term("slope", (function, _, *slopes)):
                return self.slope(function, *slopes)
            case Term("sum" | "product"):
                return self.repeated(term)
            case Term("integral" | "limit" | "unknown"):
                return self.beyond_arithmetic(term)
        raise Undefined(obstacles.WITHOUT_VALUE[term.head])

    def beyond_arithmetic(self, term: Term) -> Real:
        raise Stuck

    def whole(self, term: Term, reason: str) -> int:
        value = self(term)
        if isinstance(value, Interval):
            raise Stuck
        if value.denominator > 1:
            raise Undefined(reason)
        return int(value)

    def product(self, parts: tuple[Term, ...]) -> Real:
        logs_of_zero = [part for part in parts if part.head == "log" and self(part.parts[0]) == 0]
        factors = [self(part) for part in parts if part not in logs_of_zero]
        result = reduce(self.numbers.multiply, factors) if factors else 1
        return _required(result, NIL, obstacles.BAD_LOG) if logs_of_zero else result

    def power(self, base: Real, exponent: Real) -> Real:
        numbers = self.numbers
        if not isinstance(exponent, Interval) and exponent.denominator == 1:
            if exponent < 0:
                _required(base, NONZERO, obstacles.DIVISION_BY_ZERO)
            return numbers.power(base, int(exponent))
        if isinstance(exponent, Interval) and -1 in signs_of(base):
            raise Stuck  # the exponent may be whole after all
        if _has(_required(base, NONNEGATIVE, obstacles.BAD_ROOT), NIL):
            _required(exponent, NONNEGATIVE, obstacles.DIVISION_BY_ZERO)
            return int(_has(exponent, NIL))
        return numbers.exp(numbers.multiply(exponent, numbers.log(base)))

    def slope(self, function: Term, away_from_kinks: Term, *sides: Term) -> Real:
        self(function)
        with suppress(Obstacle):
            return self(away_from_kinks)
        if not sides:
            raise Stuck
        try:
            right, left = map(self, sides)
        except Undefined as undefined:
            if undefined.reason == obstacles.NO_DERIVATIVE:
                raise
            raise Stuck from None  # the rules fail here, yet the derivative may exist
        if right != left and 0 not in signs_of(self.numbers.subtract(right, left)):
            raise Undefined(obstacles.NO_DERIVATIVE)
        return right

    def repeated(self, term: Term) -> Real:
        body, index, *limits = term.parts
        if terms.INFINITY in limits:
            raise Stuck
        first, last = (self.whole(limit, obstacles.BAD_LIMITS) for limit in limits)
        values = (self.at(body, index, each) for each in range(first, last + 1))
        combine = self.numbers.add if term.head == "sum" else self.numbers.multiply
        empty: Real = 0 if term.head == "sum" else 1
        return reduce(combine, values, empty)

    def at(self, body: Term, bound: Term, value: Real) -> Real:
        outer = self.point.get(bound.name, 0)
        self.bound.add(bound.name)
        self.point[bound.name] = value
        try:
            return self(body)
        finally:
            self.point[bound.name] = outer


def _has(value: Real, wanted: Signs) -> bool:
    signs = signs_of(value)
    if signs & wanted and signs - wanted:
        raise Stuck
    return signs <= wanted


def _required(value: Real, wanted: Signs, reason: str) -> Real:
    if not _has(value, wanted):
        raise Undefined(reason)
    return value


def constant_signs(term: Term) -> Signs:
    """The sign of a term without variables, unless it is too close to 0 to tell."""
    with suppress(Obstacle):
        for digits in (DIGITS, 10 * DIGITS):
            if len(signs := signs_of(Evaluator({}, digits)(term))) == 1:
                return signs
    return ANY
