"""Sums of normal forms over an index with a range that is not empty.

A sum is split into monomials, factors free of the index are pulled out, deltas are contracted,
and what remains is an atom. Equal sums get the same atom, however their indices are named or
nested.
"""

from __future__ import annotations

from fractions import Fraction
from itertools import count, permutations
from math import comb

from ...formula.terms import Head, Rational, Term, fresh, substitute, variable
from ..signs import NONNEGATIVE, NONZERO
from .atoms import inverse, is_all_of_simplex
from .case import Case
from .factors import cancelled
from .poly import ONE, ZERO, Atom, Poly, atom, inside_of, monomial, parted, power_of, total

MAX_NESTED = 4
MAX_POWER_SUM = 12


def summed(case: Case, body: Poly, index: Term) -> Poly:
    return total(_summed_monomial(case, term, index) for term in cancelled(body).monomials())


def at(case: Case, poly: Poly, index: Term, place: Term) -> Poly:
    """The polynomial at a place that lies in the index's range."""
    return case.known(substitute(poly.term, {index.name: place}))


def opened(case: Case, total_atom: Term) -> tuple[Term, Poly]:
    """A new index, and the body of a sum or product atom at it.

    Reason about this, not the atom's own body: other atoms share its bound name, so what a case
    assumed of one term would be taken to hold of all their terms.
    """
    _, bound, first, last = total_atom.parts
    index = case.index(fresh("i"), first, last)
    return index, at(case, inside_of(total_atom), bound, index)


def flattened(case: Case, term: Poly, name: str | None = None) -> tuple[list[Term], Poly]:
    """A monomial as one sum over several indices; with a name, only the sums that mention it."""
    indices: list[Term] = []
    while len(term) == 1 and len(indices) < MAX_NESTED:
        [(powers, coefficient)] = term.coefficients.items()
        names = {name, *(index.name for index in indices)}
        inner = [
            base
            for base, exponent in powers
            if base.head == Head.SUM and exponent >= 1 and exponent.denominator == 1
            if name is None or not names.isdisjoint(base.free)
            if all(names.isdisjoint(limit.free) for limit in base.parts[2:])
        ]
        if not inner:
            break
        index, body = opened(case, inner[0])
        indices.append(index)
        term = monomial({b: e - (b == inner[0]) for b, e in powers}, coefficient) * body
    return indices, term


def _summed_monomial(case: Case, term: Poly, index: Term) -> Poly:
    outside, powers = parted(term, index.name)
    inner, flat = flattened(case, monomial(powers), index.name)
    if not inner or len(inner) >= MAX_NESTED:
        return _innermost(case, term, index)
    nestings = [nested(case, flat, order) for order in permutations([*inner, index])]
    return outside * min(nestings, key=lambda poly: (poly.term.size, poly.term))


def nested(case: Case, body: Poly, indices: tuple[Term, ...]) -> Poly:
    for index in indices:
        body = total(_innermost(case, term, index) for term in body.monomials())
    return body


def _innermost(case: Case, term: Poly, index: Term) -> Poly:
    outside, powers = parted(term, index.name)
    first, last = case.span(index)
    if not powers:
        return outside * (last - first + 1)
    body = monomial(powers)
    if (place := _only_place(case, powers, index)) is not None:
        return outside * at(case, body, index, place.term)
    if _sums_to_one(case, body, index):
        return outside
    degree = powers.get(index, 0)
    if len(powers) == 1 and degree in range(1, MAX_POWER_SUM + 1):
        return outside * (_power_sum(int(degree), last) - _power_sum(int(degree), first - 1))
    if (geometric := _geometric_sum(case, powers, index)) is not None:
        return outside * geometric
    return outside * power_of(closed(case, Head.SUM, body, index))


def _only_place(case: Case, powers: dict[Term, Rational], index: Term) -> Poly | None:
    """The one value of the index that a delta among the factors lets through."""
    first, last = case.span(index)
    for base in powers:
        if (
            base.head == Head.TEST
            and base.name == "0"
            and (line := inside_of(base).linear_in(index))
        ):
            slope, offset = line
            if slope.number in (1, -1) and index.name not in offset.free:
                place = -offset * slope
                is_inside = all(case.has(gap, NONNEGATIVE) for gap in (place - first, last - place))
                if is_inside and case.is_whole(place):
                    return place
    return None


def _sums_to_one(case: Case, body: Poly, index: Term) -> bool:
    indices, lone = [index], body.lone_atom
    while lone and lone.head == Head.SUM:
        indices.append(lone.parts[1])
        lone = inside_of(lone).lone_atom
    return lone is not None and is_all_of_simplex(case, lone, indices)


def _power_sum(degree: int, last: Poly) -> Poly:
    """1^degree + ... + last^degree, from the telescoping sum of (k + 1)^(d + 1) - k^(d + 1)."""
    sums: list[Poly] = []
    for d in range(degree + 1):
        lower = total(known * comb(d + 1, j) for j, known in enumerate(sums))
        sums.append(((last + 1) ** (d + 1) - ONE - lower) * Fraction(1, d + 1))
    return sums[-1]


def _geometric_sum(case: Case, powers: dict[Term, Rational], index: Term) -> Poly | None:
    """The sum of k^d r^k, from the telescoping sum of (k + 1)^d r^(k + 1) - k^d r^k."""
    rate, degree = ZERO, powers.get(index, 0)
    for base, exponent in powers.items():
        line = inside_of(base).linear_in(index) if base.head == Head.EXP else None
        if line and index.name not in line[0].free:
            rate += line[0] * exponent
        elif base != index:
            return None
    if degree not in range(MAX_POWER_SUM + 1) or not case.has(rate, NONZERO):
        return None
    first, last = case.span(index)
    ratio, start, end = (
        case.known(Term(Head.EXP, ((rate * n).term,))) for n in (ONE, first, last + 1)
    )
    sums: list[Poly] = []
    for d in range(int(degree) + 1):
        lower = total(known * comb(d, j) for j, known in enumerate(sums))
        sums.append(((last + 1) ** d * end - first**d * start - ratio * lower) * inverse(ratio - 1))
    return sums[-1]


def closed(case: Case, head: Head, body: Poly, index: Term) -> Atom:
    """The atom of a sum or product, its index named after its depth and range alone."""
    first, last = (limit.term for limit in case.span(index))
    inner = (part.parts[1] for part in body.term.walk() if part.head in (Head.SUM, Head.PRODUCT))
    taken = {name.partition(" ")[0] for name in (*(bound.name for bound in inner), *body.free)}
    depth = next(label for n in count(1) if (label := f"'{n}") not in taken)
    bound = case.index(variable(f"{depth} {first} {last}"), first, last)
    return atom(head, at(case, body, index, bound), bound, first, last)
