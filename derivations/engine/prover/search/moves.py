"""Changing one number of a point."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import islice, product

from ...semantics import terms
from ...semantics.domain import ANY_ENTRY, Domain
from ...semantics.shapes import SQUARE_KINDS, SYMMETRIC_KINDS
from ...semantics.terms import Rational, Term
from ..budget import spend
from ..evaluator import ROOT, Array, Point, Scalar
from ..intervals import Interval
from .matrices import DISTRIBUTIONS, is_of_kind, resized_square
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
            return fits(domain.vectors[name], value, point) and is_of_kind(self.kind(name), value)
        is_listed = name not in domain.choices or value in values_of(domain.choices[name], point)
        return is_listed and (name not in domain.whole or is_whole(value))

    def places(self, point: Point, most: int = MOVED_ENTRIES) -> Iterator[Place]:
        """The first few of each array. No entry of an orthogonal matrix can move by itself."""
        if ROOT.name in point:
            return  # a root is one only while all else stays
        for name, value in sorted(point.items()):
            if not isinstance(value, Array):
                if name not in self.domain.functions:
                    yield name, 0
            elif (kind := self.kind(name)) not in ("onehot", "orthogonal"):
                positions: Iterable[int] = range(len(value.entries))
                width = value.shape[-1] if kind != "simplex" else len(value.entries)
                if kind in SYMMETRIC_KINDS:
                    positions = (n for n in positions if n % width >= n // width)
                elif kind in DISTRIBUTIONS:
                    is_movable = _is_short_and_rational(value)
                    positions = (n for n in positions if (n + 1) % width) if is_movable else ()
                yield from ((name, n) for n in islice(positions, most))

    def lone_places(self, point: Point) -> list[Place]:
        """Those that move without the other entries of their vector."""
        return [place for place in self.places(point) if self.kind(place[0]) not in DISTRIBUTIONS]

    def kind(self, name: str) -> str:
        return self.domain.vectors[name].kind if name in self.domain.vectors else "number"

    def is_whole(self, place: Place) -> bool:
        return place[0] in self.domain.whole and place[0] not in self.domain.vectors

    def sizes_a_matrix(self, place: Place) -> bool:
        matrices = (each for each in self.domain.vectors.values() if len(each.sizes) > 1)
        return any(place[0] in size.free for matrix in matrices for size in matrix.sizes)

    def edges(self, point: Point, name: str) -> list[Rational]:
        """Where the range of a number probably ends."""
        if name not in self.domain.vectors:
            return edges_of([test for test in self.tests if name in test.free], name, point)
        edges = edges_of(self.domain.vectors[name].tests, ANY_ENTRY.name, point)
        return sorted({*edges, 1}) if self.kind(name) in DISTRIBUTIONS else edges

    def can_take(self, place: Place, value: Rational | float) -> bool:
        """A distribution that has given one entry all its weight has lost its shape."""
        return self.kind(place[0]) not in DISTRIBUTIONS or 0 < value < 1

    def moved(self, point: Point, place: Place, value: Scalar) -> Point:
        name, position = place
        old = point[name]
        if not isinstance(old, Array):
            point = {**point, name: value}
            return point if isinstance(value, Term) else self.resized(self.balanced(point, name))
        spend(len(old.entries) / 50)
        entries = list(old.entries)
        row, column = divmod(position, width := old.shape[-1])
        if self.kind(name) == "simplex":
            entries = _making_room(old.entries, position, value)
        elif self.kind(name) == "stochastic":
            span = slice(row * width, (row + 1) * width)
            entries[span] = _making_room(entries[span], column, value)
        elif self.kind(name) in SYMMETRIC_KINDS:
            entries[column * width + row] = value
        entries[position] = value
        return {**point, name: replace(old, entries=tuple(entries))}

    def cropped(self, point: Point, length: str, size: int, kept: int) -> Point:
        """The point with a length reduced. Rows and columns go from after the first few."""
        moved = dict(self.moved(point, (length, 0), size))
        for name, old in point.items():
            if isinstance(old, Array) and self.kind(name) not in (*DISTRIBUTIONS, "onehot"):
                sizes = values_of(self.domain.vectors[name].sizes, moved)
                pairs = zip(sizes, old.shape, strict=False)
                axes = [
                    [n + (most - new) * (n > kept) for n in range(1, new + 1)]
                    for new, most in pairs
                    if isinstance(new, int) and 1 <= new <= most
                ]
                if len(axes) == len(old.shape):
                    entries = tuple(old.at(list(place)) for place in product(*axes))
                    moved[name] = Array(tuple(map(len, axes)), entries)
        return moved

    def evened(self, point: Point) -> Iterator[Point]:
        """The point with one of its distributions made uniform."""
        for name, old in sorted(point.items()):
            if isinstance(old, Array) and self.kind(name) == "simplex" and ROOT.name not in point:
                yield {**point, name: Array(old.shape, (Fraction(1, old.count),))}

    def balanced(self, point: Point, moved: str) -> Point:
        """Another name gives way where a condition ties the two, as `N` does in `n in 1..N`."""
        for test in self.tests:
            others = test.free - {moved} - self.domain.vectors.keys() - self.domain.functions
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


def _weights(entries: Sequence[Scalar]) -> list[Fraction]:
    return [Fraction(entry) for entry in entries]


def _making_room(distribution: Sequence[Scalar], position: int, value: Scalar) -> list[Scalar]:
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
    if kind in SQUARE_KINDS:
        return resized_square(kind, old, shape[0])
    filler = 0 if kind == "onehot" else old.entries[-1]
    padding = (filler,) if (kind == "onehot" and old.entries[-1]) or len(old.entries) == 1 else ()
    array = Array(shape, (*old.entries, *padding)[:count])
    if kind not in ("simplex", "onehot"):
        return array
    weights = _weights(array.entries)
    total = sum(weights) + weights[-1] * array.repeats
    return Array(shape, tuple(weight / total for weight in weights)) if total else None
