"""The points of a domain: drawing them, and changing one of their numbers.

The draws are seeded: plain points first, then endpoints, extremes and generic ones.
"""

from __future__ import annotations

import math
import random
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache, partial
from itertools import cycle, islice, pairwise
from typing import TypeVar

from ...semantics import terms
from ...semantics.domain import ANY_ENTRY, Domain, VectorDomain, domain_of
from ...semantics.given import Given
from ...semantics.meaning import PI_IS_CONSTANT
from ...semantics.terms import Head, Rational, Term, TooLarge, add
from ...syntax.errors import FormulaError
from ...syntax.source import to_text
from ...syntax.tree import Definition, Name
from ..budget import allowance, spend
from ..claims import refuse_enormous_numbers
from ..evaluator import ROOT, Array, Assigned, Evaluator, Point, Scalar, landmarks
from ..intervals import Interval
from ..obstacles import Obstacle
from .trials import meets, roots_at, truth_at

Item = TypeVar("Item")
Place = tuple[str, int]  # a name, and the position among its entries

ATTEMPTS, WORK = 400, 300_000  # to find one point of a domain
MAX_ENTRIES = 2_000_000
PATTERN = 24  # longer vectors repeat themselves
MOVED_ENTRIES = 4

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
        point: dict[str, Assigned] = {}
        waiting = self.shuffled(self.names)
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
        if name not in self.domain.vectors:
            choices = self.domain.choices.get(name, ())
            return self.scalar(name, point, tests, choices, name in self.domain.whole)
        for _ in range(8):
            array = self.array(name, self.domain.vectors[name], point)
            if meets(tests, {**point, name: array}):
                return array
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
        edges = edges_of(tests, name, point)
        for _ in range(12):
            guess = self.guess(edges, point, whole)
            yield round(guess) if whole else guess
        yield from self.shuffled(self.near(edges, whole))
        yield from PLAIN
        for test in tests:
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
        else:
            array = Array(shape, self.entries(name, point, count))
        if not fits(vector, array, point):
            raise NoValue(name)
        return array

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
        entry = partial(self.scalar, ANY_ENTRY.name, point, vector.tests, vector.choices, False)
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


def _repeated(pattern: Sequence[Item], count: int) -> tuple[Item, ...]:
    return tuple(islice(cycle(pattern), count))


@lru_cache(maxsize=1024)
def inhabited_domain(given: Given) -> Domain:
    """Anything holds on an empty domain, so a domain must show a point before it is used."""
    domain = domain_of(given)
    for name, choices in domain.choices.items():
        refuse_enormous_numbers(add(*choices), given.memberships[name][0].place)
    for condition in domain.conditions:
        refuse_enormous_numbers(condition.test, condition.line.place)
        if not condition.test.free and not (truth := truth_at(condition.test, {})):
            hint = f" {PI_IS_CONSTANT}" if Head.PI in condition.test.heads else ""
            problem = "could not be shown to hold" if truth is None else "is false"
            message = f"The given line `{to_text(condition.line)}` {problem}.{hint}"
            raise FormulaError(message, condition.line.place)
    tests = [condition.test for condition in domain.conditions]
    declared, _ = domain.about(frozenset([*domain.vectors, *domain.choices]))
    sampler = Sampler(domain, declared.union(*(test.free for test in tests)), tests, tests)
    failures: list[NoValue] = []
    with allowance(WORK):
        for attempt in range(ATTEMPTS):
            try:
                sampler.sample(min(0.9, attempt / 10))
                return domain
            except NoValue as failure:
                failures.append(failure)
    raise _refusal(given, domain, failures)


def _refusal(given: Given, domain: Domain, failures: list[NoValue]) -> FormulaError:
    for failure in failures:
        if isinstance(failure, TooLong):
            return TooLarge(
                f"`{failure.name}` has more than {MAX_ENTRIES:,} entries, the limit. "
                "Give it a length `K`, which stands for every length.",
                given.memberships[failure.name][0].place,
            )
    blamed = Counter(failure.name for failure in failures).most_common(1)
    names, _ = domain.about(frozenset(name for name, _ in blamed))
    lines = [
        line
        for line in given.lines
        if not isinstance(line, Definition)
        if any(c.line == line and c.test.free & names for c in domain.conditions)
        or any(isinstance(node, Name) and node.name in names for node in line.walk())
    ] or list(given.lines)
    return FormulaError(
        "The given lines seem to contradict each other: no values were found that satisfy "
        + " and ".join(f"`{to_text(line)}`" for line in lines)
        + ".",
        lines[-1].place,
    )


