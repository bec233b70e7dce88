"""Drawing the values of names one by one, each so as to meet the conditions on those before it.

The draws are seeded: plain points first, then endpoints, extremes and generic ones.
"""

from __future__ import annotations

import math
import random
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import partial
from itertools import chain, cycle, islice, pairwise, product
from typing import TypeVar

from ...semantics.domain import ANY_ENTRY, Domain, VectorDomain
from ...semantics.shapes import SQUARE_KINDS
from ...semantics.terms import Rational, Term, number
from ...semantics.vectors import entry_of
from ..budget import spend
from ..evaluator import Array, Assigned, Evaluator, Point, Scalar, landmarks
from ..intervals import Interval
from ..obstacles import Obstacle
from .comparisons import comparisons_in
from .matrices import made_into, orthogonal
from .trials import meets, roots_at
from .unspecified import GENERIC_FUNCTIONS, SIMPLE_FUNCTIONS

Item = TypeVar("Item")

MAX_ENTRIES = 2_000_000
PATTERN = 24  # longer vectors repeat themselves

PLAIN: tuple[Rational, ...] = (
    *(0, 1, Fraction(1, 2), 2, -1, Fraction(1, 4), 3, Fraction(3, 4), -2, Fraction(1, 3)),
    *(Fraction(-1, 2), 4, Fraction(3, 2), -3, 5),
)
_NUDGES: tuple[Rational, ...] = (0, 1, -1, Fraction(1, 2), Fraction(-1, 2))
_SMALL_COUNTS = (2, 3, 1, 0, 4)


class NoValue(Exception):
    """Nothing tried for this name meets the conditions."""

    def __init__(self, name: str) -> None:
        self.name = name


class TooLong(NoValue):
    """The vector has more entries than a point may hold."""


