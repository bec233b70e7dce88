"""Claims about sequences: by their rules alone, by induction, or by a closed form.

Each way ends in claims without sequences, in which the terms that remain are unknown numbers.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from itertools import product
from math import prod

from ...semantics import terms
from ...semantics.domain import ANY_ENTRY, Domain
from ...semantics.linear_rules import closed_form
from ...semantics.places import constant, distance, linear, rebuilt, rewritten, shifted, tidied
from ...semantics.recurrences import expanded, recurrence_of
from ...semantics.terms import ONE, Head, Term, TooLarge, fresh, guard, substitute
from ..quantifiers import Proves
from .peeling import peeled
from .unknowns import Lemmas, identity, terms_in, with_index

CLAIM_WORK = 100_000
MAX_INSTANCES = 9  # of a hypothesis about each entry of a small vector


def by_induction(test: Term, domain: Domain, proves: Proves) -> bool:
    """`proves` is given only tests and domains that are free of sequences."""
    if Head.TERM not in test.heads:
        return False
    with suppress(TooLarge, RecursionError):
        lemmas = Lemmas(domain, proves, seeks_bounds=False)
        if _holds(test, lemmas):
            return True
        if (solved := _in_closed_form(test)) != test and _holds(solved, lemmas):
            return True
        return test.name != "0" and _holds(test, Lemmas(domain, proves, seeks_bounds=True))
    return False


def _holds(test: Term, lemmas: Lemmas) -> bool:
    domain = lemmas.domain
    return (
        _follows(test, domain, lemmas)
        or any(induction.succeeds(lemmas) for induction in _inductions(test, domain))
        or _follows(test, domain, lemmas, further=1)
    )


def _follows(
    test: Term,
    domain: Domain,
    lemmas: Lemmas,
    hypotheses: Sequence[_Hypothesis] = (),
    further: int = 0,
) -> bool:
    """By the rules, applied until the terms are the earliest that occur, or some steps further."""
    facts = [fact for hypothesis in hypotheses for fact in hypothesis.instances()]
    stated = [each.test for each in domain.conditions if Head.TERM in each.test.heads]
    goal, *known = peeled([test, *facts, *stated], further)
    for hypothesis in hypotheses:
        goal = hypothesis.applied(goal)
    if Head.TERM not in goal.heads:
        known = []
    every = [bound for hypothesis in hypotheses for bound in hypothesis.bounds()]
    return lemmas.shows(goal, domain.assuming(*known), CLAIM_WORK, every)


@dataclass(frozen=True)
class _Hypothesis:
    """A test that holds for all values of some indices, each in its span."""

    test: Term
    spans: dict[Term, tuple[Term, Term]]

    def instances(self) -> list[Term]:
        ends = [tuple(map(constant, span)) for span in self.spans.values()]
        ranges = [range(int(a), int(b) + 1) for a, b in ends if a is not None and b is not None]
        if not ends or len(ranges) < len(ends) or prod(map(len, ranges)) > MAX_INSTANCES:
            return [self.test]
        return [_tidy(self.at(self.test, [*map(terms.number, at)])) for at in product(*ranges)]

    def at(self, term: Term, subscripts: Sequence[Term]) -> Term:
        return substitute(term, {i.name: s for i, s in zip(self.spans, subscripts, strict=True)})

    def general_terms(self) -> list[Term]:
        """Those of its TERMs that are any entry: their subscripts are just its indices."""
        return [
            term
            for term in terms_in(self.test)
            if term.free <= self.test.free and list(term.parts[2:]) == list(self.spans)
        ]

    def applied(self, goal: Term) -> Term:
        """If it is an equation for a term, the goal with that term's value put in."""
        solutions = ((t, _solved(self.test.parts[0], terms.ZERO, t)) for t in self.general_terms())
        known, value = next(((t, v) for t, v in solutions if v), (None, None))
        if self.test.name != "0" or not known or not value:
            return goal

        def put(part: Term) -> Term | None:
            if part.head == Head.TERM and _is_same_term(part, known):
                return guard(self.at(value, part.parts[2:]), *part.parts[2:])
            return part if part.head == Head.RECURRENCE else None

        return rewritten(goal, put)

    def bounds(self) -> Iterator[tuple[Term, Term]]:
        """A vector term, and the test that each of its entries meets."""
        for term in self.general_terms() if self.spans else ():
            bound = rewritten(self.test, {term: ANY_ENTRY}.get)
            if Head.TERM not in bound.heads and bound.free.isdisjoint(i.name for i in self.spans):
                yield term, bound


