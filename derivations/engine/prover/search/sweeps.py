"""Going far from a point, and down to where a claim comes nearest to failing."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction
from itertools import pairwise

from ...semantics.terms import Head, Rational, Term
from ..algebra.factors import factored
from ..budget import allowance, bits, spend
from ..claims import Claim
from ..evaluator import ROOT, Evaluator, Point, Root, Scalar, landmarks
from ..intervals import Arithmetic, Real, signs_of
from ..obstacles import Obstacle, Undefined
from ..signs import Signs, is_strict
from .enclosures import Sketcher
from .moves import Mover, Place, value_at
from .trials import by_intervals, exactly

DIGITS = 24
WORK_PER_READING, WORK_PER_SWEEP = 12_000, 40_000
DIPS, HALVINGS = 3, 20
TOUCHING = Decimal("1e-6")
MAX_DESCENDING = 6
LARGEST_MATRIX = 16
GRID, LANDMARKS = 12, 4
SWINGING_STEPS = 100  # whole numbers that are all read, as neighbours may tell nothing
STEPS_PER_COORDINATE = 70
ROOT_DIGITS, ROOT_HALVINGS, PRECISION = 30, 120, Fraction(1, 10**20)

_STEPS: tuple[Rational, ...] = (
    *(0, 1, 3, Fraction(1, 100), 20),
    *(Fraction(n, 4) for n in (1, 2, 3, 6, 8, 10, 16, 24, 200)),
    *(Fraction(10) ** (side * n) for n in (1, 2, 3, 4, 6, 12, 30, 100, 1000) for side in (-1, 1)),
)
_WHOLE_STEPS = (*range(9), 15, 16, 40, 41, 101, 300, *(10**n for n in (2, 3, 4, 5, 6, 9, 20, 100)))

Reading = list[Decimal | None]  # of each subject: 0 on a tie, None if it could not be had
Corner = tuple[float, ...]


class Explorer:
    """Hands suspect points to `attempt`, which alone decides, and raises if one fails.

    The subjects are terms whose zeros matter. The first is the gap between the claim's sides.
    """

    def __init__(
        self, claim: Claim, mover: Mover, subjects: Sequence[Term], attempt: Callable[[Point], None]
    ) -> None:
        self.claim, self.mover, self.subjects, self.attempt = claim, mover, subjects, attempt
        self.landmarks = [size for size in landmarks(*claim.tests) if size > 4][:LANDMARKS]
        self.may_swing = Head.CALL in subjects[0].heads

    def explore(self, point: Point, *, is_greedy: bool) -> None:
        """If greedy, each number stays where the gap was least, and sizes move last, not first."""
        mover = self.mover
        for place in sorted(mover.places(point), key=lambda p: mover.is_whole(p) == is_greedy):
            if place in mover.places(point) and place[0] not in mover.domain.choices:
                with allowance(WORK_PER_SWEEP):
                    closest = _Sweep(self, point, place).run()
                    point = closest if is_greedy else point

    def descend(self, point: Point) -> None:
        """Move the real numbers together, so as to close the gap."""
        mover = self.mover
        places = [
            place
            for place in mover.places(point)
            if not mover.is_whole(place) and place[0] not in mover.domain.choices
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

        if len(places) > 1:
            _nelder_mead(height, [float(value_at(point, place)) for place in places])

    def read(self, point: Point) -> Reading | None:
        """At a point of the domain. None if it takes too long."""
        evaluator = Sketcher(point, DIGITS)
        reading, is_suspect = None, False
        with allowance(WORK_PER_READING):
            is_suspect = any(_fails(evaluator, test) for test in self.claim.tests)
            reading = [] if is_suspect else [_rough(evaluator, each) for each in self.subjects]
        if is_suspect:
            self.attempt(point)
        return reading or None


class _Sweep:
    """The subjects along the line on which one number of a point moves."""

    def __init__(self, explorer: Explorer, point: Point, place: Place) -> None:
        self.explorer, self.mover = explorer, explorer.mover
        self.point, self.place = point, place
        self.is_whole = self.mover.is_whole(place)
        self.readings: dict[Rational, Reading] = {}

    def run(self) -> Point:
        """The point of the line at which the gap is least."""
        is_cubic = self.explorer.claim.in_matrix_notation and self.mover.sizes_a_matrix(self.place)
        for value in self.stations():
            if (is_cubic and value > LARGEST_MATRIX) or (not self.visit(value) and self.is_whole):
                break
        for index, subject in enumerate(self.explorer.subjects):
            if self.place[0] in subject.free or self.is_whole:
                for dip in self.dips(index):
                    self.deepen(index, *dip)
                pairs = list(pairwise(self.profile(index)))
                if self.explorer.may_swing:  # of zeros without end, show one near 0
                    pairs.sort(key=lambda pair: pair[0][0] ** 2)
                for (low, a), (high, b) in pairs:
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
        marks += range(SWINGING_STEPS) if self.is_whole and self.explorer.may_swing else ()
        for step in sorted({*_WHOLE_STEPS, *marks}) if self.is_whole else (*_STEPS, *marks):
            yield from (anchor + side * step for anchor in anchors for side in (1, -1))

    def at(self, value: Scalar) -> Point:
        return self.mover.moved(self.point, self.place, value)

    def visit(self, value: Rational) -> bool:
        """False if it takes too long."""
        spend(1)
        is_new = value not in self.readings and self.mover.can_take(self.place, value)
        if not (is_new and self.mover.allows(point := self.at(value))):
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
        found = [
            (b.copy_abs(), low, middle, high)
            for ((low, a), (middle, b)), (_, (high, c)) in pairwise(pairwise(self.profile(index)))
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
            for root in _touching_roots(self.explorer.subjects[index], self.at(ROOT), low, high):
                self.try_root(root)

    def cross(self, index: int, low: Rational, high: Rational) -> None:
        if not self.is_whole:
            self.try_root(_root_between(self.explorer.subjects[index], self.at(ROOT), low, high))
            return
        start = self.height(index, low)
        while start and high - low > 1:
            if not (found := self.height(index, middle := self.between(low, high))):
                return
            low, high = (middle, high) if found.is_signed() == start.is_signed() else (low, middle)

    def try_root(self, root: Rational | Root | None) -> None:
        if isinstance(root, Rational):
            self.visit(root)
        elif root and self.mover.allows(point := {**self.at(ROOT), ROOT.name: root}):
            self.explorer.attempt(point)


def _fails(evaluator: Evaluator, test: Term) -> bool:
    with suppress(Undefined):
        return by_intervals(evaluator, test) == "fails"
    return True


def _rough(evaluator: Evaluator, subject: Term) -> Decimal | None:
    with suppress(Obstacle):
        value = evaluator(subject)
        return evaluator.numbers.enclosed(value).low if is_strict(signs_of(value)) else Decimal(0)
    return None


def _nelder_mead(height: Callable[[Corner], Decimal], start: Sequence[float]) -> None:
    """Ask for the height at ever lower places, along a valley that no one coordinate follows."""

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


def _root_between(
    subject: Term, line: Point, low: Rational, high: Rational
) -> Rational | Root | None:
    """A continuous term has a zero between values of opposite sign. The line refers to ROOT."""

    def signs(value: Real) -> Signs:
        return signs_of(Evaluator({**line, ROOT.name: value}, ROOT_DIGITS)(subject))

    with suppress(Obstacle):
        below, above = signs(low), signs(high)
        if not (is_strict(below) and is_strict(above) and below != above):
            return None
        for _ in range(ROOT_HALVINGS):
            middle = middle_of(low, high)
            if not is_strict(found := signs(middle)) or high - low < PRECISION * max(high, -low):
                break
            low, high = (middle, high) if found == below else (low, middle)
        if signs(plain := Fraction(middle).limit_denominator(10**6)) == {0}:
            return plain
        numbers = Arithmetic(ROOT_DIGITS)
        bracket = numbers.enclosed(numbers.hull(low, high))
        signs(bracket)  # Stuck at a pole or a jump
        return Root(bracket.low, bracket.high, subject)
    return None


def _touching_roots(
    subject: Term, line: Point, low: Rational, high: Rational
) -> Iterator[Rational | Root]:
    """Where the subject only touches 0, a repeated factor of it changes sign."""
    with suppress(Obstacle):
        for factor, exponent in factored(exactly(subject, line)[1]).factors.items():
            if exponent > 1 and (root := _root_between(factor.term, {}, low, high)) is not None:
                yield Root(root.low, root.high, subject) if isinstance(root, Root) else root


def middle_of(low: Rational, high: Rational) -> Rational:
    """Halfway, or halfway in digits where the two differ much in size."""
    if high < 0:
        return -middle_of(-high, -low)
    if low > 0 and (ratio := int(high / Fraction(low))) >= 16:
        return low * 2 ** (ratio.bit_length() // 2)
    return Fraction(low + high, 2)
