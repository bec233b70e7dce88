"""The value of a term at a point, in interval arithmetic. It does not use the normal form.

`Walk` says what each head means for any kind of number, and `Evaluator` walks with intervals.
Where a name is given an interval, what is found holds for each value in it. Every test must then
come out one way throughout, so a term that gets a value is defined and continuous there.
"""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from copy import copy
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, reduce
from typing import Any, Generic

from ..functions import Function
from ..semantics import terms
from ..semantics.builtins import at
from ..semantics.linear_rules import limit_of, runs_along_terms
from ..semantics.recurrences import MAX_STEPS, Recurrence, recurrence_of
from ..semantics.slopes import specified
from ..semantics.terms import Head, Rational, Term, number
from . import obstacles
from .budget import spend
from .intervals import Arithmetic, Interval, Number, Numbers, Real, signs_of
from .linear import Matrix
from .obstacles import Obstacle, Stuck, Undefined
from .signs import ANY, NIL, NONNEGATIVE, NONZERO, POSITIVE, Signs, spelt

DIGITS = 50
FEW_TERMS = 12
_COMMONEST_SPECIAL = frozenset({Head.VARIABLE, Head.ENTRY, Head.MUL, Head.POWER})

Scalar = Rational | Term  # a term, for a value such as sqrt(2)


@dataclass(frozen=True)
class Array:
    """A vector's or a matrix's entries, row by row. The last one stands for any that follow."""

    shape: tuple[int, ...]
    entries: tuple[Scalar, ...]

    @property
    def count(self) -> int:
        return math.prod(self.shape)

    @property
    def repeats(self) -> int:
        return self.count - len(self.entries)

    def at(self, subscripts: list[int]) -> Scalar:
        position = 0
        for subscript, size in zip(subscripts, self.shape, strict=True):
            if not 1 <= subscript <= size:
                raise Undefined(obstacles.BAD_SUBSCRIPT)
            position = position * size + subscript - 1
        return self.entries[min(position, len(self.entries) - 1)]

    def nested(self, convert: Callable[[Scalar], Any], join: Callable[[list], Any]) -> Any:
        """Each entry converted, then each row joined, then the rows."""
        converted = {entry: convert(entry) for entry in set(self.entries)}
        rows = [converted[entry] for entry in self.entries]
        rows += rows[-1:] * self.repeats
        for size in reversed(self.shape):
            rows = [join(rows[start : start + size]) for start in range(0, len(rows), size)]
        return rows[0]


@dataclass(frozen=True)
class Root(Interval):
    """A number in this interval that makes the subject 0, the rest of its point being as it is."""

    subject: Term


ROOT = terms.variable("'root")  # the name of a point's Root, which its other values refer to

Assigned = Scalar | Array | Interval
Point = Mapping[str, Assigned]


class Walk(ABC, Generic[Number]):
    """Raises Undefined where a term surely has no value, and Stuck where it cannot tell."""

    numbers: Numbers[Number]

    @abstractmethod
    def __call__(self, term: Term) -> Number: ...

    @abstractmethod
    def special(self, term: Term) -> Number:
        """The value under a head whose rule depends on the kind of number."""

    def value(self, term: Term) -> Number:
        numbers = self.numbers
        match term.head, term.parts:  # much quicker than class patterns
            case head, _ if head in _COMMONEST_SPECIAL:
                pass  # spares them the cases below, each of which takes time
            case Head.ADD, parts:
                return reduce(numbers.add, map(self, parts))
            case Head.EXP, (argument,):
                return numbers.exp(self(argument))
            case Head.LOG, (argument,):
                return numbers.log(self.required(self(argument), POSITIVE, obstacles.BAD_LOG))
            case Head.ABS, (argument,):
                return numbers.absolute(self(argument))
            case Head.MAX, (a, b):
                return numbers.maximum(self(a), self(b))
            case Head.MIN, parts:
                return numbers.negative(numbers.maximum(*map(numbers.negative, map(self, parts))))
            case Head.TEST, (subject,):
                return self.test(self(subject), spelt(term.name))
            case Head.CHOICE, (test, chosen, otherwise):
                return self.choice(self(test), chosen, otherwise)
            case Head.GUARD, parts:
                guarded, *_ = map(self, parts)
                return guarded
        return self.special(term)

    def test(self, subject: Number, wanted: Signs) -> Number:
        return self.numbers.exact(int(self.has(subject, wanted)))

    def choice(self, truth: Number, chosen: Term, otherwise: Term) -> Number:
        return self(chosen if self.has(truth, POSITIVE) else otherwise)

    def has(self, value: Number, wanted: Signs) -> bool:
        signs = self.numbers.signs(value)
        if signs & wanted and signs - wanted:
            raise Stuck
        return signs <= wanted

    def required(self, value: Number, wanted: Signs, reason: str) -> Number:
        if not self.has(value, wanted):
            raise Undefined(reason)
        return value


