"""Sums and products over a range: empty, written out, trimmed to 1..K, or kept whole.

A sum that is kept whole is split into monomials, factors free of the index are pulled out, deltas
are contracted, and what remains is an atom. Equal sums get the same atom, however their indices
are named or nested.
"""

from collections.abc import Iterable
from contextlib import suppress
from fractions import Fraction
from itertools import count, permutations
from math import comb

from ...semantics import deltas, terms
from ...semantics.terms import Head, Term, fresh, substitute, subtract, variable
from ..obstacles import BAD_LIMITS, Impossible, Obstacle, Split, Stuck, Undefined, inconclusive
from ..signs import NEGATIVE, NIL, NONNEGATIVE, NONPOSITIVE, NONZERO, POSITIVE, Signs, is_one_sided
from .atoms import MAX_UNROLLED, deciding_part, indicator, inverse, is_all_of_simplex, open_choice
from .case import Case
from .factors import cancelled
from .poly import (
    ONE,
    ZERO,
    Atom,
    Poly,
    atom,
    inside_of,
    monomial,
    parted,
    power_of,
    product,
    shape,
    total,
)

MAX_TRIMMED = 3
MAX_NESTED_SPLITS = 6
MAX_NESTED = 4
MAX_POWER_SUM = 12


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
    may_unroll = case.setting.unrolls or Head.ENTRY not in body.heads
    if may_unroll and size is not None and size <= MAX_UNROLLED:
        values = [normal(_at(term, first + step)) for step in range(int(size))]
        return total(values) if term.head == Head.SUM else product(values)
    may_trim = checks and term.head == Head.SUM
    if may_trim and (trimmed := _trimmed(case, term, first, last)) is not None:
        return trimmed
    index = case.index(fresh(bound.name), first.term, last.term)
    body = substitute(body, {bound.name: index})
    if term.head == Head.PRODUCT:
        return _product(case, body, index, checks)
    if not checks:
        return summed(case, normal(body), index)
    value, signs = _summand(case, body, index)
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
        return power_of(_closed(case, Head.PRODUCT, case.known(body), index))
    with suppress(Stuck, Undefined):
        return case.normal(
            terms.exp(Term(Head.SUM, (terms.log(body), index, first.term, last.term)))
        )
    factor, _ = _summand(case, body, index)
    if index.name not in factor.free:
        return case.normal(terms.power(factor.term, (last - first + 1).term))
    return power_of(_closed(case, Head.PRODUCT, factor, index))


def _summand(case: Case, body: Term, index: Term, depth: int = 0) -> tuple[Poly, Signs]:
    """One normal form for every index, even of `Abs(z[i])`, whose form varies; and its signs."""
    if depth > MAX_NESTED_SPLITS:
        raise Stuck
    if choice := open_choice(case, body, index.name):
        return _Branches(case, body, index, depth).by_value(*choice)
    try:
        value = case.normal(body)
    except Split as split:
        if index.name not in split.subject.free:
            raise
        return _Branches(case, body, index, depth).by_sign(split)
    return value, case.plain_signs(value)


