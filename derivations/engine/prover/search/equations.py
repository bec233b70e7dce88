"""Moving a point until some equations hold. What is found is a guess, which the caller checks."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain, combinations_with_replacement, zip_longest
from random import Random
from typing import NamedTuple

from ...semantics import terms
from ...semantics.domain import Domain
from ...semantics.shapes import SYMMETRIC_KINDS
from ...semantics.terms import Rational, Term
from ..budget import spend
from ..evaluator import ROOT, Array, Assigned, Evaluator, Point, Scalar
from ..intervals import Interval
from ..obstacles import Obstacle
from .comparisons import Comparison, at_each
from .matrices import DISTRIBUTIONS, SCALABLE, plainest, solution
from .samples import PATTERN
from .trials import roots_at, truth_at

MAX_DIRECTIONS = 150  # of one name
MAX_DEGREE = 4  # of what is added to an unspecified function
SPARE_UNKNOWNS = 4  # of one name, for each equation
ROOT_TRIES = 3


class Direction(NamedTuple):
    """A way for a name to change: how much each entry gains, or each power in a function."""

    name: str
    gains: tuple[tuple[int, Rational], ...]


Line = list[Direction]  # taken together


def holds(comparison: Comparison, point: Point) -> bool:
    with suppress(Obstacle):
        return all(truth_at(comparison.test, at) for at in at_each(comparison.ranges, point))
    return False


class System:
    """Equations, at a point that may not yet meet them."""

    def __init__(
        self, equations: Sequence[Comparison], point: Point, domain: Domain, random: Random
    ) -> None:
        self.equations, self.point, self.domain, self.random = equations, point, domain, random
        free = frozenset().union(*(equation.test.free for equation in equations))
        names = sorted(free & point.keys() - domain.whole - domain.choices.keys())
        self.names = random.sample(names, len(names))

    def linear_solution(self) -> Point | None:
        """As many numbers as the equations are linear in move together."""
        if not (start := self.residues(self.point)):
            return None
        unknowns: list[Direction] = []
        for name in self.names:
            # A determinant is linear in each entry, though not in all at once.
            many = self.some_directions(name, SPARE_UNKNOWNS * (len(start) + 1))
            wider = ([*unknowns, *group] for group in (many, many[:-1][:1]) if group)
            unknowns = next((each for each in wider if self.is_linear(each, start)), unknowns)
        self.random.shuffle(unknowns)
        columns = []
        for unknown in unknowns:
            if not (there := self.residues(self.shifted(self.point, [(unknown, 1)]))):
                return None
            columns.append([new - old for new, old in zip(there, start, strict=True)])
        amounts = solution(list(map(list, zip(*columns, [-old for old in start], strict=True))))
        return self.shifted(self.point, zip(unknowns, amounts, strict=True)) if amounts else None

    def solution_by_roots(self) -> Point | None:
        """The linear equations first, then an entry at a time, at roots that may be irrational."""
        point, line = self.point, None
        linear = [each for each in self.equations if self.only([each]).is_wholly_linear()]
        if 0 < len(linear) < len(self.equations):
            point = self.only(linear).linear_solution() or point
            line = self.only(linear, point).line()
        for equation in self.equations:
            for subscripts in at_each(equation.ranges, point):
                if not truth_at(equation.test, at := {**subscripts, **point}):
                    lines = chain([line] if line else [], self.lines(equation.subject, point))
                    if not (step := self.step_to_root(equation.subject, at, lines)):
                        return None
                    point = self.shifted(point, step)
        return point

    def only(self, equations: Sequence[Comparison], point: Point | None = None) -> System:
        return System(equations, point or self.point, self.domain, self.random)

    def is_wholly_linear(self) -> bool:
        directions = [each for name in self.names for each in self.some_directions(name, PATTERN)]
        return self.is_linear(directions, self.residues(self.point))

    def line(self) -> Line:
        """From the point, which is a solution, to another."""
        directions = [each for name in self.names for each in self.some_directions(name, 2)]
        beside = self.shifted(
            self.point, [(each, self.random.randint(1, 3)) for each in directions]
        )
        other = self.only(self.equations, beside).linear_solution() or self.point
        return [
            Direction(name, tuple(gains))
            for name in self.names
            if (gains := _differences(self.point[name], other[name]))
        ]

    def lines(self, subject: Term, point: Point) -> Iterator[Line]:
        """A few along which one number changes, and those that scale an array."""
        for name in (name for name in self.names if name in subject.free):
            tries = self.some_directions(name, ROOT_TRIES)
            if tries and isinstance(value := point[name], Array) and self.kind(name) in SCALABLE:
                scaling = Direction(name, tuple(_differences(replace(value, entries=(0,)), value)))
                tries.insert(self.random.randrange(2), scaling)
            yield from ([direction] for direction in tries)

    def step_to_root(
        self, subject: Term, point: Point, lines: Iterable[Line]
    ) -> list[tuple[Direction, Scalar]]:
        for line in lines:
            along = self.shifted(point, [(direction, ROOT) for direction in line])
            if roots := roots_at(subject, ROOT.name, along):
                root = self.random.choice(roots)
                return [(direction, root) for direction in line]
        return []

    def residues(self, point: Point) -> list[Rational]:
        """Empty unless all are rational."""
        found = []
        with suppress(Obstacle):
            for equation in self.equations:
                for at in at_each(equation.ranges, point):
                    if isinstance(value := Evaluator(at)(equation.subject), Interval):
                        return []
                    found.append(value)
            return found
        return []

    def is_linear(self, directions: list[Direction], start: list[Rational]) -> bool:
        """Along one line through the point, which is nothing special."""
        amounts = [(direction, self.random.randrange(1, 20)) for direction in directions]
        near = self.shifted(self.point, amounts)
        once, twice = self.residues(near), self.residues(self.shifted(near, amounts))
        if not 0 < len(start) == len(once) == len(twice):
            return False
        return all(a + c == 2 * b for a, b, c in zip(start, once, twice, strict=True))

    def kind(self, name: str) -> str:
        return self.domain.vectors[name].kind

    def some_directions(self, name: str, most: int) -> list[Direction]:
        directions = self.directions(name)
        return self.random.sample(directions, min(len(directions), most))

    def directions(self, name: str) -> list[Direction]:
        """Those that keep a matrix symmetric, and the total of a distribution."""
        value = self.point[name]
        if not isinstance(value, Array):
            count = MAX_DEGREE + 1 if name in self.domain.functions else 1
            return [Direction(name, ((n, 1),)) for n in range(count)]
        kind = self.kind(name)
        if kind in ("onehot", "orthogonal") or self.domain.vectors[name].choices:
            return []
        count = min(len(value.entries), MAX_DIRECTIONS)
        width = value.count if kind == "simplex" else value.shape[-1]
        gains: list[dict[int, Rational]] = [{n: 1} for n in range(count)]
        if kind in SYMMETRIC_KINDS:
            pairs = combinations_with_replacement(range(min(width, int(count**0.5))), 2)
            gains = [{i * width + j: 1, j * width + i: 1} for i, j in pairs]
        elif kind in DISTRIBUTIONS:
            gains = [{n: 1, n - 1: -1} for n in range(count) if n % width]
        return [Direction(name, tuple(each.items())) for each in gains]

    def shifted(self, point: Point, amounts: Iterable[tuple[Direction, Scalar]]) -> Point:
        found = dict(point)
        for (name, gains), amount in amounts:
            old = found[name]
            assert not isinstance(old, Interval)
            if isinstance(old, Array):
                spend(len(old.entries) / 50)
                entries = list(old.entries)
                for position, gain in gains:
                    entries[position] = _plus(entries[position], gain, amount)
                found[name] = replace(old, entries=tuple(entries))
            elif name in self.domain.functions:
                power = terms.mul(*[terms.ARGUMENT] * gains[0][0])
                found[name] = _plus(old, 1, terms.mul(_term(amount), power)) if amount else old
            else:
                found[name] = _plus(old, gains[0][1], amount)
        return found


def _differences(old: Assigned, new: Assigned) -> list[tuple[int, Rational]]:
    """By position, of two numbers or of the entries of two arrays, where they are rational."""
    olds, news = (each.entries if isinstance(each, Array) else [each] for each in (old, new))
    pairs = enumerate(zip_longest(olds, news, fillvalue=0))
    return [
        (n, b - a) for n, (a, b) in pairs if isinstance(a, Rational) and isinstance(b, Rational)
    ]


def _plus(old: Scalar, gain: Rational, amount: Scalar) -> Scalar:
    if isinstance(old, Term) or isinstance(amount, Term):
        return terms.add(_term(old), terms.mul(_term(gain), _term(amount))) if amount else old
    return plainest(old + gain * amount)


def _term(value: Scalar) -> Term:
    return value if isinstance(value, Term) else terms.number(value)
