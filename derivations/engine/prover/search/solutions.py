"""Points that meet equations, which chance would not find: drawn first, and then mended."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import partial

from ...semantics import terms
from ...semantics.domain import Domain, VectorDomain
from ...semantics.terms import Head, Term
from ..evaluator import Array, Point, Scalar
from ..obstacles import Obstacle
from ..signs import spelt
from .comparisons import Comparison, comparisons_in
from .equations import System, holds
from .matrices import DISTRIBUTIONS, Frames, is_of_kind
from .moves import Mover
from .samples import NoValue, Sampler, fits
from .trials import meets

SPARSE = (0, 0, 0, 1, 1, 1, -1, 2)
DENSE = (1, 2, 3, -1, -2, -3)
TRIES = 6  # to mend one condition
GUESSES = 3


class Solver(Sampler):
    """A Sampler that leaves conditions on arrays, and equations, until each name has a value."""

    def __init__(
        self, domain: Domain, names: Iterable[str], conditions: list[Term], hints: Sequence[Term]
    ) -> None:
        hard = [test for test in conditions if _is_hard(test, domain)]
        super().__init__(domain, names, [test for test in conditions if test not in hard], hints)
        self.hard = sorted(hard, key=lambda test: len(test.free - domain.whole))
        self.lengths = lengths_in(domain, hints)
        self.scales = [0, -1, 2, 10, Fraction(1, 10)]
        self.scales += [mark * share for mark in self.landmarks for share in (1, 2, Fraction(1, 2))]
        self.frames = Frames(self.random)
        self.structured = 0.0  # the share of arrays that come from the frames
        self.sizes: Sequence[int] = ()
        self.integers: Sequence[int] = ()

    def small(self, sizes: Sequence[int], integers: Sequence[int]) -> Point:
        """A point with these sizes and these numbers, as far as the conditions let it."""
        self.sizes, self.integers = sizes, integers
        try:
            is_generic = 0 not in integers
            return self.sample(is_generic, short=True, is_generic=is_generic)
        finally:
            self.sizes = self.integers = ()

    def sample(self, boldness: float, *, short: bool = False, is_generic: bool = False) -> Point:
        self.frames = Frames(self.random)
        is_free = is_generic and not self.hard
        self.structured = 0 if is_free else self.random.choice((0, 0, 0.5, 1))
        point = super().sample(boldness, short=short, is_generic=is_generic)
        tests = list(self.conditions)
        for test in self.hard:
            held = self.equations_met(tests, point)
            tests.append(test)
            if not meets([test], point):
                point = self.mended(point, partial(self.aims, test), held, tests)
        return point

    def aimed(self, point: Point, goals: Sequence[Comparison]) -> Iterator[Point]:
        """The point moved within the domain, so that one equation after another holds too."""
        tests = [*self.conditions, *self.hard]
        held = self.equations_met(tests, point)
        for goal in goals:
            with suppress(NoValue):
                if not holds(goal, point):
                    point = self.mended(point, [goal].copy, held, tests, [goal])
                held.append(goal)
                yield point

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

    def equations_met(self, tests: Iterable[Term], point: Point) -> list[Comparison]:
        found = (each for test in tests for each in comparisons_in(test))
        return [each for each in found if each.is_equation and holds(each, point)]

    def aims(self, test: Term) -> list[Comparison]:
        """Equations that may make a condition hold. For an `or`, only some of its parts should."""
        parts = list(comparisons_in(test))
        if self.random.random() < 0.5:
            parts = self.shuffled(parts)[: self.random.randint(1, len(parts))]
        return [each.equated(self.random.choice(sorted(spelt(each.test.name)))) for each in parts]

    def mended(
        self,
        point: Point,
        aims: Callable[[], list[Comparison]],
        held: list[Comparison],
        tests: list[Term],
        goals: Sequence[Comparison] = (),
    ) -> Point:
        """A point that meets the tests and the goals. The equations that held are to go on so."""
        mover = Mover(self.domain, tests[::-1])
        for attempt in range(TRIES):
            wanted = aims()
            names = sorted(point.keys() & {name for aim in wanted for name in aim.test.free})
            with suppress(NoValue, Obstacle):
                for found in self.guesses(point, names, [*held, *wanted], attempt):
                    if found and all(holds(goal, found) for goal in goals) and mover.allows(found):
                        return found
        raise NoValue(min(tests[-1].free if tests else self.names))

    def guesses(
        self, point: Point, names: list[str], equations: list[Comparison], attempt: int
    ) -> Iterator[Point | None]:
        """After the first attempt one name is drawn anew. Roots come last, as they are slow."""
        if attempt and (loose := [name for name in names if self.is_loose(name)]):
            name = self.random.choice(loose)
            self.structured = 0.75
            others = {other: value for other, value in point.items() if other != name}
            yield (point := {**others, name: self.value(name, others)})
        system = System(equations, point, self.domain, self.random)
        yield system.linear_solution()
        if attempt == TRIES - 1:
            yield system.solution_by_roots()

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