class Mover:
    """What it moves may leave the domain: ask `allows`."""

    def __init__(self, domain: Domain, tests: list[Term]) -> None:
        self.domain, self.tests = domain, tests

    def allows(self, point: Point) -> bool:
        """Sums to 1 are kept by moving, and not checked."""
        return all(self.may_be(name, point) for name in point) and meets(self.tests, point)

    def may_be(self, name: str, point: Point) -> bool:
        domain, value = self.domain, point[name]
        if isinstance(value, Array):
            return fits(domain.vectors[name], value, point)
        is_listed = name not in domain.choices or value in values_of(domain.choices[name], point)
        return is_listed and (name not in domain.whole or is_whole(value))

    def places(self, point: Point) -> Iterator[Place]:
        if ROOT.name in point:
            return  # a root is one only while all else stays
        for name, value in sorted(point.items()):
            if not isinstance(value, Array):
                yield name, 0
            elif self.kind(name) in ("reals", "positives"):
                yield from ((name, n) for n in range(min(MOVED_ENTRIES, len(value.entries))))
            elif self.kind(name) == "simplex" and _is_short_and_rational(value):
                yield from ((name, n) for n in range(min(MOVED_ENTRIES, len(value.entries) - 1)))

    def lone_places(self, point: Point) -> list[Place]:
        """Those that move without the other entries of their vector."""
        return [place for place in self.places(point) if self.kind(place[0]) != "simplex"]

    def kind(self, name: str) -> str:
        return self.domain.vectors[name].kind if name in self.domain.vectors else "number"

    def is_whole(self, place: Place) -> bool:
        return place[0] in self.domain.whole and place[0] not in self.domain.vectors

    def edges(self, point: Point, name: str) -> list[Rational]:
        """Where the range of a number probably ends."""
        if name not in self.domain.vectors:
            return edges_of([test for test in self.tests if name in test.free], name, point)
        edges = edges_of(self.domain.vectors[name].tests, ANY_ENTRY.name, point)
        return sorted({*edges, 1}) if self.kind(name) == "simplex" else edges

    def can_take(self, place: Place, value: Rational | float) -> bool:
        """A distribution that has given one entry all its weight has lost its shape."""
        return self.kind(place[0]) != "simplex" or 0 < value < 1

    def moved(self, point: Point, place: Place, value: Scalar) -> Point:
        name, position = place
        old = point[name]
        if not isinstance(old, Array):
            point = {**point, name: value}
            return point if isinstance(value, Term) else self.resized(self.balanced(point, name))
        spend(len(old.entries) / 50)
        entries = list(old.entries)
        if self.kind(name) == "simplex":
            entries = _making_room(old, position, value)
        entries[position] = value
        return {**point, name: replace(old, entries=tuple(entries))}

    def evened(self, point: Point) -> Iterator[Point]:
        """The point with one of its distributions made uniform."""
        for name, old in sorted(point.items()):
            if isinstance(old, Array) and self.kind(name) == "simplex" and ROOT.name not in point:
                yield {**point, name: Array(old.shape, (Fraction(1, old.count),))}

    def balanced(self, point: Point, moved: str) -> Point:
        """Another name gives way where a condition ties the two, as `N` does in `n in 1..N`."""
        for test in self.tests:
            others = test.free - {moved} - self.domain.vectors.keys()
            if moved in test.free and others and not meets([test], point):
                for edge in edges_of([test], other := max(others), point):
                    mended = ({**point, other: edge + step} for step in (0, 1, -1))
                    point = next((each for each in mended if meets([test], each)), point)
        return point

    def resized(self, point: Point) -> Point:
        """Each vector cut short, or drawn out by its last entry, to the length that it now has."""
        for name, old in point.items():
            if isinstance(old, Array):
                sizes = values_of(self.domain.vectors[name].sizes, point)
                shape = tuple(int(n) for n in sizes if isinstance(n, Rational) and n >= 1)
                if shape != old.shape and len(shape) == len(old.shape):
                    point = {**point, name: _reshaped(old, shape, self.kind(name)) or old}
        return point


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
    if vector.choices and not distinct <= set(values_of(vector.choices, point)):
        return False
    return all(meets(vector.tests, {**point, ANY_ENTRY.name: entry}) for entry in distinct)


def is_whole(value: Assigned) -> bool:
    return isinstance(value, Rational) and value.denominator == 1


def edges_of(tests: Iterable[Term], name: str, point: Point) -> list[Rational]:
    """Where each test's subject would be 0 if it were linear in the name."""
    edges: set[Rational] = set()
    for test in tests:
        with suppress(Obstacle):
            at_one, at_two = (Evaluator({**point, name: n})(test.parts[0]) for n in (1, 2))
            if isinstance(at_one, Rational) and isinstance(at_two, Rational) and at_one != at_two:
                edges.add(1 - Fraction(at_one) / (at_two - at_one))
    return sorted(edges)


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


def value_at(point: Point, place: Place) -> Scalar:
    value = point[place[0]]
    assert not isinstance(value, Interval)
    return value.entries[place[1]] if isinstance(value, Array) else value


def _is_short_and_rational(array: Array) -> bool:
    return len(array.entries) <= PATTERN and all(isinstance(n, Rational) for n in array.entries)


def _weights(array: Array) -> list[Fraction]:
    return [Fraction(entry) for entry in array.entries]


def _making_room(distribution: Array, position: int, value: Scalar) -> list[Scalar]:
    """The entries scaled so that the others add up to 1 - value."""
    weights = _weights(distribution)
    spend(len(weights))
    shares = [weight / (1 - weights[position]) for weight in weights]
    if isinstance(value, Term):
        return [terms.mul(terms.number(n), terms.subtract(terms.ONE, value)) for n in shares]
    return [share * (1 - value) for share in shares]


def _reshaped(old: Array, shape: tuple[int, ...], kind: str) -> Array | None:
    count = math.prod(shape)
    if count > MAX_ENTRIES or not _is_short_and_rational(old):
        return None
    filler = 0 if kind == "onehot" else old.entries[-1]
    padding = (filler,) if (kind == "onehot" and old.entries[-1]) or len(old.entries) == 1 else ()
    array = Array(shape, (*old.entries, *padding)[:count])
    if kind not in ("simplex", "onehot"):
        return array
    weights = _weights(array)
    total = sum(weights) + weights[-1] * array.repeats
    return Array(shape, tuple(weight / total for weight in weights)) if total else None
