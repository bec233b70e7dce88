"""The search for a counterexample, and for the simplest one near it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cached_property, partial
from itertools import zip_longest

from ...semantics import terms
from ...semantics.domain import Domain
from ...semantics.slopes import derivative
from ...semantics.terms import Head, Term, TooLarge, substitute
from ..budget import allowance, bits
from ..claims import Claim
from ..evaluator import ROOT, Array, Assigned, Evaluator, Point
from ..intervals import Interval
from ..obstacles import Obstacle
from .moves import Mover, Place, value_at
from .samples import PLAIN, NoValue, Sampler, nearest
from .sweeps import Explorer, middle_of
from .trials import ENCLOSING, Effort, Trial, roots_at, trial

GLANCES_AT_EQUATION, GLANCES_AT_INEQUALITY = 1, 16
GENERIC_ROUNDS = 8
ROUNDS, EARLY_ROUNDS = 240, 48
JOURNEYS, FEW_JOURNEYS = 8, 3
EXACT_ROUNDS = 16
PLAIN_ROUNDS = 120
ROUNDED_DIGITS = 9
WORK_PER_POINT, CRITICAL_WORK = 100_000, 8_000
EARLY_WORK, EXPLORING_WORK = 100_000, 100_000


class _Found(Exception):
    """Ends the search at its first failure."""


class Refuter:
    def __init__(self, claim: Claim, domain: Domain) -> None:
        self.claim, self.domain = claim, domain
        self.is_equation = claim.tests[0].name == "0"
        self.names, conditions = domain.about(claim.free)
        self.tried: set[tuple] = set()
        self.mover = Mover(domain, [condition.test for condition in conditions])
        self.results: Counter[str] = Counter()
        self.doubted: list[Point] = []
        self.failure: Trial | None = None

    @property
    def tally(self) -> Counter[str]:
        """Where an estimate speaks against the claim, no other point speaks for it."""
        return Counter(unsure=self.results.total()) if self.doubted else self.results

    @cached_property
    def subjects(self) -> list[Term]:
        gap = self.claim.tests[0].parts[0]
        return list(dict.fromkeys([gap, *(s for t in self.claim.tests for s in _delicate(t))]))

    def sampler(self, extra: Sequence[Term] = ()) -> Sampler:
        return Sampler(self.domain, self.names, [*self.mover.tests, *extra], self.claim.tests)

    def glance(self) -> None:
        """A few points, which most false claims fail at."""
        sampler = self.sampler()
        rounds = GLANCES_AT_EQUATION if self.is_equation else GLANCES_AT_INEQUALITY
        with suppress(_Found):
            with suppress(NoValue):
                self.attempt(sampler.generic(), "glance")
            for round_ in range(rounds if self.names else 0):
                with suppress(NoValue):
                    self.attempt(sampler.sample(round_ % 2 * 0.6, short=True), "glance")

    def search(self, suspicions: Sequence[Term]) -> None:
        """Points near home, then journeys from some of them, then bolder points."""
        samplers = [self.sampler(), self.sampler(suspicions)]
        with suppress(_Found):
            for _ in range(GENERIC_ROUNDS if self.names else 0):
                with suppress(NoValue), allowance(WORK_PER_POINT / GENERIC_ROUNDS):
                    self.attempt(samplers[0].generic(), "glance")
            with allowance(EARLY_WORK):
                self.try_samples(samplers, range(EARLY_ROUNDS if self.names else 1))
            with allowance(EXPLORING_WORK):
                self.explore()
            self.try_samples(samplers, range(EARLY_ROUNDS, ROUNDS if self.names else 0))

    def try_samples(self, samplers: Sequence[Sampler], rounds: range) -> None:
        """Every third point meets the suspicions, the facts of the case that was not proved."""
        for round_ in rounds:
            effort: Effort = "exact" if round_ < EXACT_ROUNDS else "sure"
            with suppress(NoValue), allowance(WORK_PER_POINT):
                point = samplers[round_ % 3 == 1].sample(min(0.8, round_ / 60))
                self.attempt(point, effort)
                if round_ < 6 or round_ % 40 == 0:
                    self.try_roots(point)

    def explore(self) -> None:
        attempt = partial(self.attempt, effort="sketch")
        explorer = Explorer(self.claim, self.mover, self.subjects, attempt)
        for point in self.doubted[-1:] if self.names else [{}]:
            self.attempt(point, "bounds")
        for round_, point in enumerate(self.starts()):
            with allowance(EXPLORING_WORK / 2.5):
                explorer.explore(point, is_greedy=round_ % 2 == 1)
            if round_ % 2 and not self.is_equation:
                with allowance(EXPLORING_WORK / 4):
                    explorer.descend(point)

    def starts(self) -> list[Point]:
        """Plain points, the plainest first, by turns with generic ones."""
        sampler = self.sampler()
        plain: list[Point] = []
        generic: list[Point] = []
        for _ in range(JOURNEYS if self.names else 0):
            with suppress(NoValue), allowance(WORK_PER_POINT / 50):
                if (point := sampler.sample(0, short=True)) not in plain:
                    plain.append(point)
                generic.append(sampler.generic())
        pairs = zip_longest(sorted(plain, key=_complexity), generic)
        count = FEW_JOURNEYS if self.is_equation or len(self.names) == 1 else JOURNEYS
        return [point for pair in pairs for point in pair if point][:count]

    def attempt(self, point: Point, effort: Effort) -> None:
        is_counted = effort in ("sure", "exact")
        key = (is_counted or effort, *sorted(point.items()))
        if key in self.tried:
            return
        self.tried.add(key)
        outcome = trial(self.claim, point, effort)
        self.results[outcome.result] += is_counted
        if outcome.result == "doubtful":
            self.doubted.append(point)
        if outcome.result == "fails":
            self.failure = outcome
            raise _Found

    def try_roots(self, point: Point) -> None:
        """The point moved, a number at a time, onto and beside poles, kinks, crossings, peaks."""
        # A condition on a primitive may have many roots, and samples come from the first.
        edges = [test.parts[0] for test in self.mover.tests if Head.CALL in test.heads]
        with allowance(CRITICAL_WORK):
            for place in self.mover.lone_places(point):
                move = partial(self.mover.moved, point, place)
                line = move(ROOT)
                subjects = [*self.subjects, *self.slopes(place[0]), *edges, *self.steps(point)]
                for subject in (each for each in subjects if place[0] in each.free):
                    for root in roots_at(subject, ROOT.name, line):
                        close = nearest(root)
                        values = (root, close + 1, close - 1, 2 * close)
                        for moved in filter(self.mover.allows, map(move, values)):
                            self.attempt(moved, "exact")

    def steps(self, point: Point) -> Iterator[Term]:
        """Jumps and poles lie at whole arguments: the gaps to the nearest of those."""
        for part in (part for test in self.claim.tests for part in test.walk()):
            function = part.function if part.head == Head.CALL else None
            if function and (function.breaks or function.domain) and part.free <= point.keys():
                with suppress(Obstacle):
                    evaluator = Evaluator(point)
                    below = evaluator.numbers.floor(evaluator(part.parts[0]))
                    yield from (terms.add(part.parts[0], terms.number(-below - n)) for n in (0, 1))

    def slopes(self, name: str) -> Iterator[Term]:
        """An inequality is likeliest to fail where the gap between its sides is flat."""
        if not self.is_equation and name not in self.domain.vectors:
            with suppress(TooLarge):
                yield derivative(self.claim.tests[0].parts[0], terms.variable(name))

    def simplify(self) -> None:
        """Look for a smaller failure among plain points, then make each number plainer."""
        assert self.failure
        effort = self.failure.effort
        if effort in ("sure", "exact"):
            is_plain = trial(self.claim, self.failure.point, "glance").result == "fails"
            effort = "glance" if is_plain else "exact"
        for name in sorted(self.names & self.domain.whole):
            self.shrink((name, 0), effort)
        sampler = self.sampler()
        for round_ in range(PLAIN_ROUNDS if effort not in ENCLOSING else 0):
            with suppress(NoValue):
                self.prefer(sampler.sample(round_ % 2 * 0.3), effort)
        for point in self.mover.evened(self.failure.point):
            if self.mover.allows(point):
                self.prefer(point, effort)
        for place in list(self.mover.places(self.failure.point)):
            if place in self.mover.places(self.failure.point):
                for point in self.plainer(self.failure.point, place):
                    if self.mover.allows(point) and self.prefer(point, effort):
                        break

    def shrink(self, place: Place, effort: Effort) -> None:
        """Bring a large whole number down to about where the claim begins to fail."""
        assert self.failure
        if place not in self.mover.places(self.failure.point):
            return
        low, high = max(PLAIN), nearest(value_at(self.failure.point, place))
        while high - low > max(1, high // 1000):
            middle = int(middle_of(low, high))
            point = self.mover.moved(self.failure.point, place, middle)
            found = trial(self.claim, point, effort) if self.mover.allows(point) else None
            if found and found.result == "fails" and _rank(found)[0] <= _rank(self.failure)[0]:
                self.failure, high = found, middle
            else:
                low = middle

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

    def prefer(self, point: Point, effort: Effort) -> bool:
        """Keep the point if it fails in as telling a way, and is simpler."""
        assert self.failure
        if _complexity(point) >= _complexity(self.failure.point) and not self.failure.undefined:
            return False
        outcome = trial(self.claim, point, effort)
        if outcome.result == "fails" and _rank(outcome) < _rank(self.failure):
            self.failure = outcome
        return self.failure is outcome


def _delicate(test: Term) -> Iterator[Term]:
    """The subterms whose zeros matter, each bound index put at its first value."""
    repeated = (part for part in test.walk() if part.head in (Head.SUM, Head.PRODUCT))
    firsts = {part.parts[1].name: part.parts[2] for part in repeated}
    for part in test.walk():
        subject = None
        if part.head in (Head.LOG, Head.ABS, Head.TEST, Head.POWER):
            subject = part.parts[0]
        elif part.function and (part.function.breaks or part.function.domain):
            subject = part.parts[0]
        elif part.head in (Head.MAX, Head.MIN):
            subject = terms.subtract(*part.parts)
        if subject and subject.free and (subject := substitute(subject, firsts)).free <= test.free:
            yield subject


def _rank(failure: Trial) -> tuple[bool, int]:
    return bool(failure.undefined), _complexity(failure.point)


def _complexity(point: Point) -> int:
    return sum(map(_cost, point.values()))


def _cost(value: Assigned) -> int:
    if isinstance(value, Array):
        return sum(map(_cost, value.entries)) + value.repeats * _cost(value.entries[-1])
    if isinstance(value, Term | Interval):
        return 100
    return 3 + (PLAIN.index(value) if value in PLAIN else 15 + bits(value))
