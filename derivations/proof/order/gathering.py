"""A polynomial in sums, rewritten as one sum so that its terms can be compared one by one."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from fractions import Fraction
from typing import TYPE_CHECKING

from ...formula import terms
from ...formula.terms import Head, Term, fresh, substitute
from ..algebra.entries import is_all_of_simplex
from ..algebra.poly import Poly, power_of, product, total
from ..algebra.powers import inverse
from ..algebra.sums import flattened

if TYPE_CHECKING:
    from ..case import Case

MAX_INDICES = 3


def gathered(case: Case, poly: Poly) -> Iterator[tuple[list[Term], Poly]]:
    """Indices, and a summand whose sum over them is the polynomial; in several ways."""
    if not any(base.head == Head.SUM for base in poly.atoms):
        return
    shared: dict[tuple[tuple[Poly, Poly], int], Term] = {}
    pieces = []
    for term in poly.monomials():
        own, flat = flattened(case, term)
        seen: Counter[tuple[Poly, Poly]] = Counter()
        renaming = {}
        for index in sorted(own, key=lambda index: _position(index, flat)):
            span = case.span(index)
            if (span, seen[span]) not in shared:
                shared[span, seen[span]] = case.index(fresh("i"), span[0].term, span[1].term)
            renaming[index.name] = shared[span, seen[span]]
            seen[span] += 1
        pieces.append((set(renaming.values()), case.known(substitute(flat.term, renaming))))
    indices = list(shared.values())
    if not 0 < len(indices) <= MAX_INDICES:
        return
    distributions = [
        name
        for name, vector in case.domain.vectors.items()
        if name in poly.free and vector.kind == "simplex"
    ]
    mixtures = [[], *([name] for name in distributions), distributions]
    bodies = (
        total(
            flat * _weight(case, [i for i in indices if i not in own], names)
            for own, flat in pieces
        )
        for names in mixtures
    )
    for body in dict.fromkeys(bodies):
        yield indices, body
        if len(indices) == 1:
            yield from ((indices, each) for each in _levelled(case, body, indices[0]))
        if len(indices) == 2 and case.span(indices[0]) == case.span(indices[1]):
            swap = {indices[0].name: indices[1], indices[1].name: indices[0]}
            yield indices, (body + case.known(substitute(body.term, swap))) * Fraction(1, 2)


def _levelled(case: Case, body: Poly, index: Term) -> Iterator[Poly]:
    """Take off a multiple of P[i] - 1/K, whose sum is 0, so that the summand is flat at 1/K."""
    if len(entries := [base for base in body.atoms if index.name in base.free]) != 1:
        return
    groups = body.by_powers_of(entries[0])
    if is_all_of_simplex(case, entries[0], [index]) and all(e in range(9) for e in groups):
        uniform = _weight(case, [index], [])
        slope = total(c * uniform ** int(e - 1) * e for e, c in groups.items() if e)
        yield body - slope * (power_of(entries[0]) - uniform)


def _position(index: Term, flat: Poly) -> int:
    """Whether the index runs over the rows or the columns of a matrix."""
    matrices = (p for p in flat.term.walk() if p.head == Head.ENTRY and len(p.parts) > 1)
    return next((p.parts.index(index) for p in matrices if index in p.parts), 0)


def _weight(case: Case, indices: list[Term], names: list[str]) -> Poly:
    """Weights that sum to 1 over the indices: the mean of these distributions, or else uniform."""
    fitting = [terms.entry(name, *indices) for name in names if _fits(case, name, indices)]
    if fitting:
        return total(map(case.known, fitting)) * Fraction(1, len(fitting))
    if len(indices) != 1:
        return product(_weight(case, [index], names) for index in indices)
    first, last = case.span(indices[0])
    return inverse(last - first + 1)


def _fits(case: Case, name: str, indices: list[Term]) -> bool:
    if len(case.domain.vectors[name].sizes) != len(indices):
        return False
    return is_all_of_simplex(case, terms.entry(name, *indices), indices)
