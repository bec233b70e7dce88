"""The simplest counterexample near one that was found."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import chain, product

from ...semantics.terms import Rational, Term
from ..budget import allowance, bits
from ..claims import Claim
from ..evaluator import ROOT, Array, Assigned, Point
from ..intervals import Interval
from .goals import aimed
from .matrices import DISTRIBUTIONS
from .moves import MOVED_ENTRIES, Mover, Place, value_at
from .samples import PLAIN, NoValue, Sampler, nearest
from .solutions import DENSE, SPARSE, Solver
from .sweeps import middle_of
from .trials import ENCLOSING, Trial, trial
from .unspecified import SIMPLE_FUNCTIONS, is_function

PLAIN_ROUNDS = 120
ROUNDED_DIGITS = 9

SMALL_INTEGERS = (0, 1, -1, 2, -2, 3)
SMALL_NUMBERS = (*SMALL_INTEGERS, Fraction(1, 2))
LARGEST_REDRAWN, LARGEST_CROPPED = 4, 8
ROUNDS_PER_SIZE, STUBBORN_ROUNDS = 4, 24
MAX_TIDIED_ENTRIES = 40
WORK_PER_STAGE = 10_000
_CROPS = [(size, kept) for size in range(1, LARGEST_CROPPED) for kept in range(size, -1, -1)]


class Simplifier:
    """Its `failure` is always a sure one, so it may be stopped at any time."""

    def __init__(self, claim: Claim, mover: Mover, failure: Trial) -> None:
        self.claim, self.mover, self.failure = claim, mover, failure
        self.effort = failure.effort
        self.passed: set[tuple] = set()

    @property
    def point(self) -> Point:
        return self.failure.point

    def simplify(self, sampler: Sampler) -> None:
        if self.effort in ("sure", "exact"):
            is_plain = trial(self.claim, self.point, "glance").result == "fails"
            self.effort = "glance" if is_plain else "exact"
        for name in sorted(self.point.keys() & self.mover.domain.whole):
            self.shrink((name, 0))
        self.simplify_functions()
        if self.claim.in_matrix_notation and isinstance(sampler, Solver):
            self.simplify_matrices(sampler)
        else:
            self.simplify_numbers(sampler)
        self.simplify_functions()

    def prefer(self, point: Point) -> bool:
        """Keep the point if it fails in as telling a way, and is simpler."""
        if self.rank(Trial("fails", point, self.effort)) >= self.rank(self.failure):
            return False
        if (key := tuple(sorted(point.items()))) in self.passed:
            return False
        self.passed.add(key)
        outcome = trial(self.claim, point, self.effort)
        if outcome.result == "fails" and self.rank(outcome) < self.rank(self.failure):
            self.failure = outcome
        return self.failure is outcome

    def offer(self, point: Point) -> bool:
        return self.mover.allows(point) and self.prefer(point)

    def rank(self, failure: Trial) -> tuple[bool, tuple[int, int]]:
        in_integers = self.claim.in_matrix_notation
        return bool(failure.undefined), complexity(failure.point, in_integers=in_integers)

    def places(self, most: int) -> Iterator[Place]:
        """Each that the failure still has when its turn comes."""
        places = list(self.mover.places(self.point, most))
        return (place for place in places if place in self.mover.places(self.point, most))

    def shrink(self, place: Place) -> None:
        """Bring a large whole number down to about where the claim begins to fail."""
        if place not in self.mover.places(self.point):
            return
        low, high = max(PLAIN), nearest(value_at(self.point, place))
        while high - low > max(1, high // 1000):
            middle = int(middle_of(low, high))
            is_undefined = bool(self.failure.undefined)
            point = self.mover.moved(self.point, place, middle)
            found = trial(self.claim, point, self.effort) if self.mover.allows(point) else None
            if found and found.result == "fails" and (is_undefined or not found.undefined):
                self.failure, high = found, middle
            else:
                low = middle

    def simplify_functions(self) -> None:
        names = sorted(self.point.keys() & self.mover.domain.functions)
        for name, function in product(names, SIMPLE_FUNCTIONS):
            if ROOT.name not in self.point:
                self.offer({**self.point, name: function})

    def simplify_numbers(self, sampler: Sampler) -> None:
        """Look for a smaller failure among plain points, then make each number plainer."""
        is_tied = isinstance(sampler, Solver) and sampler.hard
        rounds = STUBBORN_ROUNDS if is_tied else PLAIN_ROUNDS
        for round_ in range(rounds if self.effort not in ENCLOSING else 0):
            with suppress(NoValue):
                self.prefer(point := sampler.sample(round_ % 2 * 0.3))
                if isinstance(sampler, Solver) and round_ < ROUNDS_PER_SIZE and self.is_untidy():
                    any(map(self.prefer, aimed(self.claim, sampler, point)))
        for point in self.mover.evened(self.point):
            self.offer(point)
        for place in self.places(MOVED_ENTRIES):
            any(map(self.offer, self.plainer(self.point, place)))

    def plainer(self, point: Point, place: Place) -> Iterator[Point]:
        """The point with one number changed, alone or together with those equal to it."""
        mover, old = self.mover, value_at(point, place)
        equals = [each for each in mover.lone_places(point) if value_at(point, each) == old]
        rounded = [round(Fraction(nearest(old)), digits) for digits in range(ROUNDED_DIGITS)]
        beside = (rounded[0] + Fraction(side, 10**n) for n in (0, 6, 12, 30) for side in (1, -1))
        for value in dict.fromkeys((*PLAIN, *rounded, *beside, 2 * rounded[0])):
            if mover.can_take(place, value):
                yield mover.moved(point, place, value)
                together = point
                for each in equals:
                    if each in mover.places(together):
                        together = mover.moved(together, each, value)
                yield together

    def simplify_matrices(self, solver: Solver) -> None:
        """Crop the failure, look for a smaller one among whole points, and make entries small."""
        lengths = sorted(solver.lengths & self.point.keys())
        self.crop(lengths)
        with allowance(WORK_PER_STAGE):
            self.make_entries_small()
        for size in range(1, LARGEST_REDRAWN + 1):
            with allowance(WORK_PER_STAGE):
                self.redraw(solver, size, lengths)
        self.make_entries_small()
        for place in self.places(MAX_TIDIED_ENTRIES):
            if value_at(self.point, place) not in PLAIN:
                any(map(self.offer, self.plainer(self.point, place)))

    def redraw(self, solver: Solver, size: int, lengths: list[str]) -> None:
        for round_ in range(STUBBORN_ROUNDS):
            largest = max(
                (n for n in map(self.point.get, lengths) if isinstance(n, int)), default=1
            )
            if round_ >= self.rounds_at(size, largest, is_tied=bool(solver.hard)):
                return
            sizes = (size,) if round_ % 4 < 2 else (*range(1, size), size, size)
            with suppress(NoValue):
                point = solver.small(sizes, DENSE if round_ % 4 == 0 else SPARSE)
                if any(map(self.prefer, chain([point], aimed(self.claim, solver, point)))):
                    self.crop(lengths)

    def rounds_at(self, size: int, largest: int, *, is_tied: bool) -> int:
        """More points are drawn if the failure is untidy, or if conditions keep it from moving."""
        if size < largest:
            return ROUNDS_PER_SIZE * size * (1 + is_tied)
        if size == largest and (is_tied or self.is_untidy()):
            return STUBBORN_ROUNDS if self.is_untidy() else ROUNDS_PER_SIZE
        return int(size <= 2 and bool(self.failure.undefined))  # both sides may have values there

    def is_untidy(self) -> bool:
        for name, value in self.point.items():
            is_array = isinstance(value, Array) and self.mover.kind(name) not in DISTRIBUTIONS
            plain = SMALL_INTEGERS if is_array else (*PLAIN, *SIMPLE_FUNCTIONS)
            if not set(value.entries if isinstance(value, Array) else [value]) <= set(plain):
                return True
        return False

    def crop(self, lengths: list[str]) -> None:
        """Drop some rows and columns, of all sizes alike or of one."""
        for names in [lengths] * (len(lengths) > 1) + [[name] for name in lengths]:
            for size, kept in _CROPS:
                point = self.point
                for name in names:
                    if isinstance(old := point[name], Rational) and old > size:
                        point = self.mover.cropped(point, name, size, kept)
                if point is self.point or self.offer(point):
                    break

    def make_entries_small(self) -> None:
        for point in self.mover.evened(self.point):
            self.offer(point)
        for place in self.places(MAX_TIDIED_ENTRIES):
            old = _cost(value_at(self.point, place), in_integers=True)
            plainer = (n for n in SMALL_NUMBERS if _cost(n, in_integers=True) < old)
            values = (n for n in plainer if self.mover.can_take(place, n))
            any(self.offer(self.mover.moved(self.point, place, n)) for n in values)


def complexity(point: Point, *, in_integers: bool = False) -> tuple[int, int]:
    """In integers, smaller arrays come before all else, and any whole number before a fraction."""
    arrays = [value for value in point.values() if isinstance(value, Array) and in_integers]
    cost = sum(_cost(value, in_integers) for value in point.values())
    return sum(array.count for array in arrays), cost


def _cost(value: Assigned, in_integers: bool) -> int:
    if isinstance(value, Array):
        costs = [_cost(entry, in_integers) for entry in value.entries]
        return sum(costs) + value.repeats * costs[-1]
    if isinstance(value, Term) and is_function(value):
        return 5 * SIMPLE_FUNCTIONS.index(value) if value in SIMPLE_FUNCTIONS else 50 + value.size
    if isinstance(value, Term | Interval):
        return 100
    if in_integers and value.denominator == 1:
        return min(2 * abs(int(value)) + (value < 0), 20 + bits(value))
    return 3 + 20 * in_integers + (PLAIN.index(value) if value in PLAIN else 15 + bits(value))
