"""A case made from its facts: equations are solved, and the other facts give signs and bounds."""

from collections.abc import Sequence
from dataclasses import replace

from ..semantics.terms import Head, Term
from .algebra.case import Fact, Setting
from .algebra.equations import solution
from .algebra.factors import factored, is_zero
from .algebra.poly import Poly
from .budget import spend
from .normal import Normaliser
from .obstacles import Impossible, Obstacle, Split, Stuck, Undefined
from .order.knowledge import Knowledge
from .signs import NIL, NONZERO


class Region(Knowledge):
    """Making one raises Impossible if its facts clash, and Split if one of them needs that."""

    def __init__(self, setting: Setting) -> None:
        super().__init__(setting)
        self.may_clash = not all(fact.is_given for fact in setting.facts)
        while not self._take_in_facts(setting.facts):
            pass
        self.setting = setting

    def _start_reading(self) -> None:
        self.normal = Normaliser(self, checks=True)
        self.known = Normaliser(self, checks=False)

    def _take_in_facts(self, facts: Sequence[Fact]) -> bool:
        """False if an equation was solved, since everything must then be read again.

        Reading a fact may cut the case finer. The parts know only the facts read before it,
        or they would read it again without end.
        """
        self.setting = replace(self.setting, facts=())
        self._start_reading()
        self.forget()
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
        self._start_reading()
        return True

    def _take_in(self, fact: Fact) -> bool:
        """True if the fact fixed the value of a variable or an entry."""
        subject = self.normal(fact.subject)
        is_simple = len(subject.atoms) == 1 or fact.is_given
        signs = fact.signs & (self.plain_signs(subject) if is_simple else self.signs(subject))
        if not signs or (self.may_clash and not signs & self.bounded_signs(subject)):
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
            if value is None or (self.is_whole_atom(unknown) and not self.is_whole(value)):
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
        return self.is_whole_atom(unknown), unknown.head != Head.VARIABLE, newest_first + unknown
