"""Sums and products over a range: empty, written out, trimmed to 1..K, or kept whole.

A sum that is kept whole is split into monomials, factors free of the index are pulled out, deltas
are contracted, and what remains is an atom. Equal sums get the same atom, however their indices
are named or nested. The range of an atom is never empty.
"""

from collections.abc import Callable, Mapping
from contextlib import suppress

from ...semantics import terms
from ...semantics.terms import Head, Rational, Term, fresh, substitute
from ...semantics.vectors import Span
from ..obstacles import BAD_LIMITS, Obstacle, Split, Stuck, Undefined
from ..signs import NONNEGATIVE, NONPOSITIVE, POSITIVE, is_one_sided
from .atoms import MAX_UNROLLED
from .case import Case
from .closed_sums import closed_form
from .factors import cancelled
from .indices import (
    is_arbitrary,
    level,
    moved,
    put,
    spelt_alike,
    standard_index,
    with_checked_subscripts,
)
from .nesting import linked_parts, outermost
from .poly import ONE, ZERO, Poly, atom, inside_of, monomial, parted, power_of, product, total
from .summands import summand

MAX_TRIMMED = 3
MAX_OPENED_POWER = 4

_WITH_CASES = (Head.CHOICE, Head.ABS, Head.MAX, Head.MIN)


def repeated(case: Case, term: Term, checks: bool) -> Poly:
    """The normal form of a sum or a product."""
    normal = case.normal if checks else case.known
    if checks and (alike := spelt_alike(term)) != term:
        return normal(alike)
    body, _, *limits = term.parts
    if any(map(terms.infinite_sign, limits)):
        raise Stuck
    first, last = map(normal, limits)
    count = last - first + 1
    if checks:
        for limit in (first, last):
            if not case.is_whole(limit):
                raise Stuck if limit.number is None else Undefined(BAD_LIMITS)
        if not case.has(count, POSITIVE):
            return _perhaps_empty(case, term, first, last)
    size = count.number
    may_unroll = case.setting.unrolls or Head.ENTRY not in body.heads
    if may_unroll and size is not None and size <= MAX_UNROLLED:
        values = [normal(_at(term, first + step)) for step in range(int(size))]
        return total(values) if term.head == Head.SUM else product(values)
    if checks and (trimmed := _trimmed(case, term, first, last)) is not None:
        return trimmed
    index, body = _indexed(case, term, (first.term, last.term), checks)
    if term.head == Head.PRODUCT:
        return _product(case, body, index, checks)
    if not checks:
        return summed(case, normal(body), index)
    value, signs = summand(case, body, index)
    result = summed(case, value, index)
    return case.learn(result, signs) if is_one_sided(signs) else result


def _indexed(case: Case, term: Term, span: Span, checks: bool) -> tuple[Term, Term]:
    """An index, and the body at it. Under a standard name, parts of it have been met before."""
    body, bound, *_ = term.parts
    if not checks and case.setting.spans.get(bound) == span and is_arbitrary(case, bound.name):
        return bound, body
    index = case.index(fresh(bound.name), *span)
    if body.heads.isdisjoint(_WITH_CASES):
        index = standard_index(case, -1, index, term.free)
    return index, moved(body, {bound.name: index})


def _at(term: Term, place: Poly) -> Term:
    return substitute(term.parts[0], {term.parts[1].name: place.term})


def _over(case: Case, term: Term, first: Poly, last: Poly) -> Poly:
    return case.normal(term.over((*term.parts[:2], first.term, last.term)))


def _varies_in_a_sum(case: Case, count: Poly) -> bool:
    """Then there is no cutting the domain into where a range is empty and where it is not."""
    return any(base in case.setting.spans for base in count.atoms)


def _perhaps_empty(case: Case, term: Term, first: Poly, last: Poly) -> Poly:
    count = last - first + 1
    if case.has(count, NONPOSITIVE):
        return ZERO if term.head == Head.SUM else ONE
    if _varies_in_a_sum(case, count) and case.has(count, NONNEGATIVE):
        for place in (first - 1, last + 1)[:: -1 if first.number is not None else 1]:
            if (widened := _widened(case, term, first, last, place)) is not None:
                return widened
    raise Split(count.term, (POSITIVE, NONPOSITIVE))


def _trimmed(case: Case, term: Term, first: Poly, last: Poly) -> Poly | None:
    """Move an end by one towards 1..K, so that sums over nearly the same range compare."""
    if last.number is not None:
        return None
    vectors = (vector for name, vector in case.domain.vectors.items() if name in term.free)
    sizes = {case.known(size) for vector in vectors for size in vector.sizes}
    early = 0 if first.number is None else 1 - first.number
    late = last.coefficients.get((), 0)
    if max(early, -early, late, -late) > MAX_TRIMMED:
        return None
    # A product is only peeled: to widen it would be to divide.
    to_size = [n for n in range(MAX_TRIMMED) if last + n in sizes and term.head == Head.SUM]
    join = total if term.head == Head.SUM else product
    if not _varies_in_a_sum(case, last - first) or case.has(last - first, POSITIVE):
        if early > 0:
            return join([case.normal(_at(term, first)), _over(case, term, first + 1, last)])
        if late > 0 and not to_size:
            return join([_over(case, term, first, last - 1), case.normal(_at(term, last))])
    if early < 0 and (widened := _widened(case, term, first, last, first - 1)) is not None:
        return widened
    if any(to_size) or (late < 0 and last not in sizes):
        return _widened(case, term, first, last, last + 1)
    return None


