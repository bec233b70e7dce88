"""Terms of sequences as unknown numbers, once it is shown that they are defined.

That is an induction of its own: each body is defined if the terms before it are. It may need, and
can show, that all terms keep to some bounds, as those under a root must.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import dropwhile

from ...semantics import terms
from ...semantics.domain import ANY_ENTRY, Domain, VectorDomain
from ...semantics.places import distance, folded, shifted, tidied
from ...semantics.recurrences import Recurrence, recurrence_of, stepped
from ...semantics.terms import ONE, UNKNOWN, Head, Term, choice, fresh, guard, substitute, test
from ..budget import allowance
from ..claims import Claim
from ..quantifiers import Proves
from ..search.counterexamples import Refuter

LEMMA_WORK, BOUND_WORK, GLANCE_WORK = 40_000, 20_000, 1_500
_DISCRETE = (Head.SUM, Head.PRODUCT, Head.ARRAY)
# Each implies the next. A sequence is shown to keep the first of each list that it can.
_BOUNDS = [
    [terms.compared(ANY_ENTRY, relation, terms.number(end)) for relation, end in side]
    for side in (
        [(">=", 1), (">", 0), (">=", 0), (">=", -1)],
        [("<", 0), ("<=", 0), ("<", 1), ("<=", 1)],
    )
]


@dataclass(frozen=True)
class Extent:
    """The terms are defined from the first on, up to all of these places, and keep these bounds."""

    lasts: tuple[Term, ...]
    bounds: Mapping[str, tuple[Term, ...]] = field(default_factory=dict)

    def holds(self, term: Term) -> list[Term]:
        """The tests that a TERM lies inside."""
        recurrence, place = recurrence_of(term), term.parts[1]
        first = recurrence.members[term.name].first
        tests = [recurrence.not_before(last, place) for last in self.lasts]
        return [recurrence.not_before(place, first), *tests]


class Lemmas:
    """What is known of each recurrence on one domain."""

    def __init__(self, domain: Domain, proves: Proves, *, seeks_bounds: bool) -> None:
        self.domain, self.proves, self.seeks_bounds = domain, proves, seeks_bounds
        self.extents: dict[Term, Extent | None] = {}

    def extent(self, term: Term) -> Extent | None:
        if (key := canonical(term.parts[0])) not in self.extents:
            self.extents[key] = None
            self.extents[key] = self.find(key, recurrence_of(term))
        return self.extents[key]

    def find(self, key: Term, recurrence: Recurrence) -> Extent | None:
        plain = Extent(tuple(dict.fromkeys(self.lasts(recurrence))))
        self.extents[key] = plain
        is_defined = self.all_defined(recurrence, plain)
        if is_defined and not self.seeks_bounds:
            return plain
        hopes = {name: self.kept_by_starts(recurrence, name) for name in recurrence.members}
        while any(side for sides in hopes.values() for side in sides):
            bounds = {n: tuple(side[0] for side in sides if side) for n, sides in hopes.items()}
            self.extents[key] = extent = replace(plain, bounds=bounds)
            broken = [
                side
                for name, sides in hopes.items()
                for side in sides
                if side and not self.all_keep(recurrence, name, extent, side[0], BOUND_WORK)
            ]
            if not broken:
                return extent if is_defined or self.all_defined(recurrence, extent) else None
            for side in broken:
                del side[0]
        return plain if is_defined else None

    def lasts(self, recurrence: Recurrence) -> Iterator[Term]:
        """Where the vectors and other sequences end that the rules read as they go."""
        for part in recurrence.term.walk():
            place = part.parts[0] if part.parts else part
            ends: tuple[Term, ...] = ()
            if part.head == Head.WITHIN:
                ends = (part.parts[2 if recurrence.direction > 0 else 1],)
            elif part.head == Head.TERM and recurrence.place.name in part.parts[1].free:
                place, ends = part.parts[1], self.ends_of(part, recurrence.direction)
            if (offset := distance(place, recurrence.place)) is not None:
                steady = (end for end in ends if end.free <= recurrence.term.free)
                yield from (shifted(end, -offset) for end in steady)

    def ends_of(self, term: Term, direction: int) -> tuple[Term, ...]:
        inner = recurrence_of(term)
        if inner.direction != direction:
            return (inner.members[term.name].first,)
        return extent.lasts if (extent := self.extent(term)) else ()

    def kept_by_starts(self, recurrence: Recurrence, name: str) -> list[list[Term]]:
        """Bounds that one number keeps cannot contradict each other, and may be assumed."""
        start, domain = self.any_entry(recurrence, name, recurrence.members[name].first)

        def is_kept(bound: Term) -> bool:
            return self.shows(
                substitute(bound, {ANY_ENTRY.name: stepped(start)}), domain, BOUND_WORK
            )

        return [list(dropwhile(lambda bound: not is_kept(bound), side)) for side in _BOUNDS]

    def all_defined(self, recurrence: Recurrence, extent: Extent) -> bool:
        defined = test(Term(Head.GUARD, (ONE, ANY_ENTRY)), "+")
        members = recurrence.members
        return all(self.all_keep(recurrence, n, extent, defined, LEMMA_WORK) for n in members)

    def all_keep(
        self, recurrence: Recurrence, name: str, extent: Extent, bound: Term, work: int
    ) -> bool:
        place = fresh("t")
        term, domain = self.any_entry(recurrence, name, place)
        domain = domain.assuming(*extent.holds(term), whole=place.free)
        return self.shows(substitute(bound, {ANY_ENTRY.name: stepped(term)}), domain, work)

    def any_entry(self, recurrence: Recurrence, name: str, place: Term) -> tuple[Term, Domain]:
        """What the domain says of terms is left out: it would be read with what is to be shown."""
        plain = [each for each in self.domain.conditions if Head.TERM not in each.test.heads]
        domain, indices = replace(self.domain, conditions=plain), []
        for span in recurrence.members[name].spans:
            indices.append(fresh("i"))
            domain = with_index(domain, indices[-1], *span)
        return recurrence.at(name, place, *indices), domain

    def shows(
        self, goal: Term, domain: Domain, work: float, every: Sequence[tuple[Term, Term]] = ()
    ) -> bool:
        """`every` has TERMs, each with a test that is known to hold of all its entries."""
        unknowns = _Unknowns(self, [goal, *(each.test for each in domain.conditions)], every)
        goal = unknowns.replaced(goal)
        if Head.TERM in goal.heads:
            return False
        domain = unknowns.domain(domain)
        with allowance(work):
            return not _fails_at_a_glance(goal, domain) and self.proves(goal, domain)
        return False


def _fails_at_a_glance(goal: Term, domain: Domain) -> bool:
    """Most attempts are false of unknown numbers, and a failed proof is slow to give up."""
    refuter = Refuter(Claim(goal.parts[0], terms.ZERO, (goal,)), domain)
    with allowance(GLANCE_WORK):
        refuter.glance()
    return refuter.failure is not None and not refuter.failure.undefined


def with_index(domain: Domain, index: Term, first: Term, last: Term) -> Domain:
    return domain.assuming(*terms.comparisons([first, index, last], ("<=", "<=")), whole=index.free)


class _Unknowns:
    """The names that stand for the terms in one proof."""

    def __init__(
        self, lemmas: Lemmas, wholes: list[Term], every: Sequence[tuple[Term, Term]]
    ) -> None:
        self.lemmas = lemmas
        self.names: dict[tuple[Term, ...], str] = {}
        self.facts: list[Term] = []
        self.vectors: dict[str, VectorDomain] = {}
        self.every = [(identity(term), term.parts[1], bound) for term, bound in every]
        self.free = frozenset().union(*(whole.free for whole in wholes))
        self.summed = {
            part.parts[1].name
            for whole in wholes
            for part in whole.walk()
            if part.head in _DISCRETE
        }
        # A sequence that is summed over is one vector, and any other has a name for each term.
        self.listed = {
            identity(term)
            for whole in wholes
            for term in terms_in(whole)
            if not term.parts[1].free <= self.free
        }

    def domain(self, domain: Domain) -> Domain:
        """What cannot be said of the unknowns is left out, which only widens the domain."""
        conditions = [replace(each, test=self.replaced(each.test)) for each in domain.conditions]
        conditions = [each for each in conditions if Head.TERM not in each.test.heads]
        vectors = domain.vectors | self.vectors
        return replace(domain, conditions=conditions, vectors=vectors).assuming(*self.facts)

    def replaced(self, term: Term) -> Term:
        if Head.TERM not in term.heads:
            return term
        if term.head != Head.TERM:
            is_continuous = term.head in terms.BINDERS and term.head not in _DISCRETE
            if term.head == Head.SLOPE:
                term = term.over((term.parts[0], terms.ZERO, *term.parts[2:]))
            elif is_continuous and any(term.parts[1].name in t.free for t in terms_in(term)):
                return term
            return folded(term, self.replaced)
        system, place, *subscripts = term.parts
        term = term.over((system, *map(self.replaced, (place, *subscripts))))
        if not (extent := self.lemmas.extent(term)):
            return term
        place = term.parts[1]
        value = guard(self.unknown(term, extent), Term(Head.WITHIN, (place, place, place)))
        for inside in extent.holds(term):
            value = folded(choice(inside, value, UNKNOWN), lambda part: part)
        return value

    def unknown(self, term: Term, extent: Extent) -> Term:
        system, place, *subscripts = term.parts
        place, spans = tidied(place), recurrence_of(term).members[term.name].spans
        # An index of a sum around the term may occur in the rules too, as that of a gradient does.
        outer = [terms.variable(name) for name in sorted(system.free - self.free)]
        is_listed = identity(term) in self.listed
        key = (*identity(term), ONE if is_listed else place)
        leading = [place, *outer] if is_listed else outer
        if key not in self.names:
            name = self.names[key] = fresh(term.name).name
            known = (
                b for *own, b in self.every if own == [identity(term), place] and not is_listed
            )
            bounds = (*extent.bounds.get(term.name, ()), *known)
            if subscripts and not leading and all(first == ONE for first, _ in spans):
                self.vectors[name] = VectorDomain("reals", tuple(n for _, n in spans), bounds)
            elif (leading or subscripts) and bounds:
                sizes = tuple(fresh("n") for _ in (*leading, *subscripts))  # that say nothing
                self.vectors[name] = VectorDomain("reals", sizes, bounds)
            else:
                self.facts += [
                    substitute(b, {ANY_ENTRY.name: terms.variable(name)}) for b in bounds
                ]
        return terms.called(self.names[key])(*leading, *subscripts)


def terms_in(term: Term) -> Iterator[Term]:
    """The TERMs, except those in the rules of others."""
    seen, waiting = set(), [term]
    while waiting:
        part = waiting.pop()
        if Head.TERM in part.heads and part.head != Head.RECURRENCE and part not in seen:
            seen.add(part)
            waiting += reversed(part.parts)
            if part.head == Head.TERM:
                yield part


def identity(term: Term) -> tuple[Term, Term]:
    """Equal for the terms of one sequence, however often it was read."""
    return canonical(term.parts[0]), terms.variable(term.name)


@lru_cache(maxsize=4096)
def canonical(term: Term, depth: int = 0) -> Term:
    """With its arithmetic done, and its bound variables named after their depth."""
    if term.head not in terms.BINDERS:
        return folded(term, lambda part: canonical(part, depth))
    body, bound, *limits = term.parts
    name = f"'{depth} bound"
    body = canonical(substitute(body, {bound.name: terms.called(name)}), depth + 1)
    return term.over((body, terms.variable(name), *(canonical(each, depth) for each in limits)))
