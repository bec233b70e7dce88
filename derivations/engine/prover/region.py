"""A case made from its facts, and the signs that normal forms take in it.

Equations are solved, and the other facts give signs and bounds. Any other sign is seen at a glance
or searched for.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from ..semantics.terms import Head, Term
from .algebra.case import Bound, Case, Fact, Setting
from .algebra.equations import solution
from .algebra.factors import Factored, factored, is_zero
from .algebra.poly import ONE, ZERO, Poly, inside_of, power_of
from .algebra.waves import by_waves, is_wave, wave_signs
from .analysis.averages import by_averages
from .analysis.bounds import Bounds, eliminations
from .analysis.lemmas import LEMMAS, Lemma, by_cases
from .analysis.limits import eventual_signs
from .analysis.universals import stated_signs
from .analysis.wholes import by_remainders, by_rounding
from .budget import spend
from .evaluator import constant_signs
from .matrices import quadratic_signs
from .normal import Normaliser
from .obstacles import Impossible, Obstacle, Split, Stuck, Undefined
from .signs import (
    ANY,
    NIL,
    NONNEGATIVE,
    NONZERO,
    POSITIVE,
    Signs,
    is_one_sided,
    is_strict,
    of_product,
    of_sum,
    raised,
    scaled,
    sign_of,
)

# How far one search for a sign may go: polynomials visited, and lemmas within lemmas.
MAX_VISITS = 150
MAX_LEMMA_DEPTH = 4

_LEMMAS = (by_waves, by_rounding, quadratic_signs, *LEMMAS, by_remainders)
_FIXED = {Head.EXP: POSITIVE, Head.PI: POSITIVE, Head.TEST: NONNEGATIVE, Head.POWER: NONZERO}


class Knowledge(Case):
    def forget(self) -> None:
        """Start with no sign and no bound."""
        self.bounds = Bounds(self)
        self.records: dict[Poly, Signs] = {}
        self.atoms: dict[Term, Signs] = {}
        self.searched: set[Poly] = set()
        self.visited: dict[Poly, frozenset[Term]] = {}
        self.visits_left = 0
        self.depth = 0

    def recorded(self, poly: Poly) -> Signs:
        scale, primitive = poly.primitive
        return scaled(self.records.get(primitive, ANY), scale)

    def record(self, poly: Poly, signs: Signs) -> None:
        scale, primitive = poly.primitive
        self.records[primitive] = self.records.get(primitive, ANY) & scaled(signs, scale)
        if (lone := primitive.lone_atom) in self.atoms:
            self.atoms[lone] &= self.records[primitive]

    def learn(self, poly: Poly, signs: Signs) -> Poly:
        if signs != ANY and poly.number is None:
            self.record(poly, signs)
        return ZERO if self.recorded(poly) == NIL else poly

    def bounds_on(self, base: Term, among: Poly) -> list[Bound]:
        return self.bounds.on(base, among)

    def note(self, poly: Poly, signs: Signs) -> None:
        if poly.number is not None:
            return
        self.record(poly, signs)
        parts = factored(poly, thorough=False)
        unsigned = [f for f in parts.factors if not is_strict(self.plain_signs(f))]
        if 0 not in signs:
            for factor in unsigned:
                self.record(factor, NONZERO)
        if parts.is_trivial and parts.factors:
            unsigned = list(parts.factors)
        if len(unsigned) == 1 and parts.factors[unsigned[0]] % 2 == 1:
            [factor] = unsigned
            rest = (raised(self.plain_signs(f), e) for f, e in parts.factors.items() if f != factor)
            own = scaled(of_product([signs, *rest]), parts.scale)
            self.record(factor, own)
            self.bounds.add(factor, self.recorded(factor))
        elif not unsigned:
            self.bounds.add(poly, signs)
        self.atoms.clear()
        self.searched.clear()
        self.visited.clear()

    def plain_signs(self, poly: Poly) -> Signs:
        if (value := poly.number) is not None:
            return Signs({sign_of(value)})
        spend(len(poly) / 2)
        termwise = of_sum(
            scaled(of_product(raised(self.atom_signs(base), e) for base, e in powers), coefficient)
            for powers, coefficient in poly.coefficients.items()
        )
        return termwise if len(termwise) == 1 else termwise & self.recorded(poly)

    def atom_signs(self, base: Term) -> Signs:
        if base not in self.atoms:
            signs = _FIXED.get(base.head, ANY) & self.records.get(Poly({((base, 1),): 1}), ANY)
            self.atoms[base] = signs  # what follows may ask again
            if len(signs) > 1:
                signs &= self._atom_signs(base)
            self.atoms[base] = signs
        return self.atoms.get(base, ANY)

    def _atom_signs(self, base: Term) -> Signs:
        if is_wave(base) and base.free:
            return self.bounded_signs(power_of(base)) & wave_signs(self, base)
        if base.head in (Head.VARIABLE, Head.ENTRY, Head.PLACE, Head.CALL, Head.UNSPECIFIED):
            return self.bounded_signs(power_of(base))
        if base.head == Head.GREATEST:
            return self.signs(self.bounds.any_term_of(base.parts[0])[1])
        if base.head == Head.LOG:
            return self.signs(inside_of(base) - 1)
        if base.head == Head.GUARD:
            return self.signs(inside_of(base))
        if base.head in (Head.SUM, Head.PRODUCT):
            signs = self.signs(self.bounds.any_term_of(base)[1])
            if base.head == Head.SUM:
                return signs if is_one_sided(signs) else ANY
            return signs if signs <= NONNEGATIVE else signs | NONZERO
        return ANY

    def bounded_signs(self, poly: Poly) -> Signs:
        outer, self.visits_left = self.visits_left, MAX_VISITS
        try:
            return self.search(poly, frozenset())
        finally:
            self.visits_left = outer

    def signs(self, poly: Poly) -> Signs:
        signs = self.plain_signs(poly)
        if len(signs) <= 1 or poly in self.searched or self.depth > 2 * MAX_LEMMA_DEPTH:
            return signs
        self.searched.add(poly)
        self.depth += 1
        try:
            signs &= self._thorough_signs(poly)
        finally:
            self.depth -= 1
        self.record(poly, signs)
        return signs

    def _thorough_signs(self, poly: Poly) -> Signs:
        vanishing = self.setting.vanishing
        if vanishing and vanishing.name in poly.free:
            return eventual_signs(self, poly)
        if (stated := stated_signs(self, poly)) != ANY:
            self.record(poly, stated)
            if len(stated) == 1:
                return stated
        if len(signs := stated & self.by_lemma(by_averages, poly)) <= 1:
            return signs
        return signs & self._derived_signs(poly)

    def _derived_signs(self, poly: Poly) -> Signs:
        parts = factored(poly)
        if not parts.scale:
            return NIL
        if not poly.free and (signs := constant_signs(poly.term)) != ANY:
            return signs
        if parts.factors != {poly.primitive[1]: 1}:
            each = (raised(self.factor_signs(f), e) for f, e in parts.factors.items())
            signs = scaled(of_product(each), parts.scale)
            if len(signs) > 1:
                signs &= self._signs_as_product(parts)
            return signs if len(signs) <= 1 else signs & self.by_lemma(by_cases, poly)
        signs = self.bounded_signs(poly)
        for lemma in _LEMMAS if len(poly) > 1 else ():
            if len(signs) > 1:
                signs &= self.by_lemma(lemma, poly)
        return signs

    def _signs_as_product(self, parts: Factored) -> Signs:
        """a/b and a^3*b have the signs that a*b is known to have. Other factors keep their own."""
        odd, rest = ONE, []
        for factor, e in parts.factors.items():
            if e % 2 == 1 and not is_strict(self.factor_signs(factor)):
                odd, e = odd * factor, e - 1
            if e:
                rest.append(raised(self.factor_signs(factor), e))
        return scaled(of_product([self.recorded(odd), *rest]), parts.scale)

    def by_lemma(self, lemma: Lemma, poly: Poly) -> Signs:
        with suppress(Obstacle):
            return lemma(self, poly) if self.depth <= MAX_LEMMA_DEPTH else ANY
        return ANY

    def factor_signs(self, factor: Poly) -> Signs:
        lone = factor.lone_atom
        if lone and lone.head == Head.GUARD:
            return self.atom_signs(lone)
        self.depth -= 1  # factoring is no lemma
        try:
            return self.signs(factor)
        finally:
            self.depth += 1

    def search(self, poly: Poly, eliminated: frozenset[Term]) -> Signs:
        """Replace one atom after another by its bounds, until the signs are plain."""
        signs = self.plain_signs(poly)
        if len(signs) <= 1 or self.visits_left <= 0:
            return signs
        if poly in self.visited and self.visited[poly] <= eliminated:
            return signs  # what that visit found is on record
        self.visits_left -= 1
        self.visited[poly] = eliminated
        signs &= self._searched_signs(poly, eliminated)
        self.record(poly, signs)
        if self.visits_left <= 0:
            self.visited.pop(poly, None)  # cut short, so worth another visit
        return signs

    def _searched_signs(self, poly: Poly, eliminated: frozenset[Term]) -> Signs:
        if not poly.free:
            return constant_signs(poly.term)
        parts = factored(poly, thorough=False)
        if parts.factors != {poly.primitive[1]: 1}:
            each = (raised(self.search(f, eliminated), e) for f, e in parts.factors.items())
            return scaled(of_product(each), parts.scale)
        signs = self.plain_signs(poly)
        for found in eliminations(self, poly, eliminated, self.search):
            if len(signs := signs & found) <= 1:
                break
        return signs


class Region(Knowledge):
    """Making one raises Impossible if its facts clash, and Split if one of them needs that."""

    def __init__(self, setting: Setting) -> None:
        super().__init__(setting)
        self.may_clash = not all(fact.is_given for fact in setting.facts)
        while not self._take_in_facts(setting.facts):
            pass
        self.setting = setting
        self._learn_of_means()

    def _learn_of_means(self) -> bool:
        """Whether that is news."""
        is_news = bool(self.domain.ledger.averages) and not self.knows_means
        if is_news:
            self.knows_means = True
            self.searched.clear()
        return is_news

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
        self.knows_means = False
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
            if len(obstacles) == len(waiting) and not self._learn_of_means():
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
        if not fact.is_given:
            signs &= stated_signs(self, subject)
        if not signs or (self.may_clash and not signs & self.bounded_signs(subject)):
            raise Impossible
        if is_strict(signs) and not fact.is_given and self.is_whole(subject):
            nearest = subject - min(signs)
            if min(signs) not in self.bounded_signs(nearest):  # as k < 1 leaves a count only 0
                subject, signs = nearest, NIL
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

    def _reluctance(self, unknown: Term) -> tuple[bool, bool, bool, str]:
        """Solve for a mean, then a real, then a whole number, and for the innermost index first."""
        serial = unknown.name.partition("'")[2]
        newest_first = str(10**12 - int(serial)) if serial.isdigit() else "~"
        is_ordinary = unknown.name not in self.domain.ledger.averages
        is_entry = unknown.head != Head.VARIABLE
        return is_ordinary, self.is_whole_atom(unknown), is_entry, newest_first + unknown
