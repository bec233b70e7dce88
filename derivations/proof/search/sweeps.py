"""Going far from a point, and down to where a claim comes nearest to failing."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction
from itertools import pairwise

from ...formula.terms import Head, Rational, Term
from ..algebra.poly import bits
from ..budget import allowance, spend
from ..claims import Claim
from ..evaluator import ROOT, Evaluator, Point, Root
from ..intervals import signs_of
from ..obstacles import Obstacle, Stuck, Undefined
from ..signs import is_strict, spelt
from .enclosures import Sketcher
from .points import Mover, Place, value_at
from .roots import middle_of, root_between, touching_roots

DIGITS = 24
WORK_PER_READING, WORK_PER_SWEEP = 12_000, 40_000
DIPS, HALVINGS = 3, 20
TOUCHING = Decimal("1e-6")
MAX_DESCENDING = 6
GRID, LANDMARKS = 12, 4

_STEPS: tuple[Rational, ...] = (
    *(0, 1, 3, Fraction(1, 100), 20),
    *(Fraction(n, 4) for n in (1, 2, 3, 6, 8, 10, 16, 24, 200)),
    *(Fraction(10) ** (side * n) for n in (1, 2, 3, 4, 6, 12, 30, 100, 1000) for side in (-1, 1)),
)
_WHOLE_STEPS = (*range(9), 15, 16, 40, 41, 101, 300, *(10**n for n in (2, 3, 4, 5, 6, 9, 20, 100)))

Reading = list[Decimal | None]  # of each subject: 0 on a tie, None if it could not be had


class Explorer:
    """Hands suspect points to `attempt`, which alone decides, and says whether one failed.

    The subjects are terms whose zeros matter. The first is the gap between the claim's sides.
    """

    def __init__(
        self, claim: Claim, mover: Mover, subjects: Sequence[Term], attempt: Callable[[Point], bool]
    ) -> None:
        self.claim, self.mover, self.subjects, self.attempt = claim, mover, subjects, attempt
        self.is_equation = claim.tests[0].name == "0"
        parts = (part for test in claim.tests for part in test.walk())
        sizes = {abs(Fraction(part.value)) for part in parts if part.head == Head.NUMBER}
        self.landmarks = sorted(size for size in sizes if size > 4)[:LANDMARKS]

    def explore(self, point: Point, *, is_greedy: bool) -> None:
        """If greedy, each number stays where the gap was least, and sizes move last, not first."""
        with suppress(_Found):
            places = self.mover.places(point)
            for place in sorted(
                places, key=lambda p: (self.mover.kind(p[0]) == "whole") == is_greedy
            ):
                if place in self.mover.places(point) and place[0] not in self.mover.domain.choices:
                    with allowance(WORK_PER_SWEEP):
                        closest = _Sweep(self, point, place).run()
                        point = closest if is_greedy else point

    def descend(self, point: Point) -> None:
        """Move the real numbers together, so as to close the gap."""
        mover = self.mover
        places = [
            place
            for place in mover.places(point)
            if mover.kind(place[0]) != "whole" and place[0] not in mover.domain.choices
            if isinstance(value := value_at(point, place), Rational) and bits(value) < 100
        ][:MAX_DESCENDING]

        def height(corner: Corner) -> Decimal:
            moved = point
            for place, x in zip(places, corner, strict=True):
                if not math.isfinite(x) or not mover.can_take(place, x):
                    return Decimal("Infinity")
                moved = mover.moved(moved, place, Fraction(f"{x:.12g}"))
            gap = (self.read(moved) or [None])[0] if mover.allows(moved) else None
            return Decimal("Infinity") if gap is None else gap.copy_abs()

        if len(places) > 1 and not self.is_equation:
            with suppress(_Found):
                descend(height, [float(value_at(point, place)) for place in places])

    def read(self, point: Point) -> Reading | None:
        """None if it takes too long."""
        evaluator = Sketcher(point, DIGITS)
        reading, is_suspect = None, False
        with allowance(WORK_PER_READING):
            is_suspect = any(_fails(evaluator, test) for test in self.claim.tests)
            reading = [] if is_suspect else [_rough(evaluator, each) for each in self.subjects]
        if is_suspect:
            self.accuse(point)
        return reading or None

    def accuse(self, point: Point) -> None:
        if self.mover.allows(point) and self.attempt(point):
            raise _Found


class _Found(Exception):
    pass


class _Sweep:
    """The subjects along the line on which one number of a point moves."""

    def __init__(self, explorer: Explorer, point: Point, place: Place) -> None:
        self.explorer, self.mover = explorer, explorer.mover
        self.point, self.place = point, place
        self.is_whole = self.mover.kind(place[0]) == "whole"
        self.readings: dict[Rational, Reading] = {}

    def run(self) -> Point:
        """The point of the line at which the gap is least."""
        for value in self.stations():
            if not self.visit(value) and self.is_whole:
                break
        for index, subject in enumerate(self.explorer.subjects):
            if self.place[0] in subject.free or self.is_whole:
                for dip in self.dips(index):
                    self.deepen(index, *dip)
                for (low, a), (high, b) in pairwise(self.profile(index)):
                    if a and b and a.is_signed() != b.is_signed():
                        self.cross(index, low, high)
        gaps = [(gap.copy_abs(), value) for value, gap in self.profile(0) if gap]
        return self.at(min(gaps)[1]) if gaps else self.point

    def stations(self) -> Iterator[Rational]:
        """A few scattered ones first, since a costly subject is read at no more."""
        edges = self.mover.edges(self.point, self.place[0])
        anchors = sorted({0, *(map(math.floor, edges) if self.is_whole else edges)})
        if not self.is_whole:
            for low, high in pairwise(edges):
                yield from (low + (high - low) * Fraction(n, GRID) for n in range(1, GRID))
        marks = [round(mark) if self.is_whole else mark for mark in self.explorer.landmarks]
        for step in sorted({*_WHOLE_STEPS, *marks}) if self.is_whole else (*_STEPS, *marks):
            yield from (anchor + side * step for anchor in anchors for side in (1, -1))

    def at(self, value: Rational) -> Point:
        return self.mover.moved(self.point, self.place, value)

    def visit(self, value: Rational) -> bool:
        """False if it takes too long."""
        spend(1)
        if value in self.readings or not self.mover.can_take(self.place, value):
            return True
        if not self.mover.allows(point := self.at(value)):
            return True
        if reading := self.explorer.read(point):
            self.readings[value] = reading
        return bool(reading)

    def profile(self, index: int) -> list[tuple[Rational, Decimal]]:
        found = ((value, reading[index]) for value, reading in self.readings.items())
        return sorted((value, height) for value, height in found if height is not None)

    def height(self, index: int, value: Rational) -> Decimal | None:
        self.visit(value)
        return self.readings[value][index] if value in self.readings else None

    def between(self, low: Rational, high: Rational) -> Rational:
        return math.floor(middle_of(low, high)) if self.is_whole else middle_of(low, high)

    def dips(self, index: int) -> list[tuple[Rational, Rational, Rational]]:
        """Where the subject comes nearer to 0 than at the stations on both sides, and turns."""
        profile = self.profile(index)
        found = [
            (b.copy_abs(), low, middle, high)
            for (low, a), (middle, b), (high, c) in zip(
                profile, profile[1:], profile[2:], strict=False
            )
            if (0 < b < a and b <= c) or (0 > b > a and b >= c)
        ]
        return [dip[1:] for dip in sorted(found)[:DIPS]]

    def deepen(self, index: int, low: Rational, middle: Rational, high: Rational) -> None:
        least = self.height(index, middle)
        assert least
        for _ in range(HALVINGS):
            marks = [low, self.between(low, middle), middle, self.between(middle, high), high]
            lowest = 2
            for n in (1, 3):
                if (found := self.height(index, marks[n])) is not None:
                    if not found or found.is_signed() != least.is_signed():
                        return
                    if found.copy_abs() < least.copy_abs():
                        least, lowest = found, n
            low, middle, high = marks[lowest - 1 : lowest + 2]
        if least.copy_abs() < TOUCHING and not self.is_whole:
            for root in touching_roots(self.explorer.subjects[index], self.line(), low, high):
                self.try_root(root)

    def cross(self, index: int, low: Rational, high: Rational) -> None:
        if not self.is_whole:
            self.try_root(root_between(self.explorer.subjects[index], self.line(), low, high))
            return
        start = self.height(index, low)
        while (
            high - low > 1
            and start
            and (found := self.height(index, middle := self.between(low, high)))
        ):
            low, high = (middle, high) if found.is_signed() == start.is_signed() else (low, middle)

    def line(self) -> Point:
        return self.mover.moved(self.point, self.place, ROOT)

    def try_root(self, root: Rational | Root | None) -> None:
        if isinstance(root, Root):
            self.explorer.accuse({**self.line(), ROOT.name: root})
        elif root is not None:
            self.visit(root)


def _fails(evaluator: Evaluator, test: Term) -> bool:
    try:
        return not signs_of(evaluator(test.parts[0])) & spelt(test.name)
    except Undefined:
        return True
    except Stuck:
        return False


def _rough(evaluator: Evaluator, subject: Term) -> Decimal | None:
    with suppress(Obstacle):
        value = evaluator(subject)
        return evaluator.numbers.enclosed(value).low if is_strict(signs_of(value)) else Decimal(0)
    return None


STEPS_PER_COORDINATE = 70

Corner = tuple[float, ...]


def descend(height: Callable[[Corner], Decimal], start: Sequence[float]) -> None:
    """Ask for the height at ever lower places. Heights are only compared."""

    def measured(corner: Corner) -> tuple[Decimal, Corner]:
        return height(corner), corner

    def beyond(origin: Corner, target: Corner, share: float) -> tuple[Decimal, Corner]:
        return measured(tuple(a + share * (b - a) for a, b in zip(origin, target, strict=True)))

    size = len(start)
    corners = [
        measured(tuple(x + (n == axis) * (x / 8 or 0.25) for n, x in enumerate(start)))
        for axis in range(size + 1)
    ]
    for _ in range(STEPS_PER_COORDINATE * size):
        *kept, worst = sorted(corners)
        centre = tuple(sum(each) / size for each in zip(*(c for _, c in kept), strict=True))
        new = beyond(worst[1], centre, 2)
        if new < kept[0]:
            new = min(new, beyond(worst[1], centre, 3))
        elif new >= kept[-1]:
            new = min(new, beyond(worst[1], centre, 0.5))
        if new < worst:
            corners = [*kept, new]
        else:
            corners = [kept[0], *(beyond(kept[0][1], c, 0.5) for _, c in (*kept[1:], worst))]