class Evaluator(Walk[Real]):
    numbers: Arithmetic

    def __init__(self, point: Point, digits: int = DIGITS) -> None:
        self.point = dict(point)
        self.numbers = Arithmetic(digits)
        self.done: dict[Term, Real] = {}
        self.matrices: dict[Term, Matrix] = {}
        self.sums: dict[tuple, Real] = {}
        self.sequences: dict[tuple, _Sequences] = {}
        self.bound: set[str] = set()
        root = point.get(ROOT.name)
        self.zero = root.subject if isinstance(root, Root) else None

    def __call__(self, term: Term) -> Real:
        spend(0.6)
        if term.head == Head.NUMBER:
            return term.value
        if term in self.done:
            return self.done[term]
        value = self.value(term)
        if self.zero and 0 in signs_of(value) and self.at_indices(term) == self.zero:
            value = 0
        if self.bound.isdisjoint(term.free):
            self.done[term] = value
        return value

    def at_indices(self, term: Term) -> Term:
        values = ((name, self.point[name]) for name in self.bound & term.free)
        return terms.substitute(term, {name: number(n) for name, n in values if isinstance(n, int)})

    def special(self, term: Term) -> Real:
        match term.head, term.parts:
            case Head.VARIABLE | Head.ENTRY, subscripts:
                found = self.point[term.name]
                if isinstance(found, Array):
                    found = found.at(self.subscripts(subscripts))
                elif isinstance(found, _Sequences):
                    return found.term(term.name, *self.subscripts(subscripts))
                return self(found) if isinstance(found, Term) else found
            case Head.MUL, parts:
                return self.product(parts)
            case Head.POWER, (base, exponent):
                return self.power(self(base), self(exponent))
            case Head.PI, _:
                return self.numbers.pi()
            case Head.CALL, (argument,) if term.function:
                return self.call(term.function, argument)
            case Head.WITHIN, parts:
                subscript, first, last = (self.whole(p, obstacles.BAD_SUBSCRIPT) for p in parts)
                if not first <= subscript <= last:
                    raise Undefined(obstacles.BAD_SUBSCRIPT)
                return subscript
            case Head.SLOPE, (function, _, *slopes):
                return self.slope(function, *slopes)
            case Head.SUM | Head.PRODUCT, _:
                key = (term, *(self.point[name] for name in sorted(self.bound & term.free)))
                if key not in self.sums:  # an inner sum recurs for each value of an outer index
                    self.sums[key] = self.repeated(term)
                return self.sums[key]
            case Head.TERM, (recurrence, *subscripts):
                return self.sequences_of(recurrence).reach(term.name, *self.subscripts(subscripts))
            case Head.LIMIT, _ if runs_along_terms(term):
                return self.limit_of_terms(term)
            case Head.INTEGRAL | Head.LIMIT | Head.UNKNOWN, _:
                return self.beyond_arithmetic(term)
            case Head.UNSPECIFIED, parts if isinstance(formula := self.point[term.name], Term):
                return self(specified(formula)(*parts))
            case Head.DET | Head.INVERSE | Head.MATRIX_POWER, _:
                return self.of_matrix(term)
            case Head.GREATEST, (array,):
                return reduce(self.numbers.maximum, self.entries(array).values())
            case Head.PLACE, (array,):
                return self.place_of_greatest(self.entries(array))
            case head, _ if head in obstacles.WITHOUT_VALUE:
                raise Undefined(term.name or obstacles.WITHOUT_VALUE[head])
        raise Stuck

    def subscripts(self, subscripts: Iterable[Term]) -> list[int]:
        return [self.whole(subscript, obstacles.BAD_SUBSCRIPT) for subscript in subscripts]

    def sequences_of(self, recurrence: Term) -> _Sequences:
        bound = (name for name in sorted(recurrence.free) if name != terms.written(name))
        key = recurrence, *(self.point[name] for name in bound)
        if key not in self.sequences:
            self.sequences[key] = _Sequences(recurrence_of(recurrence), self.given({}))
        return self.sequences[key]

    def given(self, values: Point) -> Evaluator:
        """An evaluator like this one, with some more names."""
        other = copy(self)
        other.point = {**self.point, **values}
        other.done, other.matrices, other.sums = {}, {}, {}
        return other

    def limit_of_terms(self, limit: Term) -> Real:
        try:
            return self(limit_of(limit))
        except Undefined as undefined:
            if undefined.reason == obstacles.WITHOUT_VALUE[Head.GAP]:
                raise Undefined("the sequence has no finite limit") from None
            raise

    def entries(self, array: Term) -> dict[int, Any]:
        """Those of a term with the head ARRAY by their subscripts, or its rows."""
        body, index, *ends = array.parts
        first, last = (self.whole(end, obstacles.BAD_LIMITS) for end in ends)
        if last < first:
            raise Undefined(obstacles.NO_ENTRIES)
        read = self.entries if body.head == Head.ARRAY else self
        return {n: self.at(body, index, n, read) for n in range(first, last + 1)}

    def of_matrix(self, term: Term) -> Real:
        array, *others = term.parts
        if not (matrix := self.matrices.get(array)):
            rows = [list(row.values()) for row in self.entries(array).values()]
            matrix = Matrix(rows, self.numbers)
            if self.bound.isdisjoint(array.free):
                self.matrices[array] = matrix
        if term.head == Head.DET:
            return matrix.determinant
        i, j = (self.whole(each, obstacles.BAD_SUBSCRIPT) - 1 for each in others[-2:])
        if term.head == Head.INVERSE:
            return matrix.inverse[i][j]
        return matrix.power(self.whole(others[0], obstacles.BAD_EXPONENT))[i][j]

    def place_of_greatest(self, entries: dict[int, Real]) -> int:
        for place, value in entries.items():
            others = (other for n, other in entries.items() if n != place)
            leads = [signs_of(self.numbers.subtract(value, other)) for other in others]
            if all(lead == POSITIVE for lead in leads):
                return place
            if all(lead in (POSITIVE, NIL) for lead in leads):
                raise Undefined(obstacles.TIE)
        raise Stuck

    def call(self, function: Function, argument: Term) -> Real:
        value = self(argument)
        bare = argument.parts[0] if argument.head == Head.GUARD else argument
        known = known_values(function).get(bare if isinstance(value, Interval) else number(value))
        return self(known) if known else self.numbers.call(function, value)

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
        logs_of_zero = [p for p in parts if p.head == Head.LOG and self.has(self(p.parts[0]), NIL)]
        factors = [self(part) for part in parts if part not in logs_of_zero]
        result = reduce(self.numbers.multiply, factors) if factors else 1
        return self.required(result, NIL, obstacles.BAD_LOG) if logs_of_zero else result

    def power(self, base: Real, exponent: Real) -> Real:
        numbers = self.numbers
        if not isinstance(exponent, Interval) and exponent.denominator == 1:
            if exponent < 0:
                self.required(base, NONZERO, obstacles.DIVISION_BY_ZERO)
            return numbers.power(base, int(exponent))
        if isinstance(exponent, Interval) and -1 in signs_of(base):
            raise Stuck  # the exponent may be whole after all
        if signs_of(base) == NONNEGATIVE and signs_of(exponent) == POSITIVE:
            return numbers.hull(0, self.power(numbers.highest(base), exponent))
        if self.has(self.required(base, NONNEGATIVE, obstacles.BAD_ROOT), NIL):
            self.required(exponent, NONNEGATIVE, obstacles.DIVISION_BY_ZERO)
            return int(self.has(exponent, NIL))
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
        limits = term.parts[2:]
        if any(map(terms.infinite_sign, limits)):
            return self.beyond_arithmetic(term)
        first, last = (self.whole(limit, obstacles.BAD_LIMITS) for limit in limits)
        alike_from = max(first, self.alike_from(term)) if last - first > FEW_TERMS else math.inf
        if alike_from >= last:
            return self.over(term, first, last)
        value = self.at(term.parts[0], term.parts[1], last)
        rest = self.copies(term, value, last - int(alike_from))
        return self.joined(term, [self.over(term, first, int(alike_from)), rest])

    def alike_from(self, term: Term) -> float:
        """The index from which all terms are the same, since the vectors' entries are."""
        body, index, *_ = term.parts
        users = [part for part in body.walk() if index in part.parts]
        if body == index or any(part.head != Head.ENTRY or len(part.parts) > 1 for part in users):
            return math.inf
        arrays = [self.point.get(part.name) for part in users]
        if not all(isinstance(each, Array) for each in arrays):
            return math.inf  # the terms of a sequence
        return max((len(each.entries) for each in arrays if isinstance(each, Array)), default=0)

    def over(self, term: Term, first: int, last: int) -> Real:
        body, index, *_ = term.parts
        return self.joined(term, (self.at(body, index, n) for n in range(first, last + 1)))

    def joined(self, term: Term, values: Iterable[Real]) -> Real:
        combine = self.numbers.add if term.head == Head.SUM else self.numbers.multiply
        empty: Real = 0 if term.head == Head.SUM else 1
        return reduce(combine, values, empty)

    def copies(self, term: Term, value: Real, count: int) -> Real:
        repeat = self.numbers.multiply if term.head == Head.SUM else self.numbers.power
        return repeat(value, count)

    def at(self, body: Term, bound: Term, value: Real, read: Callable | None = None) -> Any:
        outer = self.point.get(bound.name, 0)
        self.bound.add(bound.name)
        self.point[bound.name] = value
        try:
            return (read or self)(body)
        finally:
            self.point[bound.name] = outer