class _Branches:
    def __init__(self, case: Case, body: Term, index: Term, depth: int) -> None:
        self.case, self.body, self.index, self.depth = case, body, index, depth
        self.signs = Signs()

    def branch(self, subject: Term, signs: Signs) -> Case:
        try:
            return self.case.assuming(subject, signs)
        except Split as split:
            if self.index.name in split.subject.free:
                raise Stuck from None  # outside the sum there is no index to assume things of
            raise

    def value_in(self, branch: Case) -> Poly:
        with inconclusive(Undefined):  # the branch may hold no index at all
            value, signs = _summand(branch, self.body, self.index, self.depth + 1)
        self.signs |= signs
        return self.everywhere(value.term)

    def everywhere(self, value: Term) -> Poly:
        """What was found in a branch must be defined outside it too."""
        with inconclusive(Split, Undefined):
            return self.case.normal(value)

    def by_sign(self, split: Split) -> tuple[Poly, Signs]:
        case = self.case
        _, subject = deciding_part(case, self.everywhere(split.subject))
        branches, values = {}, {}
        for part in (NONZERO, NIL) if NONZERO in split.parts else (NEGATIVE, POSITIVE, NIL):
            with suppress(Impossible):
                branches[part] = self.branch(subject.term, part)
                values[part] = self.value_in(branches[part])
        if not values:
            raise Stuck
        (_, usual), *others = values.items()
        result = usual
        for part, value in others:
            change = value - self.everywhere(branches[part].known(usual.term).term)
            result += indicator(case, subject, part) * change
        return result, self.signs

    def by_value(self, subject: Term, *choices: Term) -> tuple[Poly, Signs]:
        """Interpolate between the few values that an entry can take."""
        case = self.case
        points = list(dict.fromkeys(map(case.normal, choices)))
        if any(point.number is None for point in points):
            raise Stuck
        result = ZERO
        for point in points:
            others = (other for other in points if other != point)
            weight = product((case.normal(subject) - o) * inverse(point - o) for o in others)
            with suppress(Impossible):
                result += weight * self.value_in(self.branch(subtract(subject, point.term), NIL))
        return result, self.signs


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
    nestings = [_nested(case, flat, order) for order in permutations([*inner, index])]
    return outside * min(nestings, key=lambda poly: (poly.term.size, poly.term))


def _nested(case: Case, body: Poly, indices: tuple[Term, ...]) -> Poly:
    for index in indices:
        body = total(_innermost(case, term, index) for term in body.monomials())
    return body


def _innermost(case: Case, term: Poly, index: Term) -> Poly:
    outside, powers = parted(term, index.name)
    first, last = case.span(index)
    if not powers:
        return outside * (last - first + 1)
    body = monomial(powers)
    if place := _only_place(case, powers, index):
        return outside * at(case, body, index, place)
    if _sums_to_one(case, body, index):
        return outside
    _, degree, exponent, others = shape(body, index)
    if not others and degree in range(MAX_POWER_SUM + 1):
        if not exponent:
            return outside * (_power_sum(int(degree), last) - _power_sum(int(degree), first - 1))
        if (rate := exponent.rate_in(index)) and case.has(rate, NONZERO):
            return outside * _geometric_sum(case, int(degree), rate, first, last)
    return outside * power_of(_closed(case, Head.SUM, body, index))


def _only_place(case: Case, factors: Iterable[Term], index: Term) -> Term | None:
    """The one value of the index that a delta among the factors lets through."""
    for place in filter(None, (deltas.place_of(factor, index) for factor in factors)):
        if deltas.lies_within(
            place,
            *case.setting.spans[index],
            is_whole=lambda term: case.is_whole(case.known(term)),
            is_nonnegative=lambda term: case.has(case.known(term), NONNEGATIVE),
        ):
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


def _geometric_sum(case: Case, degree: int, rate: Poly, first: Poly, last: Poly) -> Poly:
    """The sum of k^d r^k, from the telescoping sum of (k + 1)^d r^(k + 1) - k^d r^k."""
    ratio, start, end = (
        case.known(Term(Head.EXP, ((rate * n).term,))) for n in (ONE, first, last + 1)
    )
    sums: list[Poly] = []
    for d in range(degree + 1):
        lower = total(known * comb(d, j) for j, known in enumerate(sums))
        sums.append(((last + 1) ** d * end - first**d * start - ratio * lower) * inverse(ratio - 1))
    return sums[-1]


def _closed(case: Case, head: Head, body: Poly, index: Term) -> Atom:
    """The atom of a sum or product, its index named after its depth and range alone."""
    first, last = (limit.term for limit in case.span(index))
    inner = (part.parts[1] for part in body.term.walk() if part.head in (Head.SUM, Head.PRODUCT))
    taken = {name.partition(" ")[0] for name in (*(bound.name for bound in inner), *body.free)}
    depth = next(label for n in count(1) if (label := f"'{n}") not in taken)
    bound = case.index(variable(f"{depth} {first} {last}"), first, last)
    return atom(head, at(case, body, index, bound), bound, first, last)
