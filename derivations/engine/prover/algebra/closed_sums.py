"""The sums that have a closed form: through a delta, of a distribution, of powers, geometric."""

from fractions import Fraction
from itertools import product
from math import comb

from ...semantics import deltas
from ...semantics.terms import MINUS_ONE, Head, Term, exp, mul, number, power, replaced
from ..signs import NEGATIVE, NONNEGATIVE, NONZERO
from .atoms import MAX_UNROLLED, inverse, is_all_of_simplex
from .case import Case
from .indices import put
from .poly import ONE, ZERO, Poly, inside_of, shape, total

MAX_POWER_SUM = 12


def closed_form(case: Case, body: Poly, index: Term) -> Poly | None:
    """The sum of a monomial, all of whose atoms mention the index."""
    first, last = case.span(index)
    if body == ONE:
        return last - first + 1
    if (value := _through_delta(case, body, index)) is not None:
        return value
    if _sums_to_one(case, body, index):
        return ONE
    if case.setting.unrolls and (value := _last_marginal(case, body, index)) is not None:
        return value
    alternation = Term(Head.POWER, (MINUS_ONE, index))
    if any(base not in (index, alternation) and base.head != Head.EXP for base in body.atoms):
        return None
    _, degree, exponent, others = shape(body, index)
    rate, sign = exponent.rate_in(index), -1 if others.get(alternation, 0) % 2 else 1
    if rate is None or degree not in range(MAX_POWER_SUM + 1):
        return None
    if sign > 0 and not rate:
        return _power_sum(int(degree), last) - _power_sum(int(degree), first - 1)
    if sign < 0 or case.has(rate, NONZERO):
        return _geometric_sum(case, int(degree), sign, rate, first, last)
    return None


def _through_delta(case: Case, body: Poly, index: Term) -> Poly | None:
    """The one term that a delta among the factors lets through, or none."""
    span = case.setting.spans[index]
    for place in filter(None, (deltas.place_of(factor, index) for factor in body.atoms)):
        if deltas.lies_within(
            place,
            *span,
            is_whole=lambda term: case.is_whole(case.known(term)),
            is_nonnegative=lambda term: case.has(case.known(term), NONNEGATIVE),
        ):
            return put(case, body, {index.name: case.known(place).term})
        if any(case.has(case.known(gap), NEGATIVE) for gap in deltas.margins(place, *span)):
            return ZERO
    return None


def _innermost_atom(body: Poly, index: Term) -> tuple[Term | None, list[Term]]:
    """What some nested sums add up, if it is one atom, and their indices."""
    indices, lone = [index], body.lone_atom
    while lone and lone.head == Head.SUM:
        indices.append(lone.parts[1])
        lone = inside_of(lone).lone_atom
    return lone, indices


def marginal_in(case: Case, body: Poly, index: Term) -> tuple[Term, dict[int, Poly]] | None:
    """If the sum adds entries of a distribution, each once: one of them, and the size along each
    subscript that it leaves fixed."""
    lone, indices = _innermost_atom(body, index)
    table = case.domain.vectors.get(lone.name) if lone and lone.head == Head.ENTRY else None
    if not lone or not table or table.kind != "simplex":
        return None
    sizes = list(map(case.known, table.sizes))
    fixed = {n: sizes[n] for n, part in enumerate(lone.parts) if part not in indices}
    summed = [(part, size) for part, size in zip(lone.parts, sizes, strict=True) if part in indices]
    is_each_once = sorted(part for part, _ in summed) == sorted(indices)
    is_steady = all(lone.parts[n].free.isdisjoint(i.name for i in indices) for n in fixed)
    if is_each_once and is_steady and all(case.span(i) == (ONE, size) for i, size in summed):
        return lone, fixed
    return None


def _last_marginal(case: Case, body: Poly, index: Term) -> Poly | None:
    """It is 1 less the others, where they are few."""
    lone, fixed = marginal_in(case, body, index) or (None, {})
    if not lone or any(case.known(lone.parts[n]) != size or size.free for n, size in fixed.items()):
        return None
    *places, _ = product(*(range(1, int(size.number or 0) + 1) for size in fixed.values()))
    others = []
    for place in places if len(places) < MAX_UNROLLED else ():
        moved = dict(zip(fixed, map(number, place), strict=True))
        other = lone.over(tuple(moved.get(n, part) for n, part in enumerate(lone.parts)))
        summand = replaced(body.term, lone, other)
        others.append(case.known(Term(Head.SUM, (summand, index, *case.setting.spans[index]))))
    return ONE - total(others) if len(others) == len(places) else None


def _sums_to_one(case: Case, body: Poly, index: Term) -> bool:
    lone, indices = _innermost_atom(body, index)
    return lone is not None and (
        is_all_of_simplex(case, lone, indices) or _is_stochastic_row(case, lone, indices)
    )


def _is_stochastic_row(case: Case, plain: Term, indices: list[Term]) -> bool:
    matrix = case.domain.vectors.get(plain.name) if plain.head == Head.ENTRY else None
    if not matrix or matrix.kind != "stochastic":
        return False
    row, column = plain.parts
    is_whole_row = indices == [column] and case.span(column) == (ONE, case.known(matrix.sizes[1]))
    return is_whole_row and column.name not in row.free


def _power_sum(degree: int, last: Poly) -> Poly:
    """1^degree + ... + last^degree, from the telescoping sum of (k + 1)^(d + 1) - k^(d + 1)."""
    sums: list[Poly] = []
    for d in range(degree + 1):
        lower = total(known * comb(d + 1, j) for j, known in enumerate(sums))
        sums.append(((last + 1) ** (d + 1) - ONE - lower) * Fraction(1, d + 1))
    return sums[-1]


def _geometric_sum(case: Case, degree: int, sign: int, rate: Poly, first: Poly, last: Poly) -> Poly:
    """The sum of k^d r^k, from the telescoping sum of (k + 1)^d r^(k + 1) - k^d r^k."""
    ratio, start, end = (
        case.known(mul(power(number(sign), n.term), exp((rate * n).term)))
        for n in (ONE, first, last + 1)
    )
    sums: list[Poly] = []
    for d in range(degree + 1):
        lower = total(known * comb(d, j) for j, known in enumerate(sums))
        sums.append(((last + 1) ** d * end - first**d * start - ratio * lower) * inverse(ratio - 1))
    return sums[-1]