@dataclass(frozen=True)
class _Induction:
    """The claim at each `place` from the `base` to the `end`, which is a variable of the domain.

    The domain stays as it is, so whatever it says of the end needs no second thought.
    """

    claim: _Hypothesis
    place: Term
    base: Term
    end: Term
    direction: int
    order: int  # how many places the hypothesis covers

    def at(self, place: Term) -> _Hypothesis:
        return _Hypothesis(
            _tidy(substitute(self.claim.test, {self.place.name: place})), self.claim.spans
        )

    def succeeds(self, lemmas: Lemmas) -> bool:
        domain = lemmas.domain
        for index, span in self.claim.spans.items():
            domain = with_index(domain, index, *span)
        for step in range(self.order):
            place = shifted(self.base, step * self.direction)
            reached = domain.assuming(self.in_order(place, self.end)) if step else domain
            for goal in self.at(place).instances():
                if not any(_follows(goal, reached, lemmas, further=n) for n in (0, 1)):
                    return False
        *before, last = (shifted(self.place, n * self.direction) for n in range(self.order + 1))
        between = self.in_order(self.base, self.place), self.in_order(last, self.end)
        domain = domain.assuming(*between, whole=self.place.free)
        hypotheses = list(map(self.at, reversed(before)))
        return all(_follows(g, domain, lemmas, hypotheses) for g in self.at(last).instances())

    def in_order(self, earlier: Term, later: Term) -> Term:
        gap = terms.mul(terms.number(self.direction), terms.subtract(later, earlier))
        return terms.test(tidied(gap), "+0")


def _inductions(test: Term, domain: Domain) -> Iterator[_Induction]:
    found = list(terms_in(test))
    if not found:
        return
    order = max(len(recurrence_of(term).lines(term.name)[0]) for term in found)
    sizes = {name for vector in domain.vectors.values() for s in vector.sizes for name in s.free}
    for end, direction in dict.fromkeys(_counters(test, domain)):
        if direction < 0 and end.name in sizes:
            continue  # the vectors would have to grow
        place = fresh(end.name)
        claim = _for_each_entry(_moved(test, end, place, domain), domain)
        for base in _bases(end, direction, domain)[:2]:
            for each in dict.fromkeys((order, max(order, 2) if _is_coupled(found) else order)):
                yield _Induction(claim, place, base, end, direction, each)


def _is_coupled(found: list[Term]) -> bool:
    return any(len(recurrence_of(term).members) > 1 for term in found)


def _counters(test: Term, domain: Domain) -> Iterator[tuple[Term, int]]:
    """The whole variables that say how far on a term is, and the way that leads further on."""
    ends = {p.parts[1]: p.parts[2:] for p in test.walk() if p.head in (Head.SUM, Head.PRODUCT)}
    for term in terms_in(test):
        direction, place = recurrence_of(term).direction, term.parts[1]
        far = {index.name: span[direction > 0] for index, span in ends.items()}
        for name, scale in (linear(substitute(place, far)) or {}).items():
            if name.name in domain.whole & test.free:
                yield name, direction if scale > 0 else -direction