class Sampler:
    def __init__(
        self, domain: Domain, names: Iterable[str], conditions: list[Term], hints: Iterable[Term]
    ) -> None:
        self.domain, self.names, self.conditions = domain, sorted(names), conditions
        self.landmarks = landmarks(*hints) or [Fraction(1)]
        self.random = random.Random(0)
        self.short = self.is_generic = False
        self.boldness = 0.0  # the share of values that are not plain

    def generic(self) -> Point:
        """Short vectors of values that are nothing special, so that nothing vanishes by luck."""
        return self.sample(1, short=True, is_generic=True)

    def sample(self, boldness: float, *, short: bool = False, is_generic: bool = False) -> Point:
        """With `short`, whole numbers stay plain, and so vectors stay short."""
        self.boldness, self.short, self.is_generic = boldness, short, is_generic
        return self.completed({}, self.names)

    def completed(self, start: Point, names: Sequence[str]) -> dict[str, Assigned]:
        point, waiting = dict(start), self.shuffled(names)
        if self.random.random() < 0.8:  # lengths first, so that indices have room
            sizes = {name for v in self.domain.vectors.values() for s in v.sizes for name in s.free}
            waiting.sort(key=lambda name: name not in sizes)
        while waiting:
            ready = (name for name in waiting if self.domain.needs(name) <= point.keys())
            if (name := next(ready, None)) is None:
                raise NoValue(waiting[0])
            waiting.remove(name)
            point[name] = self.value(name, point)
        return point

    def value(self, name: str, point: Point) -> Scalar | Array:
        known = {name, *point}
        tests = [test for test in self.conditions if name in test.free and test.free <= known]
        if name in self.domain.functions:
            return self.function(name, point, tests)
        if name not in self.domain.vectors:
            choices = self.domain.choices.get(name, ())
            return self.scalar(name, point, tests, choices, name in self.domain.whole)
        for _ in range(8):
            array = self.array(name, self.domain.vectors[name], point)
            if meets(tests, {**point, name: array}):
                return array
        raise NoValue(name)

    def function(self, name: str, point: Point, tests: Sequence[Term]) -> Term:
        for function in self.shuffled(GENERIC_FUNCTIONS if self.is_generic else SIMPLE_FUNCTIONS):
            if meets(tests, {**point, name: function}):
                return function
        raise NoValue(name)

    def scalar(
        self, name: str, point: Point, tests: Sequence[Term], choices: Sequence[Term], whole: bool
    ) -> Scalar:
        listed = self.shuffled(values_of(choices, point))
        for candidate in listed if choices else self.candidates(name, point, tests, whole):
            if (not whole or is_whole(candidate)) and meets(tests, {**point, name: candidate}):
                return candidate
        raise NoValue(name)

    def candidates(
        self, name: str, point: Point, tests: Sequence[Term], whole: bool
    ) -> Iterator[Scalar]:
        sizes = (
            size for each in self.domain.vectors.values() if each.mended for size in each.sizes
        )
        if any(name in size.free for size in sizes) and self.random.random() < 0.9:
            yield 2  # such a table cannot be cropped later, and a large one is slow
        edges = edges_of(tests, name, point)
        for _ in range(12):
            guess = self.guess(edges, point, whole)
            yield round(guess) if whole else guess
        yield from self.shuffled(self.near(edges, whole))
        yield from PLAIN
        for test in _plain_parts(tests):
            for root in roots_at(test.parts[0], name, point):
                yield root
                yield from self.near([nearest(root)], whole)

    def guess(self, edges: list[Rational], point: Point, whole: bool) -> Rational:
        pick, roll = self.random.choice, self.random.random
        spans = list(pairwise(edges))
        if self.is_generic and not whole:
            low, high = pick(spans or [(edge - 3, edge + 3) for edge in edges or [0]])
            return low + (high - low) * Fraction(self.random.randrange(1, 97), 97)
        if roll() >= self.boldness or (whole and self.short):
            plain = _SMALL_COUNTS if whole else PLAIN
            return plain[int(len(plain) * roll() ** 2)]
        others = [value for value in point.values() if isinstance(value, int | Fraction)]
        share = Fraction(self.random.randrange(1, 97), 97)
        match self.random.randrange(7):
            case 0 if edges:
                return pick(self.near(edges, whole))
            case 1 | 2 if spans:
                low, high = pick(spans)
                return low + (high - low) * share
            case 3:
                return pick((1, 1, -1)) * pick(self.landmarks) + pick(_NUDGES)
            case 4 if others:
                return pick((1, 1, -1)) * pick(others) + pick((0, 0, 1))
            case 5 if whole:
                return pick((10, 25))
            case 5:
                return pick((1, 1, -1)) * Fraction(10) ** pick((-9, -3, -2, -1, 1, 2, 3, 6))
        edge = pick(edges or [0])
        return edge + (share * 8 if whole else (share - Fraction(1, 2)) * pick((2, 8)))

    def near(self, edges: Sequence[Rational], whole: bool) -> list[Rational]:
        """The edges of ranges, values just beside them, and the middles between them."""
        tiny = Fraction(1, 10 ** self.random.choice((1, 2, 3, 6)))
        steps = (*_NUDGES, tiny, -tiny)
        values = [edge + step for edge in edges for step in steps]
        values += [edge * (1 + side * tiny) for edge in edges for side in (1, -1)]
        values += [Fraction(low + high, 2) for low, high in pairwise(edges)]
        return [math.floor(value) for value in values] if whole else values

    def array(self, name: str, vector: VectorDomain, point: Point) -> Array:
        sizes = values_of(vector.sizes, point)
        shape = tuple(int(n) for n in sizes if not isinstance(n, Term) and n >= 1 and n % 1 == 0)
        count = math.prod(shape)
        if len(shape) < len(vector.sizes):
            raise NoValue(name)
        if count > MAX_ENTRIES:
            raise TooLong(name)
        spend(count / 50)
        if vector.kind == "onehot":
            hot = self.random.randrange(count)
            array = Array(shape, (*[0] * hot, 1, *[0] * (count - hot - 1)))
        elif len(vector.mended) > 1 and self.random.random() < 0.5:
            array = _chequered(shape)
        elif vector.kind in SQUARE_KINDS:
            array = self.square(name, point, shape[0])
        else:
            array = Array(shape, self.entries(name, point, count))
        for mended in vector.mended:
            places = product(*(map(number, range(1, size + 1)) for size in shape))
            entries = [entry_of(mended, *place) for place in places]
            array = Array(shape, tuple(values_of(entries, {**point, name: array})))
        if not fits(vector, array, point):
            raise NoValue(name)
        return array

    def square(self, name: str, point: Point, size: int) -> Array:
        kind = self.domain.vectors[name].kind
        if kind == "orthogonal":
            is_plain = not self.is_generic and self.random.random() < 0.6
            return orthogonal(size, self.random, is_plain=is_plain)
        if kind == "stochastic":
            rows = [self.distribution(min(size, PATTERN), size) for _ in range(min(size, PATTERN))]
            return Array((size, size), tuple(chain(*_repeated(rows, size))))
        return made_into(kind, Array((size, size), self.entries(name, point, size * size)))

    def entries(self, name: str, point: Point, count: int) -> tuple[Scalar, ...]:
        vector = self.domain.vectors[name]
        twins = [
            other.entries
            for other_name, other in point.items()
            if isinstance(other, Array) and len(other.entries) == count
            if self.domain.vectors[other_name] == vector
        ]
        roll = 1 if self.is_generic else self.random.random()
        if twins and roll < 0.15:
            return self.random.choice(twins)
        length = 1 if 0.15 <= roll < 0.27 else min(count, PATTERN)
        if vector.kind == "simplex":
            return self.distribution(length, count)
        limits = vector.tests, vector.choices, vector.is_whole
        entry = partial(self.scalar, ANY_ENTRY.name, point, *limits)
        with suppress(NoValue):
            return _repeated([entry() for _ in range(length)], count)
        raise NoValue(name)

    def distribution(self, length: int, count: int) -> tuple[Scalar, ...]:
        """Small whole weights, or else nearly all the weight on one outcome."""
        pick, roll = self.random.choice, self.random.random
        if roll() < 0.35 and length == count:
            most = pick([n for n in (10, 100, 10_000) if n > count]) - (count - 1)
            weights = self.shuffled([most, *[1] * (count - 1)])
        else:
            choices = range(1, 50) if roll() < self.boldness else (1, 1, 1, 2, 2, 3, 4)
            weights = self.random.choices(choices, k=length)
        whole = sum(_repeated(weights, count))
        return _repeated([Fraction(weight, whole) for weight in weights], count)

    def shuffled(self, items: Sequence[Item]) -> list[Item]:
        return self.random.sample(list(items), len(items))


