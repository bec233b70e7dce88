"""Sums and products over a range: empty, written out, trimmed to 1..K, or kept whole."""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING

from ...formula import terms
from ...formula.terms import Head, Term, fresh, substitute
from ..obstacles import BAD_LIMITS, Obstacle, Split, Stuck, Undefined
from ..signs import NONPOSITIVE, POSITIVE, is_one_sided
from .entries import MAX_UNROLLED
from .poly import ONE, ZERO, Poly, power_of, product, total
from .summands import summand
from .sums import closed, summed

if TYPE_CHECKING:
    from ..case import Case

MAX_TRIMMED = 3


def repeated(case: Case, term: Term, checks: bool) -> Poly:
    """The normal form of a sum or a product."""
    normal = case.normal if checks else case.known
    body, bound, *limits = term.parts
    if any(map(terms.infinite_sign, limits)):
        raise Stuck
    first, last = map(normal, limits)
    count = last - first + 1
    if checks:
        for limit in (first, last):
            if not case.is_whole(limit):
                raise Stuck if limit.number is None else Undefined(BAD_LIMITS)
        if not case.has(count, POSITIVE):
            if case.has(count, NONPOSITIVE):
                return ZERO if term.head == Head.SUM else ONE
            raise Split(count.term, (POSITIVE, NONPOSITIVE))
    size = count.number
    if size is not None and size <= MAX_UNROLLED and (case.unrolls or Head.ENTRY not in body.heads):
        values = [normal(_at(term, first + step)) for step in range(int(size))]
        return total(values) if term.head == Head.SUM else product(values)
    if (
        checks
        and term.head == Head.SUM
        and (trimmed := _trimmed(case, term, first, last)) is not None
    ):
        return trimmed
    index = case.index(fresh(bound.name), first.term, last.term)
    body = substitute(body, {bound.name: index})
    if term.head == Head.PRODUCT:
        return _product(case, body, index, checks)
    if not checks:
        return summed(case, normal(body), index)
    value, signs = summand(case, body, index)
    result = summed(case, value, index)
    return case.learn(result, signs) if is_one_sided(signs) else result


def _at(term: Term, place: Poly) -> Term:
    return substitute(term.parts[0], {term.parts[1].name: place.term})


def _trimmed(case: Case, term: Term, first: Poly, last: Poly) -> Poly | None:
    """Move an end by one towards 1..K, so that sums over nearly the same range compare."""
    sizes = [size for vector in case.domain.vectors.values() for size in vector.sizes]
    if last.number is not None or (first == ONE and last in map(case.known, sizes)):
        return None

    def over(low: Poly, high: Poly) -> Poly:
        return case.normal(term.over((*term.parts[:2], low.term, high.term)))

    early = 0 if first.number is None else 1 - first.number
    late = last.coefficients.get((), 0)
    if max(early, -early, late, -late) > MAX_TRIMMED:
        return None
    if early > 0:
        return case.normal(_at(term, first)) + over(first + 1, last)
    if late > 0:
        return over(first, last - 1) + case.normal(_at(term, last))
    with suppress(Obstacle):  # the summand need not be defined on the wider range
        if early < 0:
            return over(first - 1, last) - case.normal(_at(term, first - 1))
        if late < 0:
            return over(first, last + 1) - case.normal(_at(term, last + 1))
    return None


def _product(case: Case, body: Term, index: Term, checks: bool) -> Poly:
    first, last = case.span(index)
    if not checks:
        return power_of(closed(case, Head.PRODUCT, case.known(body), index))
    with suppress(Stuck, Undefined):
        return case.normal(
            terms.exp(Term(Head.SUM, (terms.log(body), index, first.term, last.term)))
        )
    factor, _ = summand(case, body, index)
    if index.name not in factor.free:
        return case.normal(terms.power(factor.term, (last - first + 1).term))
    return power_of(closed(case, Head.PRODUCT, factor, index))