def _bases(end: Term, direction: int, domain: Domain) -> list[Term]:
    """The whole numbers that the domain keeps the variable from passing, the nearest first."""
    bases = []
    for test in (condition.test for condition in domain.conditions):
        form = linear(test.parts[0]) or {}
        side = {"+": 1, "+0": 1, "-": -1, "0-": -1}.get(test.name, 0)
        is_whole = all(n % 1 == 0 and (v == ONE or v.name in domain.whole) for v, n in form.items())
        if is_whole and form.get(end, 0) * side == direction:
            edge = terms.subtract(end, terms.mul(terms.number(form[end]), test.parts[0]))
            bases.append(shifted(edge, 0 if "0" in test.name else direction))
    return sorted(dict.fromkeys(bases), key=lambda b: (not b.free, -direction * (constant(b) or 0)))


def _moved(term: Term, old: Term, new: Term, domain: Domain) -> Term:
    """With a new variable wherever the old one counts steps, but not where it is a length."""

    @cache
    def visit(part: Term) -> Term:
        if old.name not in part.free or part == old:
            return new if part == old else part
        if part.head == Head.TERM:
            return part.over((part.parts[0], visit(part.parts[1]), *part.parts[2:]))
        if part.head in (Head.WITHIN, Head.ARRAY):
            return part.over((visit(part.parts[0]), *part.parts[1:]))
        if part.head == Head.ENTRY and old in part.parts and part.name in domain.vectors:
            sizes = zip(part.parts, domain.vectors[part.name].sizes, strict=True)
            return part.over(tuple(Term(Head.WITHIN, (visit(s), ONE, size)) for s, size in sizes))
        return rebuilt(part, visit)

    return visit(term)


def _for_each_entry(test: Term, domain: Domain) -> _Hypothesis:
    """The claim about any entry of a vector term, in the place of that about one."""
    for term in terms_in(test):
        indices, spans = term.parts[2:], recurrence_of(term).members[term.name].spans
        names = {index.name for index in indices if index.head == Head.VARIABLE} & test.free
        elsewhere = (part.free for t in terms_in(test) for part in t.parts[:2])
        if indices and len(names) == len(indices) and all(map(names.isdisjoint, elsewhere)):
            new = {index.name: fresh(index.name) for index in indices}
            return _Hypothesis(substitute(test, new), dict(zip(new.values(), spans, strict=True)))
    return _Hypothesis(test, {})


def _tidy(test: Term) -> Term:
    return expanded(test, lambda _: False)


def _is_same_term(a: Term, b: Term) -> bool:
    return identity(a) == identity(b) and distance(a.parts[1], b.parts[1]) == 0


def _solved(side: Term, other: Term, unknown: Term) -> Term | None:
    """The value of a TERM that occurs once in an equation, among sums and products."""
    if side == unknown:
        return None if any(_is_same_term(t, unknown) for t in terms_in(other)) else other
    inner = [part for part in side.parts if unknown in terms_in(part)]
    if len(inner) != 1 or side.head not in (Head.ADD, Head.MUL, Head.GUARD, Head.SLOPE):
        return None
    rest = [part for part in side.parts if part != inner[0]]
    if side.head == Head.ADD:
        other = terms.subtract(other, terms.add(*rest))
    elif side.head == Head.MUL:
        other = terms.divide(other, terms.mul(*rest))
    elif inner[0] != side.parts[0 if side.head == Head.GUARD else 2] or len(side.parts) > 3:
        return None
    return _solved(inner[0], other, unknown)


def _in_closed_form(test: Term) -> Term:
    """Not under a limit or an integral, where a part that is undefined need not fail the proof."""

    def solve(part: Term) -> Term | None:
        if part.head == Head.TERM:
            return _in_closed_form(form) if (form := closed_form(part)) else part
        is_continuous = part.head in terms.BINDERS - {Head.SUM, Head.PRODUCT, Head.ARRAY}
        return part if is_continuous or Head.TERM not in part.heads else None

    return rewritten(test, solve)
