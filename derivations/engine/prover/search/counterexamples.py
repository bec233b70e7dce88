"""The search for a counterexample."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property, partial
from itertools import zip_longest

from ...semantics import terms
from ...semantics.domain import Domain
from ...semantics.slopes import derivative
from ...semantics.terms import OPTIMA, Head, Term, TooLarge
from ...syntax.tree import Logic
from ..budget import allowance
from ..claims import Claim
from ..evaluator import ROOT, Point
from .goals import aimed, delicate, steps
from .moves import Mover
from .samples import NoValue, Sampler, nearest
from .simplest import Simplifier, complexity
from .solutions import DENSE, SPARSE, Solver
from .sweeps import Explorer
from .trials import Effort, Trial, roots_at, trial

GLANCES_AT_EQUATION, GLANCES_AT_INEQUALITY = 1, 16
GENERIC_ROUNDS = 8
ROUNDS, EARLY_ROUNDS = 240, 48
JOURNEYS, FEW_JOURNEYS = 8, 3
EXACT_ROUNDS = 16
WORK_PER_POINT, CRITICAL_WORK = 100_000, 8_000
EARLY_WORK, EXPLORING_WORK = 100_000, 100_000
MATRIX_GLANCE_WORK, GLANCING_TRIES = 3_000, 2
SOLVED_ROUNDS, SOLVED_WORK = 130, 120_000
# The sizes and the entries of small points, in the order that they are tried.
SMALL_POINTS = (
    *(((2,), DENSE), ((1, 2), SPARSE), ((2,), SPARSE), ((1,), DENSE), ((2,), DENSE)),
    *(((3,), DENSE), ((3,), SPARSE), ((1, 2, 3), DENSE), ((2, 3), SPARSE), ((4,), DENSE)),
    *(((2, 3, 4), SPARSE), ((2,), DENSE), ((4,), SPARSE), ((5,), DENSE)),
)


class Found(Exception):
    """Ends the search at its first failure."""


class Refuter:
    def __init__(self, claim: Claim, domain: Domain, also: frozenset[str] = frozenset()) -> None:
        """A point has values for the names tied to the claim, and to those in `also`."""
        self.claim, self.domain = claim, domain
        self.is_equation = claim.tests[0].name == "0" and not claim.connective
        self.written = claim.free.union(*(whole.free for whole in claim.wholes))
        self.names, conditions = domain.about(self.written | also)
        self.has_optimum = any(not test.heads.isdisjoint(OPTIMA) for test in claim.tests)
        self.solves = bool(
            claim.in_matrix_notation
            or claim.connective
            or self.names & domain.functions
            or any(isinstance(condition.line, Logic) for condition in conditions)
        )
        self.tried: set[tuple] = set()
        self.mover = Mover(domain, [condition.test for condition in conditions])
        self.results: Counter[str] = Counter()
        self.doubted: list[Point] = []
        self.failure: Trial | None = None

    @property
    def tally(self) -> Counter[str]:
        """Where an estimate speaks against the claim, no other point speaks for it."""
        return Counter(unsure=self.results.total()) if self.doubted else self.results

    @property
    def shown(self) -> frozenset[str]:
        """The names that a counterexample gives. An eigenvector means little without its matrix."""
        names, whole = self.written, self.domain.whole
        for test in self.mover.tests * len(self.mover.tests) if self.solves else ():
            names |= test.free if test.free & (names - whole) else set()
        return names.union(*map(self.domain.needs, names))

    @cached_property
    def subjects(self) -> list[Term]:
        gap = self.claim.tests[0].parts[0]
        return list(dict.fromkeys([gap, *(s for t in self.claim.tests for s in delicate(t))]))

    def sampler(self, extra: Sequence[Term] = ()) -> Sampler:
        if self.solves:
            return self.solver(extra)
        return Sampler(self.domain, self.names, [*self.mover.tests, *extra], self.claim.tests)

    def solver(self, extra: Sequence[Term] = ()) -> Solver:
        hints = [*self.claim.tests, *self.claim.wholes]
        return Solver(self.domain, self.names, [*self.mover.tests, *extra], hints)

    def glance(self) -> None:
        """A few points, which most false claims fail at."""
        with suppress(Found):
            if self.claim.in_matrix_notation and self.names:
                self.glance_at_matrices()
            else:
                self.glance_at_numbers()

    def glance_at_numbers(self) -> None:
        """Only algebra finds an optimum, and a statement fails mostly where a comparison ties."""
        sampler = self.sampler()
        is_quick = self.is_equation or self.has_optimum
        rounds = GLANCES_AT_EQUATION if is_quick else GLANCES_AT_INEQUALITY
        effort: Effort = "exact" if self.has_optimum else "glance"
        with suppress(NoValue):
            self.attempt(sampler.generic(), effort)
        for round_ in range(rounds if self.names else 0):
            with suppress(NoValue):
                self.attempt(point := sampler.sample(round_ % 2 * 0.6, short=True), effort)
                if self.claim.connective and round_ == rounds - 2:
                    self.try_roots(point)

    def glance_at_matrices(self) -> None:
        solver = self.solver()
        solver.tries = GLANCING_TRIES
        is_quick = self.is_equation or self.has_optimum or self.claim.connective
        with allowance(MATRIX_GLANCE_WORK):
            for sizes, integers in SMALL_POINTS[: 2 if is_quick else 6]:
                with suppress(NoValue):
                    point = solver.small(sizes, integers)
                    self.attempt(point, "exact" if self.has_optimum else "glance")
                    for moved in aimed(self.claim, solver, point) if self.claim.connective else ():
                        self.attempt(moved, "glance")

    def second_glance(self) -> None:
        """Equations between matrices have few solutions, and make a failed proof slow."""
        with suppress(Found), allowance(SOLVED_WORK / 2):
            self.try_solved_points()

    def try_solved_points(self) -> None:
        solver = self.solver()
        with suppress(NoValue):  # the sizes may be fixed, and too large for the rounds below
            self.attempt(solver.small(*SMALL_POINTS[0]), "sure")
        for round_ in range(SOLVED_ROUNDS if self.names else 0):
            effort: Effort = "exact" if round_ < EXACT_ROUNDS else "sure"
            with suppress(NoValue), allowance(SOLVED_WORK / 10):
                if self.claim.in_matrix_notation or round_ % 2:
                    point = solver.small(*SMALL_POINTS[(round_ + 2) % len(SMALL_POINTS)])
                else:
                    point = solver.generic()
                self.attempt(point, effort)
                for moved in aimed(self.claim, solver, point):
                    self.attempt(moved, "exact")

    def search(self, suspicions: Sequence[Term]) -> None:
        """Points near home, then journeys from some of them, then bolder points."""
        samplers = [self.sampler(), self.sampler(suspicions)]
        with suppress(Found):
            if self.solves:
                with allowance(SOLVED_WORK):
                    self.try_solved_points()
            for _ in range(GENERIC_ROUNDS if self.names else 0):
                with suppress(NoValue), allowance(WORK_PER_POINT / GENERIC_ROUNDS):
                    self.attempt(samplers[0].generic(), "glance")
            with allowance(EARLY_WORK):
                self.try_samples(samplers, range(EARLY_ROUNDS if self.names else 1))
            if not (self.tried or self.solves):  # chance meets none of the conditions
                self.try_solved_points()
            with allowance(0 if self.has_optimum else EXPLORING_WORK):
                self.explore()
            self.try_samples(samplers, range(EARLY_ROUNDS, ROUNDS if self.names else 0))

    def try_samples(self, samplers: Sequence[Sampler], rounds: range) -> None:
        """Every third point meets the suspicions, the facts of the case that was not proved."""
        for round_ in rounds:
            effort: Effort = "exact" if round_ < EXACT_ROUNDS else "sure"
            with suppress(NoValue), allowance(WORK_PER_POINT):
                short = self.claim.in_matrix_notation  # a large matrix would take all the budget
                point = samplers[round_ % 3 == 1].sample(min(0.8, round_ / 60), short=short)
                self.attempt(point, effort)
                if round_ < (2 if short else 6) or round_ % 40 == 0:
                    self.try_roots(point)

    def explore(self) -> None:
        attempt = partial(self.attempt, effort="sketch")
        explorer = Explorer(self.claim, self.mover, self.subjects, attempt)
        for point in self.doubted[-1:] if self.names else [{}]:
            self.attempt(point, "bounds")
        for round_, point in enumerate(self.starts()):
            with allowance(EXPLORING_WORK / 2.5):
                explorer.explore(point, is_greedy=round_ % 2 == 1)
            if round_ % 2 and not (self.is_equation or self.claim.connective):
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
        pairs = zip_longest(sorted(plain, key=complexity), generic)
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
            raise Found

    def try_roots(self, point: Point) -> None:
        """The point moved, a number at a time, onto and beside poles, kinks, crossings, peaks."""
        # A condition on a primitive may have many roots, and samples come from the first.
        edges = [test.parts[0] for test in self.mover.tests if Head.CALL in test.heads]
        edges += steps(self.claim, point)
        with allowance(CRITICAL_WORK):
            for place in self.mover.lone_places(point):
                move = partial(self.mover.moved, point, place)
                line = move(ROOT)
                subjects = [*self.subjects, *self.slopes(place[0]), *edges]
                subjects = subjects[bool(self.claim.connective) :]  # a truth has no roots
                for subject in (each for each in subjects if place[0] in each.free):
                    for root in roots_at(subject, ROOT.name, line):
                        close = nearest(root)
                        values = (root, close + 1, close - 1, 2 * close)
                        for moved in filter(self.mover.allows, map(move, values)):
                            self.attempt(moved, "exact")

    def slopes(self, name: str) -> Iterator[Term]:
        """An inequality is likeliest to fail where the gap between its sides is flat."""
        if not (self.is_equation or self.claim.connective) and name not in self.domain.vectors:
            with suppress(TooLarge):
                yield derivative(self.claim.tests[0].parts[0], terms.variable(name))

    def simplify(self) -> None:
        assert self.failure
        simplifier = Simplifier(self.claim, self.mover, self.failure)
        with allowance():  # what it has found by then must outlast the budget
            simplifier.simplify(self.sampler())
        self.failure = simplifier.failure
