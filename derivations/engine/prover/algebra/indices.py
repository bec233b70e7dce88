"""The bound indices of atoms, which are named so that equal sums are spelt alike."""

from collections.abc import Collection, Mapping
from functools import lru_cache
from itertools import count

from ...semantics import terms
from ...semantics.deltas import margins
from ...semantics.terms import Head, Term, substitute, variable
from ..obstacles import Stuck
from ..signs import NONNEGATIVE
from .case import Case
from .poly import Poly, product, total


def standard_index(case: Case, label: int, like: Term, taken: Collection[str]) -> Term:
    """An index with the range of another, named after that range and the label alone."""
    first, last = (limit.term for limit in case.span(like))
    names = (f"'{n} {first} {last}" for n in count(label, 1 if label > 0 else -1))
    name = next(name for name in names if name not in taken and is_arbitrary(case, name))
    return case.index(variable(name), first, last)


def is_arbitrary(case: Case, name: str) -> bool:
    """Whether the case assumes nothing of an index, which may then stand for all its values."""
    return all(name not in fact.subject.free for fact in case.setting.facts) and all(
        name not in plain.free | value.free for plain, value in case.values.items()
    )


@lru_cache(maxsize=8192)
def level(term: Term) -> int:
    """How many indices a product of sums binds, however they are nested."""
    if term.heads.isdisjoint(terms.BINDERS):
        return 0
    levels = [level(part) for part in term.parts]
    match term:
        case Term(Head.MUL):
            return sum(levels)
        case Term(Head.POWER, (Term(Head.SUM), Term(Head.NUMBER) as exponent)):
            return levels[0] * max(int(exponent.value), 1)
    return max(levels) + (term.head in terms.BINDERS)


def spelt_alike(term: Term, names: Mapping[str, Term] | None = None) -> Term:
    """With the index of each sum named after its level, so that a copy of a sum is recognised."""
    names = names or {}
    if Head.SUM not in term.heads or term.head in terms.BINDERS - {Head.SUM}:
        return moved(term, names)
    if term.head != Head.SUM:
        return term.over(tuple(spelt_alike(part, names) for part in term.parts))
    body, bound, *limits = term.parts
    index = variable(f"'{level(term)}")
    if index == bound and term.free.isdisjoint(names):
        return term
    inside = spelt_alike(body, {**names, bound.name: index})
    return term.over((inside, index, *(spelt_alike(limit, names) for limit in limits)))


def put(case: Case, poly: Poly, places: Mapping[str, Term]) -> Poly:
    """The polynomial with each of these indices at a place in its range."""
    if poly.free.isdisjoint(places):
        return poly
    return total(
        product(
            Poly({((base, exponent),): 1})
            if base.free.isdisjoint(places)
            else case.known(terms.power(moved(base, places), terms.number(exponent)))
            for base, exponent in powers
        )
        * coefficient
        for powers, coefficient in poly.coefficients.items()
    )


def moved(term: Term, places: Mapping[str, Term]) -> Term:
    """As `substitute`, but bound names stay where they can, so that a known form is found again."""
    if term.free.isdisjoint(places):
        return term
    if term.head == Head.VARIABLE:
        return places[term.name]
    if term.head in terms.BINDERS:
        name = term.parts[1].name
        if name in places or any(name in place.free for place in places.values()):
            return substitute(term, places)
    return term.over(tuple(moved(part, places) for part in term.parts))


def subscripts_within(case: Case, among: Poly, first: Term, last: Term) -> list[Term]:
    """Those that a polynomial uses, and that surely lie in the range."""
    entries = (part for part in among.term.walk() if part.head == Head.ENTRY)
    used = {each for entry in entries for each in entry.parts if each.free <= among.free}
    return [
        each
        for each in sorted(used)
        if all(case.has(case.known(gap), NONNEGATIVE) for gap in margins(each, first, last))
    ]


def replaced(term: Term, old: Term, new: Term) -> Term:
    """With a subterm replaced, except where a name of it is bound anew."""
    if term == old:
        return new
    if old not in term or (term.head in terms.BINDERS and term.parts[1].name in old.free):
        return term
    if term.head in terms.BINDERS and term.parts[1].name in new.free:
        body, bound, *limits = term.parts
        index = terms.fresh(bound.name)
        term = term.over((substitute(body, {bound.name: terms.called(index.name)}), index, *limits))
    return term.over(tuple(replaced(part, old, new) for part in term.parts))


def with_checked_subscripts(case: Case, term: Term) -> Term:
    """For a term outside its range: a plain index, and any in a normal form, is not checked."""
    if Head.ENTRY not in term.heads:
        return term
    parts = tuple(with_checked_subscripts(case, part) for part in term.parts)
    if term.head == Head.ENTRY:
        if term.name not in case.domain.vectors:
            raise Stuck
        sizes = zip(parts, case.domain.vectors[term.name].sizes, strict=True)
        parts = tuple(Term(Head.WITHIN, (subscript, terms.ONE, size)) for subscript, size in sizes)
    return term.over(parts)
