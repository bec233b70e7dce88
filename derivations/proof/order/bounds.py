"""Lower and upper bounds on atoms: from the facts of a case, and from what each atom is."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ...formula import terms
from ...formula.domain import ANY_ENTRY
from ...formula.terms import Head, Term, substitute
from ..algebra import powers
from ..algebra.poly import ONE, ZERO, Poly, constant, inside_of, power_of
from ..algebra.sums import at, opened
from ..obstacles import Obstacle
from ..signs import NONNEGATIVE, NONZERO, POSITIVE, Signs, is_one_sided, is_strict, scaled, spelt

if TYPE_CHECKING:
    from ..case import Case


@dataclass(frozen=True)
class Bound:
    """The atom lies above (side 1) or below (side -1) the value."""

    side: int
    value: Poly
    is_strict: bool


class Bounds:
    def __init__(self, case: Case) -> None:
        self.case = case
        self.from_facts: dict[Term, list[Bound]] = {}
        self.opened: dict[Term, tuple[Term, Poly]] = {}

    def any_term_of(self, base: Term) -> tuple[Term, Poly]:
        if base not in self.opened:
            self.opened[base] = opened(self.case, base)
        return self.opened[base]

    def add(self, poly: Poly, signs: Signs) -> None:
        """Solve an inequality for each atom that it is linear in."""
        if not signs or not is_one_sided(signs):
            return
        if is_strict(signs) and self.case.is_whole(poly):
            poly, signs = poly - min(signs), signs | {0}
        for base in poly.atoms:
            for bound in self._solved(poly, signs, base):
                known = self.from_facts.setdefault(base, [])
                if bound not in known:
                    known.append(bound)
                    self._pass_inside(base, bound)

    def _solved(self, poly: Poly, signs: Signs, base: Term) -> Iterator[Bound]:
        line = poly.linear_in(base)
        if line and is_strict(direction := self.case.plain_signs(line[0])):
            value = -line[1] * powers.inverse(line[0])
            for side in scaled(signs, min(direction)) - {0} or (1, -1):
                yield Bound(side, value, 0 not in signs)

    def _pass_inside(self, base: Term, bound: Bound) -> None:
        """exp(u) > 2 says that u > log 2, and log(u) > 2 that u > exp 2."""
        if bound.value.free:
            return
        if base.head == Head.LOG:
            value = powers.exp(self.case, bound.value)
        elif base.head == Head.EXP and self.case.has(bound.value, POSITIVE):
            value = powers.log(self.case, bound.value)
        else:
            return
        signs = Signs({bound.side} if bound.is_strict else {bound.side, 0})
        self.case.note(inside_of(base) - value, signs)

    def on(self, base: Term, among: Poly) -> list[Bound]:
        """The bounds on an atom of a polynomial."""
        found = list(self.from_facts.get(base, ()))
        with suppress(Obstacle):
            found.extend(self._own(base, among))
        return found

    def _own(self, base: Term, among: Poly) -> Iterator[Bound]:
        case = self.case
        if base in case.setting.spans:
            first, last = case.span(base)
            yield from (Bound(1, first, False), Bound(-1, last, False))
        elif base.head == Head.VARIABLE:
            yield from _between(case.domain.choices.get(base.name, ()))
        elif base.head == Head.ENTRY and base.name in case.domain.vectors:
            yield from self._of_entry(base)
        elif base.head == Head.TEST:
            yield from (Bound(1, ZERO, False), Bound(-1, ONE, False))
        elif base.head == Head.POWER:
            yield from (Bound(1, -ONE, False), Bound(-1, ONE, False))
        elif base.head == Head.EXP:
            yield from self._of_exp(inside_of(base))
        elif base.head == Head.LOG:
            yield from self._of_log(inside_of(base))
        elif base.head == Head.SUM:
            yield from self._of_sum(base, among)
        elif base.function:
            ends = zip((1, -1), base.function.bounds, strict=True)
            yield from (Bound(side, constant(end), False) for side, end in ends if end is not None)

    def _of_entry(self, base: Term) -> Iterator[Bound]:
        case = self.case
        vector = case.domain.vectors[base.name]
        yield from _between(vector.choices)
        for test in vector.tests:
            signs = spelt(test.name)
            if is_one_sided(signs):
                subject = case.normal(substitute(test.parts[0], {ANY_ENTRY.name: base}))
                yield from self._solved(subject, signs, base)
        if vector.kind == "simplex":
            others = case.known(terms.mul(*vector.sizes)) - 1
            yield Bound(-1, ONE, case.has(others, POSITIVE))

    def _of_exp(self, exponent: Poly) -> Iterator[Bound]:
        signs = self.case.signs(exponent)
        if is_one_sided(signs):
            yield from (Bound(side, ONE, 0 not in signs) for side in signs - {0})
        if -1 in signs:
            yield Bound(1, ZERO, True)
        yield Bound(1, exponent + 1, 0 not in signs)

    def _of_log(self, argument: Poly) -> Iterator[Bound]:
        signs = self.case.signs(argument - 1)
        if is_one_sided(signs):
            yield from (Bound(side, ZERO, 0 not in signs) for side in signs - {0})
        yield Bound(-1, argument - 1, signs <= NONZERO)
        yield Bound(1, ONE - powers.inverse(argument), signs <= NONZERO)

    def _of_sum(self, base: Term, among: Poly) -> Iterator[Bound]:
        """A sum of terms that are not negative is at least any one of them."""
        case, (bound, body) = self.case, self.any_term_of(base)
        signs = case.plain_signs(power_of(base))
        if not case.has(body, NONNEGATIVE):
            return
        first, last = case.span(bound)
        is_strict = case.has(body, POSITIVE) and case.has(last - first, POSITIVE)
        entries = (part for part in among.term.walk() if part.head == Head.ENTRY)
        for place in sorted({s for part in entries for s in part.parts if s.free <= among.free}):
            gaps = case.known(place) - first, last - case.known(place)
            if all(case.has(gap, NONNEGATIVE) for gap in gaps):
                yield Bound(1, at(case, body, bound, place), is_strict)
        yield Bound(1, ZERO, 0 not in signs)


def _between(choices: tuple[Term, ...]) -> Iterator[Bound]:
    if choices and all(choice.head == Head.NUMBER for choice in choices):
        values = [choice.value for choice in choices]
        yield Bound(1, constant(min(values)), False)
        yield Bound(-1, constant(max(values)), False)