class RootSampler(Sampler):
    """It tries the root of an equation first, since no guess meets one."""

    def candidates(
        self, name: str, point: Point, tests: Sequence[Term], whole: bool
    ) -> Iterator[Scalar]:
        equations = [test for test in tests if test.name == "0"]
        yield from edges_of(equations, name, point)
        yield from super().candidates(name, point, tests, whole)


def _chequered(shape: tuple[int, ...]) -> Array:
    """At even sizes, a table whose indices are independent unless all are taken together."""
    weights = [1 + sum(place) % 2 for place in product(*map(range, shape))]
    whole = sum(weights)
    return Array(shape, tuple(Fraction(weight, whole) for weight in weights))


def _repeated(pattern: Sequence[Item], count: int) -> tuple[Item, ...]:
    return tuple(islice(cycle(pattern), count))


def values_of(items: Sequence[Term], point: Point) -> list[Scalar]:
    """Exact values. One that is not rational stays a term."""
    found: list[Scalar] = []
    for item in items:
        with suppress(Obstacle):
            value = Evaluator(point)(item)
            found.append(item if isinstance(value, Interval) else value)
    return found


def fits(vector: VectorDomain, array: Array, point: Point) -> bool:
    """Whether the array has the declared shape and its entries are allowed."""
    if list(array.shape) != values_of(vector.sizes, point):
        return False
    spend(len(array.entries) / 50)
    distinct = set({id(entry): entry for entry in array.entries}.values())  # hashing is slow
    if vector.is_whole and not all(map(is_whole, distinct)):
        return False
    if vector.choices and not distinct <= set(values_of(vector.choices, point)):
        return False
    return all(meets(vector.tests, {**point, ANY_ENTRY.name: entry}) for entry in distinct)


def is_whole(value: Assigned) -> bool:
    return isinstance(value, Rational) and value.denominator == 1


def edges_of(tests: Iterable[Term], name: str, point: Point) -> list[Rational]:
    """Where each test's subject would be 0 if it were linear in the name."""
    edges: set[Rational] = set()
    for test in _plain_parts(tests):
        with suppress(Obstacle):
            at_one, at_two = (Evaluator({**point, name: n})(test.parts[0]) for n in (1, 2))
            if isinstance(at_one, Rational) and isinstance(at_two, Rational) and at_one != at_two:
                edges.add(1 - Fraction(at_one) / (at_two - at_one))
    return sorted(edges)


def _plain_parts(tests: Iterable[Term]) -> Iterator[Term]:
    """The comparisons of numbers in them, as the two of `x < 0 or x > 1`."""
    return (each.test for test in tests for each in comparisons_in(test) if not each.ranges)


def nearest(value: Scalar) -> Rational:
    """A short decimal close to the value."""
    if not isinstance(value, Term):
        return value
    if value.free:
        return 0
    with suppress(Obstacle):
        evaluator = Evaluator({}, digits=12)
        low = evaluator.numbers.enclosed(evaluator(value)).low
        return Fraction(low) if abs(low.adjusted()) < 400 else 0
    return 0
