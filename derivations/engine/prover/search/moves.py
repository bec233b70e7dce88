"""Changing one number of a point."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

from ...semantics import terms
from ...semantics.domain import ANY_ENTRY, Domain
from ...semantics.terms import Rational, Term
from ..budget import spend
from ..evaluator import ROOT, Array, Point, Scalar
from ..intervals import Interval
from .samples import MAX_ENTRIES, PATTERN, edges_of, fits, is_whole, values_of
from .trials import meets

Place = tuple[str, int]  # a name, and the position among its entries

MOVED_ENTRIES = 4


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
