"""The signs of normal forms in one case: recorded, seen at a glance, or searched for."""

from contextlib import suppress

from ...semantics.terms import Head, Term
from ..algebra.case import Bound, Case
from ..algebra.factors import Factored, factored
from ..algebra.poly import ONE, ZERO, Poly, inside_of, power_of
from ..analysis.limits import eventual_signs
from ..budget import spend
from ..evaluator import constant_signs
from ..obstacles import Obstacle
from ..signs import (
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
from .bounds import Bounds, eliminations
from .lemmas import LEMMAS, Lemma, by_cases

# How far one search for a sign may go: polynomials visited, and lemmas within lemmas.
MAX_VISITS = 150
MAX_LEMMA_DEPTH = 4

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
        if base.head in (Head.VARIABLE, Head.ENTRY, Head.CALL):
            return self.bounded_signs(power_of(base))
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
        for lemma in LEMMAS if len(poly) > 1 else ():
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
