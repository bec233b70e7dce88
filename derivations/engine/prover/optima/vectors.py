"""Optima over a vector of any length: entry by entry, by a multiplier, or of a quadratic."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import chain

from ...semantics import terms
from ...semantics.domain import ANY_ENTRY, VectorDomain
from ...semantics.slopes import derivative
from ...semantics.statements import for_each, is_relation
from ...semantics.terms import ONE, ZERO, Head, Term, add, fresh, mul, negative, substitute
from ...semantics.vectors import Vector
from ..algebra.case import Case, Setting
from ..algebra.equations import likely_roots
from ..algebra.isolation import Isolation, sure_sign
from ..algebra.poly import Poly, monomial, parted
from ..algebra.sums import flattened
from ..matrices import definiteness
from ..obstacles import Impossible, Obstacle, Split, Stuck, Undefined, inconclusive
from ..signs import NEGATIVE, NIL, NONNEGATIVE, NONPOSITIVE, POSITIVE, Signs, spelt, times
from .problem import Place, Problem, unwrapped
from .scalars import of_few

MAX_CUTS = 5


def of_any_length(case: Case, problem: Problem, place: Place) -> Term:
    """Why there is no optimum is left for a point to show."""
    name = problem.unknown.name
    bounds = {test: _bound_on_entries(problem, test) for test in problem.tests}
    vector = VectorDomain("reals", problem.sizes, tuple(filter(None, bounds.values())))
    domain = replace(case.domain, vectors={**case.domain.vectors, name: vector})
    constraints = [test for test, bound in bounds.items() if not bound]
    with inconclusive(Undefined, Impossible):
        inner = case.within(replace(case.setting, domain=domain))
        core, restored = unwrapped(inner, inner.normal(problem.function), name)
        try:
            answer = _Separable(inner, problem, vector.tests).solved(core, constraints, place)
        except Stuck:
            if problem.tests or len(problem.sizes) > 1:
                raise
            answer = _of_quadratic(inner, replace(problem, function=core.term), place)
        return restored(answer) if place is None else answer


def _bound_on_entries(problem: Problem, test: Term) -> Term | None:
    """The test on ANY_ENTRY, if this one asks the same of each entry by itself."""
    spans, body = for_each(test)
    name = problem.unknown.name
    used = {part for part in body.walk() if part.head == Head.ENTRY and part.name == name}
    if used != {terms.entry(name, *spans)} or tuple(spans.values()) != problem.entries.spans:
        return None
    general = substitute(body, {name: ANY_ENTRY})
    is_alike = general.free.isdisjoint(index.name for index in spans)
    return general if is_alike and is_relation(general) else None


class _Separable:
    """A sum with a term for each entry is least where each term is."""

    def __init__(self, case: Case, problem: Problem, bounds: Sequence[Term]) -> None:
        self.case, self.name, self.entries = case, problem.unknown.name, problem.entries
        self.x = fresh(self.name)
        self.indices = [case.index(fresh("i"), ONE, size) for size in problem.sizes]
        self.tests = tuple(substitute(bound, {ANY_ENTRY.name: self.x}) for bound in bounds)

    def solved(self, function: Poly, constraints: Sequence[Term], place: Place) -> Term:
        rest, term = self.by_entry(function)
        if constraints:
            rest, term = self.with_multiplier(rest, term, *constraints)
        if place is None:
            return add(rest, self.total(self.best(term, None, self.case.setting)))
        return self.at(self.best(term, (), self.case.setting), place)

    def best(self, term: Term, place: Place, setting: Setting) -> Term:
        """The optimum of one entry's term, with cases if its formula varies with the index."""
        try:
            return of_few(self.case.within(setting), Problem(term, self.x, self.tests), place)
        except Split as split:
            subject, parts = split.subject, split.parts
            if subject.free.isdisjoint(index.name for index in self.indices):
                raise
        if len(setting.facts) - len(self.case.setting.facts) >= MAX_CUTS:
            raise Stuck
        result = terms.GAP
        for part in parts:
            with suppress(Impossible):
                value = self.best(term, place, setting.assuming(subject, part))
                result = terms.choice(
                    terms.test(
                        subject, "".join("-0+"[sign + 1] for sign in sorted(part, reverse=True))
                    ),
                    value,
                    result,
                )
        return result

    def with_multiplier(
        self, rest: Term, term: Term, constraint: Term, *others: Term
    ) -> tuple[Term, Term]:
        """The least of f + m*c is that of f, if it has m*c = 0 and meets a constraint m*c <= 0."""
        case, m, allowed = self.case, fresh("m"), spelt(constraint.name)
        if others or 0 not in allowed or not is_relation(constraint):
            raise Stuck
        subject = case.normal(constraint.parts[0])
        holders = [base for base in subject.atoms if self.name in base.free]
        rootless = Isolation(case, self.name, partial(sure_sign, case)).square(subject, holders)
        offset, share = self.by_entry(case.normal(rootless) if rootless else subject)

        def excess(entry: Term) -> Poly:
            return case.known(add(offset, self.total(substitute(share, {self.x.name: entry}))))

        guesses = self.multipliers(add(term, mul(m, share)), m, excess)
        for value in guesses if allowed == NIL else chain(guesses, [ZERO]):
            penalised = add(term, mul(value, share))
            with suppress(Stuck, Undefined):
                sign = NIL if allowed == NIL else Signs({sure_sign(case, case.normal(value))})
                if times(sign, allowed) <= NONPOSITIVE:
                    best = self.best(penalised, (), case.setting)
                    if case.has(excess(best), allowed if value == ZERO else NIL):
                        return add(rest, mul(value, offset)), penalised
        raise Stuck

    def multipliers(self, term: Term, m: Term, excess: Callable[[Term], Poly]) -> Iterator[Term]:
        """Guesses, from the first-order condition."""
        for side in (POSITIVE, NEGATIVE):
            with suppress(Obstacle):
                case = self.case.assuming(m, side)
                for entry in likely_roots(case, case.known(derivative(term, self.x)), self.x):
                    yield from (root.term for root in likely_roots(case, excess(entry.term), m))

    def by_entry(self, poly: Poly) -> tuple[Term, Term]:
        """What is free of the vector, and the term of an entry x at the indices."""
        fixed = [term.term for term in poly.monomials() if self.name not in term.free]
        return add(*fixed), add(*(self.term_of(t) for t in poly.monomials() if self.name in t.free))

    def term_of(self, addend: Poly) -> Term:
        weight, powers = parted(addend, self.name)
        indices, flat = flattened(self.case, monomial(powers))
        used = {p for p in flat.term.walk() if p.head == Head.ENTRY and p.name == self.name}
        own = used.pop().parts if len(used) == 1 else ()
        spans = [self.case.span(index) for index in own if index in indices]
        if len(set(own)) < len(own) or spans != list(map(self.case.span, self.indices)):
            raise Stuck
        term = flat.term
        for index in reversed([index for index in indices if index not in own]):
            term = Term(Head.SUM, (term, index, *self.case.setting.spans[index]))
        renaming = {old.name: new for old, new in zip(own, self.indices, strict=True)}
        return mul(weight.term, substitute(term, {**renaming, self.name: self.x}))

    def at(self, term: Term, place: Sequence[Term]) -> Term:
        return substitute(term, {i.name: s for i, s in zip(self.indices, place, strict=True)})

    def total(self, term: Term) -> Term:
        return self.entries.total(lambda *place: self.at(term, place))


def _of_quadratic(case: Case, problem: Problem, place: Place) -> Term:
    """With a constant Hessian H that is semidefinite and has an inverse, it is least at -H⁻¹g."""
    name, [size], entries = problem.unknown.name, problem.sizes, problem.entries
    i, j = (case.index(fresh(letter), ONE, size) for letter in "ij")
    slope = case.normal(derivative(problem.function, entries.entry(i))).term
    curvature = case.normal(derivative(slope, entries.entry(j))).term
    if name in curvature.free:
        raise Stuck
    hessian = Vector(entries.spans * 2, lambda a, b: substitute(curvature, {i.name: a, j.name: b}))
    if not definiteness(case, hessian.array) <= NONNEGATIVE:
        raise Stuck

    def descent(k: Term) -> Term:
        return negative(substitute(slope, {i.name: k, name: ZERO}))

    def best(row: Term) -> Term:
        return entries.total(lambda k: mul(Term(Head.INVERSE, (hessian.array, row, k)), descent(k)))

    if place is not None:
        return best(*place)
    gain = entries.total(lambda k: mul(terms.HALF, descent(k), best(k)))
    return terms.subtract(substitute(problem.function, {name: ZERO}), gain)
