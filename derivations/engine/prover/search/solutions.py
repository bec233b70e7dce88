"""Points that meet equations, which chance would not find: drawn first, and then mended."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import cycle, islice

from ...semantics import terms
from ...semantics.domain import Domain, VectorDomain
from ...semantics.terms import Head, Rational, Term
from ..budget import spend
from ..evaluator import Array, Point, Scalar
from ..obstacles import Obstacle
from ..signs import spelt
from .comparisons import Comparison, comparisons_in, ways_to
from .equations import System, holds
from .matrices import BLOCK, DISTRIBUTIONS, SCALABLE, Frames, is_of_kind, scaled
from .moves import Mover
from .samples import NoValue, Sampler, fits
from .trials import meets

SPARSE = (0, 0, 0, 1, 1, 1, -1, 2)
DENSE = (1, 2, 3, -1, -2, -3)
TRIES, REDRAWS = 5, 2  # to mend one condition, and for each of those tries
GUESSES = 3
MARGINS: tuple[Rational, ...] = (1, 1, 1, Fraction(1, 10_000))


class Solver(Sampler):
    """A Sampler that leaves conditions on arrays, and equations, until each name has a value."""

    def __init__(
        self, domain: Domain, names: Iterable[str], conditions: list[Term], hints: Sequence[Term]
    ) -> None:
        hard = [test for test in conditions if _is_hard(test, domain)]
        super().__init__(domain, names, [test for test in conditions if test not in hard], hints)
        self.hard = sorted(hard, key=lambda test: len(test.free - domain.whole))
        self.lengths = lengths_in(domain, hints)
        self.scales: list[Rational] = [0, -1, 2, 10, Fraction(1, 10)]
        self.scales += [mark * share for mark in self.landmarks for share in (1, 2, Fraction(1, 2))]
        self.frames = Frames(self.random)
        self.structured = 0.0  # the share of arrays that come from the frames
        self.tries = TRIES
        self.sizes: Sequence[int] = ()
        self.integers: Sequence[int] = ()

    def small(self, sizes: Sequence[int], integers: Sequence[int]) -> Point:
        """A point with these sizes and these numbers, as far as the conditions let it."""
        self.sizes, self.integers = sizes, integers
        is_generic = 0 not in integers
        return self.solved(is_generic, short=True, is_generic=is_generic)

    def sample(self, boldness: float, *, short: bool = False, is_generic: bool = False) -> Point:
        self.sizes = self.integers = ()
        return self.solved(boldness, short=short, is_generic=is_generic)

    def solved(self, boldness: float, *, short: bool, is_generic: bool) -> Point:
        self.frames = Frames(self.random)
        is_free = is_generic and not self.hard
        self.structured = 0 if is_free else self.random.choice((0, 0.5, 1))
        point = super().sample(boldness, short=short, is_generic=is_generic)
        for count, test in enumerate(self.hard):
            point = self.mended(point, test, self.hard[:count])
        return point

    def meeting(self, point: Point, goal: Term) -> Point:
        """A point of the domain, moved so that it meets one more test."""
        return self.mended(point, goal, self.hard)

    def candidates(
        self, name: str, point: Point, tests: Sequence[Term], whole: bool
    ) -> Iterator[Scalar]:
        wanted = self.sizes if name in self.lengths else () if whole else self.integers
        for _ in range(GUESSES if wanted else 0):
            yield self.random.choice(wanted)
        yield from super().candidates(name, point, tests, whole)

    def array(self, name: str, vector: VectorDomain, point: Point) -> Array:
        array = super().array(name, vector, point)
        is_distribution = vector.kind in (*DISTRIBUTIONS, "onehot")
        if not is_distribution and self.random.random() < self.structured:
            framed = self.frames.array(array.shape, self.scales)
            if fits(vector, framed, point) and is_of_kind(vector.kind, framed):
                return framed
        return array

    def entries(self, name: str, point: Point, count: int) -> tuple[Scalar, ...]:
        """Whole ones are drawn the quick way, but for a few that may be all alike, or a copy."""
        vector = self.domain.vectors[name]
        if not self.integers or vector.tests or vector.choices or self.random.random() < 0.25:
            return super().entries(name, point, count)
        return tuple(
            islice(cycle(self.random.choices(self.integers, k=min(count, BLOCK**3))), count)
        )

    def mended(self, point: Point, test: Term, met: list[Term]) -> Point:
        """It is to meet the test, and go on meeting the others."""
        if meets([test], point):
            return point
        others = [*met, *self.conditions]
        mover = Mover(self.domain, [test, *others])
        parts = (each for other in others for each in comparisons_in(other))
        held = [each for each in parts if each.is_equation and holds(each, point)]
        for attempt in range(self.tries if ways_to(test) else 0):
            with suppress(NoValue, Obstacle):
                for found in self.guesses(point, test, held, attempt):
                    if found and mover.allows(found):
                        return found
        raise NoValue(min(test.free or self.names))

    def guesses(
        self, point: Point, test: Term, held: list[Comparison], attempt: int
    ) -> Iterator[Point | None]:
        """New draws, which are cheap, then a linear solution, and at the last a root."""
        way = self.random.choice(ways_to(test))
        loose = [name for name in sorted(test.free) if self.is_loose(name)]
        for _ in range(REDRAWS if attempt and loose else 0):
            yield (point := self.redrawn(point, self.random.choice(loose)))
        aims = [*held, *self.aims(way, point)]
        system = System(aims, point, self.domain, self.random)
        yield system.linear_solution()
        if attempt == TRIES - 1 or (attempt > 1 and not system.residues(point)):
            yield system.solution_by_roots()

    def redrawn(self, point: Point, name: str) -> Point:
        """With a new value for the name, or a multiple of the old."""
        spend(10)
        old, roll = point[name], self.random.random()
        if isinstance(old, Array) and self.domain.vectors[name].kind in SCALABLE and roll < 0.15:
            return {**point, name: scaled(old, self.random.choice(self.scales))}
        self.structured = 0.7
        if roll > 0.8:
            self.frames = Frames(self.random)
        others = {other: value for other, value in point.items() if other != name}
        return {**others, name: self.value(name, others)}

    def aims(self, way: Iterable[Comparison], point: Point) -> Iterator[Comparison]:
        """Its equations, and mostly one for each inequality that fails: on its edge, or past it."""
        pick = self.random.choice
        for each in way:
            if each.is_equation or (self.random.random() < 0.8 and not holds(each, point)):
                yield each.equated(pick(sorted(spelt(each.test.name))) * pick(MARGINS))

    def is_loose(self, name: str) -> bool:
        """Whether the others can keep their values when it takes another."""
        return not any(name in self.domain.needs(other) for other in self.names)


def lengths_in(domain: Domain, hints: Iterable[Term]) -> frozenset[str]:
    """The names that the sizes of arrays depend on."""
    sizes = [size for vector in domain.vectors.values() for size in vector.sizes]
    sizes += [part.parts[-1] for hint in hints for part in hint.walk() if part.head == Head.ARRAY]
    return terms.add(*sizes).free


def _is_hard(test: Term, domain: Domain) -> bool:
    if test.free & (domain.vectors.keys() | domain.functions):
        return True
    equations = (each.test for each in comparisons_in(test) if each.is_equation)
    return any(each.free - domain.whole - domain.choices.keys() for each in equations)
