"""Proof by cases: reduce the goal to its normal form, and cut the domain finer where that fails."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from math import ceil, floor

from ..semantics import terms
from ..semantics.domain import Domain
from ..semantics.statements import is_relation
from ..semantics.terms import Head, Term, subtract
from .algebra.atoms import open_choice, split_on
from .algebra.case import Case, Fact, Setting
from .algebra.factors import is_zero
from .algebra.poly import Poly
from .analysis.averages import has_signs_at_outcomes
from .analysis.derivatives import has_signs_by_calculus
from .budget import allowance
from .obstacles import Impossible, Obstacle, Split
from .region import Region
from .signs import NIL, Signs, spelt

MAX_DEPTH = 40
MAX_ENUMERATED = 200
CALCULUS_WORK = 120_000


def setting_of(domain: Domain, names: frozenset[str]) -> Setting:
    """The whole domain, with the relations between numbers that bear on these names."""
    tests = (each.test for each in domain.about(names)[1] if is_relation(each.test))
    return Setting(domain, {}, tuple(map(as_fact, tests)))


def as_fact(test: Term) -> Fact:
    return Fact(test.parts[0], spelt(test.name), is_given=True)


class Cutter:
    """Shows that a relation holds on the whole domain, and so that its subject is defined there."""

    def __init__(self, test: Term, domain: Domain) -> None:
        self.subject, self.wanted = test.parts[0], spelt(test.name)
        self.names, _ = domain.about(test.free)
        self.whole = setting_of(domain, test.free)
        self.last_tried = self.whole  # after a failure, the likeliest home of a counterexample

    def proves(self) -> bool:
        return self.holds(self.whole, 0)

    def holds(self, setting: Setting, depth: int) -> bool:
        self.last_tried = setting
        try:
            case = Region(setting)
        except Impossible:
            return True
        except Split as split:
            return self.hold_in_all(_parts(setting, split), depth)
        residue: Poly | None = None
        wish: Split | None = None
        try:
            residue = case.normal(self.subject)
            if (0 in self.wanted and is_zero(residue)) or self.is_settled(case, residue):
                return True
        except Split as split:
            wish = split
        except (Obstacle, Impossible):
            pass
        parts = self.first_cut(case, residue, wish)
        if (
            not parts
            and self.wanted != NIL
            and Head.SUM in self.subject.heads
            and not setting.is_thorough
        ):
            parts = [replace(setting, is_thorough=True)]
        if not parts and residue and has_signs_at_outcomes(case, residue, self.wanted):
            return True
        # Of the atoms only calls can hide an identity that their derivatives would show.
        if not parts and residue and (self.wanted != NIL or Head.CALL in self.subject.heads):
            with allowance(CALCULUS_WORK):
                if has_signs_by_calculus(case, residue, self.wanted, self.subject):
                    return True
        return self.hold_in_all(parts or next(self.last_cuts(case), []), depth)

    def is_settled(self, case: Case, residue: Poly) -> bool:
        if self.wanted == NIL and any(_free_tests(residue)):
            return False  # deciding the tests is surer than searching for a sign
        return case.has(residue, self.wanted)

    def hold_in_all(self, parts: list[Setting], depth: int) -> bool:
        return bool(parts) and depth < MAX_DEPTH and all(self.holds(p, depth + 1) for p in parts)

    def first_cut(self, case: Case, residue: Poly | None, wish: Split | None) -> list[Setting]:
        """The cuts that the goal itself asks for."""
        setting = case.setting
        mentioned = terms.add(self.subject, *(fact.subject for fact in setting.facts))
        choice = open_choice(case, mentioned)
        if choice and (not wish or len(choice) <= 4):
            subject, *values = choice
            return _unless_tried(setting, [(subtract(subject, v), NIL) for v in values])
        for split in [wish] if wish else map(split_on, _free_tests(residue) if residue else ()):
            if parts := _parts(setting, split):
                return parts
        return []

    def last_cuts(self, case: Case) -> Iterator[list[Setting]]:
        """Write sums out, try each value of a small range, and part endpoints from the inside."""
        setting = case.setting
        with suppress(Obstacle):
            sizes = [size for vector in case.domain.vectors.values() for size in vector.sizes]
            is_fixed = any(case.known(size).number is not None for size in sizes)
            if is_fixed and not setting.unrolls and Head.ENTRY in self.subject.heads:
                yield [replace(setting, unrolls=True)]
        indices = {*map(terms.variable, self.names & case.domain.whole)}
        indices |= {index for index in setting.spans if index.name.endswith("'hot")}
        ranges = {i: _values(case, i) for i in sorted(indices) if i not in case.values}
        relevant = [i for i in ranges if i.name in self.subject.free or i in setting.spans]
        for index in sorted(relevant, key=lambda index: len(ranges[index])):
            cuts = [(subtract(index, terms.number(value)), NIL) for value in ranges[index]]
            if parts := _unless_tried(setting, cuts):
                yield parts
        for fact in setting.facts:
            with suppress(Obstacle):
                signs = fact.signs & case.plain_signs(case.normal(fact.subject))
                if len(signs) == 2 and fact.subject.free <= self.subject.free:
                    cuts = [(fact.subject, Signs({sign})) for sign in sorted(signs, key=abs)]
                    if parts := _unless_tried(setting, cuts):
                        yield parts


def _unless_tried(setting: Setting, cuts: list[tuple[Term, Signs]]) -> list[Setting]:
    if any(Fact(*cut) in setting.facts for cut in cuts):
        return []
    return [setting.assuming(*cut) for cut in cuts]


def _parts(setting: Setting, split: Split) -> list[Setting]:
    return _unless_tried(setting, [(split.subject, part) for part in split.parts])


def _free_tests(poly: Poly) -> Iterator[Term]:
    return (p for p in poly.term.walk() if p.head == Head.TEST and p.free <= poly.free)


def _values(case: Case, index: Term) -> range:
    """The values of a whole variable, if they are few."""
    low, high = case.range_of(index)
    if low is None or high is None or floor(high) - ceil(low) >= MAX_ENUMERATED:
        return range(0)
    return range(ceil(low), floor(high) + 1)