class _Sequences:
    """The terms of a recurrence at one point, as far as they have been worked out."""

    def __init__(self, recurrence: Recurrence, evaluator: Evaluator) -> None:
        self.recurrence, self.evaluator = recurrence, evaluator
        self.firsts = {n: evaluator.subscripts([m.first])[0] for n, m in recurrence.members.items()}
        self.found: dict[tuple, Real | Obstacle] = {}

    def reach(self, name: str, place: int, *subscripts: int) -> Real:
        """By way of the terms before it, which keeps the recursion shallow."""
        places = range(self.firsts[name], place, self.recurrence.direction)
        if places[MAX_STEPS:]:
            raise Stuck
        if (name, place - places.step, *subscripts) not in self.found:
            for before in places:
                with suppress(Obstacle):
                    self.term(name, before, *subscripts)
        return self.term(name, place, *subscripts)

    def term(self, name: str, place: int, *subscripts: int) -> Real:
        recurrence, key = self.recurrence, (name, place, *subscripts)
        if (place - self.firsts[name]) * recurrence.direction < 0:
            raise Undefined(obstacles.BAD_SUBSCRIPT)
        if key not in self.found:
            member = recurrence.members[name]
            names = (each.name for each in (recurrence.place, *member.indices))
            values: dict[str, Any] = dict(zip(names, key[1:], strict=True))
            values |= dict.fromkeys(recurrence.members, self)
            try:
                self.found[key] = self.evaluator.given(values)(member.body)
            except Obstacle as obstacle:
                self.found[key] = obstacle
        if isinstance(found := self.found[key], Obstacle):
            raise found.with_traceback(None)
        return found


@cache
def known_values(function: Function) -> dict[Term, Term]:
    """The values that its record gives, by their arguments."""
    pairs = function.values.items()
    return {at(function, x, terms.ZERO): at(function, y, terms.ZERO) for x, y in pairs}


def constant_signs(term: Term) -> Signs:
    """The sign of a term without variables, unless it is too close to 0 to tell."""
    with suppress(Obstacle):
        for digits in (DIGITS, 10 * DIGITS):
            if len(signs := signs_of(Evaluator({}, digits)(term))) == 1:
                return signs
    return ANY


def landmarks(*hints: Term) -> list[Fraction]:
    """The sizes of the numbers in some terms, in order."""
    parts = (part for hint in hints for part in hint.walk())
    return sorted({abs(Fraction(part.value)) for part in parts if part.head == Head.NUMBER})