def _widened(case: Case, term: Term, first: Poly, last: Poly, place: Poly) -> Poly | None:
    """With one more term put in and taken out again, if that term is defined."""
    with suppress(Obstacle):
        extra = with_checked_subscripts(case, _at(term, place))
        if term.head == Head.PRODUCT:
            extra = terms.divide(terms.ONE, extra)
        taken_out = case.normal(extra)
        wider = _over(case, term, *((place, last) if place == first - 1 else (first, place)))
        return wider - taken_out if term.head == Head.SUM else wider * taken_out
    return None


def _product(case: Case, body: Term, index: Term, checks: bool) -> Poly:
    first, last = case.span(index)
    if not checks:
        return _product_atom(case, case.known(body), index)
    with suppress(Stuck, Undefined):
        return case.normal(
            terms.exp(Term(Head.SUM, (terms.log(body), index, first.term, last.term)))
        )
    factor, _ = summand(case, body, index)
    if index.name not in factor.free:
        return case.normal(terms.power(factor.term, (last - first + 1).term))
    return _product_atom(case, factor, index)


def _product_atom(case: Case, factor: Poly, index: Term) -> Poly:
    factor, bound = standardised(case, factor, index)
    return power_of(atom(Head.PRODUCT, factor, bound, *case.setting.spans[bound]))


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
    return index, put(case, inside_of(total_atom), {bound.name: index})


def typical_term(case: Case, total_atom: Term) -> tuple[Term, Poly]:
    """As `opened`, but quicker, for reasoning about one sum alone: the index may not be new."""
    bound = total_atom.parts[1]
    if is_arbitrary(case, bound.name):
        return bound, inside_of(total_atom)
    return opened(case, total_atom)


def flattened(case: Case, term: Poly) -> tuple[list[Term], Poly]:
    """A monomial as one sum over several new indices."""
    indices: list[Term] = []

    def new_index(like: Term) -> Term:
        indices.append(case.index(fresh("i"), *case.setting.spans[like]))
        return indices[-1]

    return indices, _flat(case, term, {}, new_index)


def _flat(
    case: Case, body: Poly, places: Mapping[str, Term], new_index: Callable[[Term], Term]
) -> Poly:
    if len(body) != 1:
        return put(case, body, places)
    [(powers, coefficient)] = body.coefficients.items()
    inner = [pair for pair in powers if _can_open(*pair, places)]
    others = Poly({tuple(pair for pair in powers if pair not in inner): coefficient})
    factors = [put(case, others, places)]
    for base, exponent in inner:
        bound = base.parts[1]
        for _ in range(int(exponent)):
            inside = {**places, bound.name: new_index(bound)}
            factors.append(_flat(case, inside_of(base), inside, new_index))
    return product(factors)


def _can_open(base: Term, exponent: Rational, outer: Mapping[str, Term]) -> bool:
    """Sums change places freely only if neither's range depends on the other's index."""
    return (
        base.head == Head.SUM
        and exponent in range(1, MAX_OPENED_POWER + 1)
        and all(limit.free.isdisjoint(outer) for limit in base.parts[2:])
    )


def _summed_monomial(case: Case, term: Poly, index: Term) -> Poly:
    outside, powers = parted(term, index.name)
    if not any(_can_open(*pair, {index.name: index}) for pair in powers.items()):
        return _innermost(case, term, index)
    indices: list[Term] = []

    def new_index(like: Term) -> Term:
        taken = term.free.union(each.name for each in indices)
        indices.append(standard_index(case, -1, like, taken))
        return indices[-1]

    flat = _flat(case, monomial(powers), {index.name: new_index(index)}, new_index)
    return outside * _nested(case, flat, indices)


def _nested(case: Case, body: Poly, indices: list[Term]) -> Poly:
    """The sum over indices whose ranges do not depend on each other."""
    if not indices:
        return body
    return total(_nested_monomial(case, term, indices) for term in body.monomials())


def _nested_monomial(case: Case, term: Poly, indices: list[Term]) -> Poly:
    for index in indices:
        outside, powers = parted(term, index.name)
        if (value := closed_form(case, monomial(powers), index)) is not None:
            return _nested(case, outside * value, [each for each in indices if each != index])
    factors = []
    for part, own in linked_parts(term, indices):
        tried = [_around(case, part, own, index) for index in own and outermost(case, part, own)]
        factors.append(min(tried, key=lambda poly: (poly.term.size, poly.term), default=part))
    return product(factors)


def _around(case: Case, term: Poly, indices: list[Term], outer: Term) -> Poly:
    """The outer index gets its last name first, or all that is inside would be nested again."""
    bound = standard_index(case, level(term.term) + len(indices), outer, term.free)
    inner = [index for index in indices if index != outer]
    body = _nested(case, put(case, term, {outer.name: bound}), inner)
    return total(_innermost(case, each, bound) for each in body.monomials())


def _innermost(case: Case, term: Poly, index: Term, is_named: bool = False) -> Poly:
    outside, powers = parted(term, index.name)
    body = monomial(powers)
    if (value := closed_form(case, body, index)) is not None:
        return outside * value
    named, bound = (body, index) if is_named else standardised(case, body, index)
    if named == body:
        return outside * power_of(atom(Head.SUM, body, bound, *case.setting.spans[bound]))
    return outside * total(_innermost(case, each, bound, True) for each in named.monomials())


def standardised(case: Case, body: Poly, index: Term) -> tuple[Poly, Term]:
    """The body of a binder, and its index, as they are spelt in an atom."""
    bound = standard_index(case, level(body.term) + 1, index, body.free - {index.name})
    return body if bound == index else put(case, body, {index.name: bound}), bound
