"""An open interval of one unknown, and the points at which it must be cut to settle a sign."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, partial
from typing import TypeVar

from ...semantics.terms import Head, Term, substitute, subtract, written
from ..algebra import atoms
from ..algebra.case import Case, Fact
from ..algebra.equations import likely_roots
from ..algebra.factors import factored, is_zero
from ..algebra.isolation import Isolation, sure_sign
from ..algebra.poly import ONE, ZERO, Poly, inside_of
from ..analysis.derivatives import has_signs_by_calculus
from ..budget import allowance
from ..obstacles import Impossible, Obstacle, Split, Stuck, inconclusive
from ..signs import NEGATIVE, NONNEGATIVE, POSITIVE, Signs, raised, sign_of, spelt

MAX_MOVES = 6  # in isolating the unknown
MAX_LEARNT = 12
QUICK_WORK = 1_500

Result = TypeVar("Result")


class Cut(Exception):
    """The cell is to be cut at this point, which surely lies inside it."""

    def __init__(self, point: Poly) -> None:
        self.point = point


def is_stray(subject: Term, names: frozenset[str]) -> bool:
    """Whether it holds a bound name other than these, which means nothing outside its binder."""
    return any(written(name) != name for name in subject.free - names)


@dataclass(frozen=True)
class Cell:
    """It is never empty, so what it shows about the parameters holds in the outer case too."""

    outer: Case
    x: Term
    names: frozenset[str]  # of the unknown and the parameters
    low: Poly | None = None
    high: Poly | None = None

    def end(self, side: int) -> Poly | None:
        return self.high if side > 0 else self.low

    def inner_point(self) -> Poly:
        if self.low is not None:
            return self.low + 1 if self.high is None else (self.low + self.high) * Fraction(1, 2)
        return ZERO if self.high is None else self.high - 1

    @cached_property
    def case(self) -> Case:
        ends = ((self.low, POSITIVE), (self.high, NEGATIVE))
        facts = [Fact(subtract(self.x, e.term), signs, True) for e, signs in ends if e is not None]
        setting = self.outer.setting
        with inconclusive(Impossible):
            return self.outer.within(replace(setting, facts=(*setting.facts, *facts)))

    def settled(self, read: Callable[[Case], Result], moves: int = MAX_MOVES) -> Result:
        """What is read in the cell, once each sign that the reading asks for has been found."""
        case = self.case
        for _ in range(MAX_LEARNT):
            try:
                return read(case)
            except (Split, Stuck) as obstacle:
                subject = obstacle.subject
                if not subject or self.x.name not in subject.free or is_stray(subject, self.names):
                    raise
            signs = Signs({self.sign(case.known(subject), moves - 1)})
            with inconclusive(Impossible):
                case = case.assuming(subject, signs)
        raise Stuck

    def sign(self, poly: Poly, moves: int = MAX_MOVES) -> int:
        """The one sign that it has on the cell."""
        if len(signs := self.case.plain_signs(poly)) == 1:
            return min(signs)
        for base in poly.atoms:
            if base.head == Head.TEST and self.x.name in base.free:
                holds = self.sign(inside_of(base), moves) in spelt(base.name)
                groups = poly.by_powers_of(base)
                return self.sign(groups.get(0, ZERO) + groups[1] * int(holds), moves)
        parts = factored(poly)
        sign = sign_of(parts.scale)
        for factor, exponent in parts.factors.items():
            sign *= min(raised(Signs({self.factor_sign(factor, moves)}), exponent), default=0)
        return sign

    def factor_sign(self, factor: Poly, moves: int) -> int:
        x, case = self.x, self.case
        if x.name not in factor.free:
            return sure_sign(self.outer, factor)
        line = factor.linear_in(x)
        if line and x.name not in line[0].free | line[1].free:
            if not (rate := sure_sign(self.outer, line[0])):
                return sure_sign(self.outer, line[1])
            return rate * self.side_of(-line[1] * atoms.inverse(line[0]))
        with allowance(QUICK_WORK):
            if len(signs := case.signs(factor)) == 1:
                return min(signs)
        if moves > 0:
            with suppress(Stuck):
                isolation = Isolation(case, x.name, partial(self.sign, moves=moves - 1))
                if (simpler := isolation.step(factor)) is not None:
                    return self.sign(self.settled(lambda c: c.normal(simpler), moves), moves - 1)
        for root in self.roots(factor):
            self.side_of(root)
        afresh = case.within(case.setting)
        for sign in (1, -1):
            wanted = Signs({sign})
            if afresh.has(factor, wanted) or has_signs_by_calculus(afresh, factor, wanted):
                return sign
        raise Stuck

    def roots(self, factor: Poly) -> Iterator[Poly]:
        for guess in (*likely_roots(self.outer, factor, self.x), ZERO, ONE):
            with suppress(Obstacle):
                root = self.outer.normal(guess.term)
                if is_zero(self.outer.normal(substitute(factor.term, {self.x.name: root.term}))):
                    yield root

    def side_of(self, point: Poly) -> int:
        """1 if the cell lies above the point, -1 if below."""
        gaps = {
            side: (end - point) * side for side in (1, -1) if (end := self.end(-side)) is not None
        }
        for side, gap in gaps.items():
            if self.outer.has(gap, NONNEGATIVE):
                return side
        for gap in gaps.values():
            if not self.outer.has(gap, NEGATIVE):
                raise Split(gap.term, (NONNEGATIVE, NEGATIVE))
        raise Cut(point)
