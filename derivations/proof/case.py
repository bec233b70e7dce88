"""A part of the domain, cut out by facts, and all that is known to hold throughout it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ..formula.domain import Domain
from ..formula.terms import Head, Term
from .algebra.factoring import factored, is_zero
from .algebra.normal import Normaliser
from .algebra.poly import ZERO, Poly, power_of
from .algebra.solving import solution
from .budget import spend
from .obstacles import Impossible, Obstacle, Split, Stuck, Undefined
from .order.knowledge import Knowledge
from .signs import ANY, NIL, NONZERO, Signs


@dataclass(frozen=True)
class Fact:
    subject: Term
    signs: Signs
    is_given: bool = False  # then it also says that the subject is defined


@dataclass(frozen=True)
class Setting:
    domain: Domain
    spans: dict[Term, tuple[Term, Term]]  # of bound indices; shared by all cases of a claim
    facts: tuple[Fact, ...] = ()
    unrolls: bool = False  # whether sums over vectors of fixed length are written out
    is_thorough: bool = False  # whether the sign of every factor and log is searched for
    vanishing: Term | None = None  # a positive variable that is as small as need be

    def assuming(self, subject: Term, signs: Signs) -> Setting:
        return replace(self, facts=(*self.facts, Fact(subject, signs)))


class Case:
    """Making one raises Impossible if its facts clash, and Split if one of them needs that."""

    def __init__(self, setting: Setting) -> None:
        self.setting = setting
        self.domain = setting.domain
        self.unrolls = setting.unrolls
        self.values: dict[Term, Term] = {}
        self.may_clash = not all(fact.is_given for fact in setting.facts)
        while not self._take_in_facts(setting.facts):
            pass
        self.setting = setting

    def assuming(self, subject: Term, signs: Signs) -> Case:
        return Case(self.setting.assuming(subject, signs))

    def signs(self, poly: Poly) -> Signs:
        """A set that holds every sign the polynomial takes."""
        return self.knowledge.signs(poly)

    def plain_signs(self, poly: Poly) -> Signs:
        """The same, from what can be seen at a glance."""
        return self.knowledge.plain_signs(poly)

    def signs_in_passing(self, poly: Poly) -> Signs:
        return self.signs(poly) if self.setting.is_thorough else self.plain_signs(poly)

    def has(self, poly: Poly, wanted: Signs) -> bool:
        return self.plain_signs(poly) <= wanted or self.signs(poly) <= wanted

    def learn(self, poly: Poly, signs: Signs) -> Poly:
        """Remember signs that the polynomial's origin shows but its form may hide."""
        if signs != ANY and poly.number is None:
            self.knowledge.record(poly, signs)
        return ZERO if self.knowledge.recorded(poly) == NIL else poly

    def note(self, poly: Poly, signs: Signs) -> None:
        """Remember signs, and the bounds that they put on atoms."""
        self.knowledge.note(poly, signs)

    def value_of(self, plain: Term) -> Poly:
        return self.known(self.values[plain]) if plain in self.values else power_of(plain)

    def is_fixed(self, subject: Term, choices: Sequence[Term]) -> bool:
        try:
            return any(
                self.plain_signs(self.normal(subject) - self.normal(c)) == NIL for c in choices
            )
        except Obstacle:
            return True

    def index(self, bound: Term, first: Term, last: Term) -> Term:
        self.setting.spans[bound] = first, last
        return bound

    def span(self, index: Term) -> tuple[Poly, Poly]:
        first, last = self.setting.spans[index]
        return self.known(first), self.known(last)

    def is_whole(self, poly: Poly) -> bool:
        return all(
            coefficient.denominator == 1
            and all(
                e > 0 and e.denominator == 1 and self._is_whole_atom(base) for base, e in powers
            )
            for powers, coefficient in poly.coefficients.items()
        )

    def _is_whole_atom(self, base: Term) -> bool:
        if base.head != Head.VARIABLE:
            return base.head == Head.TEST
        return base.name in self.domain.whole or base in self.setting.spans

    def _take_in_facts(self, facts: Sequence[Fact]) -> bool:
        """False if an equation was solved, since everything must then be read again.

        Reading a fact may cut the case finer. The parts know only the facts read before it,
        or they would read it again without end.
        """
        self.setting = replace(self.setting, facts=())
        self.normal = Normaliser(self, checks=True)
        self.known = Normaliser(self, checks=False)
        self.knowledge = Knowledge(self)
        waiting = sorted(facts, key=lambda fact: (fact.signs != NIL, fact.subject.size))
        while waiting:
            obstacles: dict[Fact, Obstacle] = {}
            for fact in waiting:
                spend(5)
                try:
                    if self._take_in(fact):
                        return False
                    self.setting = replace(self.setting, facts=(*self.setting.facts, fact))
                except Obstacle as obstacle:
                    if isinstance(obstacle, Undefined) and fact.is_given:
                        raise Impossible from None
                    obstacles[fact] = obstacle
            if len(obstacles) == len(waiting):
                for found in obstacles.values():
                    if isinstance(found, Split):
                        raise found
                break  # facts that cannot be read are left out, which only widens the case
            waiting = list(obstacles)
        self.normal.done.clear()
        self.known.done.clear()
        return True

    def _take_in(self, fact: Fact) -> bool:
        """True if the fact fixed the value of a variable or an entry."""
        subject = self.normal(fact.subject)
        is_simple = len(subject.atoms) == 1 or fact.is_given
        signs = fact.signs & (self.plain_signs(subject) if is_simple else self.signs(subject))
        if not signs or (self.may_clash and not signs & self.knowledge.bounded_signs(subject)):
            raise Impossible
        if signs == NIL and not is_zero(subject) and self._solve(subject):
            return True
        self.note(subject, signs)
        return False

    def _solve(self, subject: Poly) -> bool:
        factors = factored(subject).factors
        possible = [f for f, e in factors.items() if e > 0 and not self.has(f, NONZERO)]
        if not possible:
            raise Impossible
        if any(self.plain_signs(factor) == NIL for factor in possible):
            return False
        if len(possible) > 1:
            raise Split(possible[0].term, (NIL, NONZERO))
        [factor] = possible
        plain = {p for p in factor.term.walk() if p.head in (Head.VARIABLE, Head.ENTRY)}
        for unknown in sorted((p for p in plain if p.free <= factor.free), key=self._reluctance):
            if unknown == self.setting.vanishing:
                raise Stuck
            value = solution(self, factor, unknown)
            if value is None or (self._is_whole_atom(unknown) and not self.is_whole(value)):
                if value is not None and value.number is not None:
                    raise Impossible
                continue
            if unknown.head == Head.VARIABLE:  # entries are known by subscripts that may now change
                self.values = {k: v for k, v in self.values.items() if k.head == Head.VARIABLE}
            self.values[unknown] = value.term
            return True
        return False

    def _reluctance(self, unknown: Term) -> tuple[bool, bool, str]:
        """Solve for a real before a whole number, and for the innermost index first."""
        serial = unknown.name.partition("'")[2]
        newest_first = str(10**12 - int(serial)) if serial.isdigit() else "~"
        return self._is_whole_atom(unknown), unknown.head != Head.VARIABLE, newest_first + unknown
