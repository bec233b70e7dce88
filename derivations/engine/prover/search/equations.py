"""Moving a point until some equations hold. What is found is a guess, which the caller checks."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import combinations_with_replacement
from random import Random
from typing import NamedTuple

from ...semantics import terms
from ...semantics.domain import Domain
from ...semantics.terms import Rational, Term
from ..budget import spend
from ..evaluator import ROOT, Array, Evaluator, Point, Scalar
from ..intervals import Interval
from ..obstacles import Obstacle
from .comparisons import Comparison, at_each
from .matrices import DISTRIBUTIONS, SYMMETRIC, plainest, solution
from .trials import roots_at, truth_at

MAX_DIRECTIONS = 150  # of one name
MAX_DEGREE = 4  # of what is added to an unspecified function
ROOT_TRIES = 3


class Direction(NamedTuple):
    """A way for a name to change: how much each entry gains, or each power in a function."""

    name: str
    gains: tuple[tuple[int, Rational], ...]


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
            wider = ([*unknowns, *group] for group in self.groups(name) if group)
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
        """One entry of one equation after another, each by one number, which may be irrational."""
        point = self.point
        for equation in self.equations:
            for subscripts in at_each(equation.ranges, point):
                if not truth_at(equation.test, at := {**subscripts, **point}):
                    if (step := next(self.roots(equation.subject, at), None)) is None:
                        return None
                    point = self.shifted(point, [step])
        return point

    def roots(self, subject: Term, point: Point) -> Iterator[tuple[Direction, Scalar]]:
        for name in (name for name in self.names if name in subject.free):
            directions = self.directions(name)
            tries = self.random.sample(directions, min(len(directions), ROOT_TRIES))
            value = point[name]
            if tries and isinstance(value, Array) and self.kind(name) in ("reals", "positives"):
                gains = [(n, x) for n, x in enumerate(value.entries) if isinstance(x, Rational)]
                tries.insert(self.random.randrange(2), Direction(name, tuple(gains)))  # scaling
            for direction in tries:
                roots = roots_at(subject, ROOT.name, self.shifted(point, [(direction, ROOT)]))
                if roots:
                    yield direction, self.random.choice(roots)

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
        if not len(start) == len(once) == len(twice):
            return False
        return all(a + c == 2 * b for a, b, c in zip(start, once, twice, strict=True))

    def kind(self, name: str) -> str:
        return self.domain.vectors[name].kind

    def groups(self, name: str) -> Iterator[list[Direction]]:
        """All that a name can do, and else one thing: a determinant is linear in each entry."""
        yield (directions := self.directions(name))
        if len(directions) > 1:
            yield [self.random.choice(directions)]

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
        if kind in SYMMETRIC:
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
                found[name] = _plus(old, 1, amount)
        return found


def _plus(old: Scalar, gain: Rational, amount: Scalar) -> Scalar:
    if isinstance(old, Term) or isinstance(amount, Term):
        return terms.add(_term(old), terms.mul(_term(gain), _term(amount))) if amount else old
    return plainest(old + gain * amount)


def _term(value: Scalar) -> Term:
    return value if isinstance(value, Term) else terms.number(value)
