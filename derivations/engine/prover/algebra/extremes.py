"""The greatest entry of a vector, and its place: their normal forms, and their bounds.

Shifts, positive factors and monotone functions are taken out. What remains is an atom of an array.
"""

from collections.abc import Iterator
from contextlib import suppress

from ...semantics import terms
from ...semantics.slopes import derivative
from ...semantics.terms import Head, Term, fresh, substitute
from ..obstacles import Impossible, Obstacle, Stuck
from ..signs import ANY, NONNEGATIVE, POSITIVE, is_one_sided
from .atoms import inverse
from .case import Bound, Case
from .closed_sums import closed_form
from .factors import cancelled, factored
from .indices import put, replaced, spelt_alike, subscripts_within
from .poly import ONE, Poly, atom, inside_of, power_of, total
from .summands import summand
from .sums import standardised, summed, typical_term

EXTREMES = (Head.GREATEST, Head.PLACE)
MAX_WRITTEN_OUT = 8


def extreme(case: Case, term: Term, checks: bool) -> Poly:
    """The normal form of a greatest entry or of its place."""
    result = _reduced(case, term, checks)
    if checks and term.head == Head.PLACE and Head.PLACE in result.term.heads:
        granted = (p for each in case.domain.conditions for p in _needed_places(each.test))
        if all(result != _reduced(case, place, checks) for place in granted):
            raise Stuck  # there may be a tie
    return result


def _reduced(case: Case, term: Term, checks: bool) -> Poly:
    normal = case.normal if checks else case.known
    body, bound, *limits = term.parts[0].parts
    first, last = map(normal, limits)
    count = last - first + 1
    if checks and not (case.is_whole(first) and case.is_whole(last) and case.has(count, POSITIVE)):
        raise Stuck
    if case.setting.unrolls and count.number in range(1, MAX_WRITTEN_OUT + 1):
        places = [(first + step).term for step in range(int(count.number or 0))]
        entries = {place: substitute(body, {bound.name: place}) for place in places}
        with suppress(Stuck):
            return normal(_written_out(term.head, entries))
    index = case.index(fresh(bound.name), first.term, last.term)
    body = spelt_alike(substitute(body, {bound.name: index}))
    if not checks:
        return _of_line(case, term.head, case.known(body), index)
    return _of_entries(case, term.head, body, index)


def _written_out(head: Head, entries: dict[Term, Term]) -> Term:
    def greatest(values: list[Term]) -> Term:
        return terms.call("Max", *values) if len(values) > 1 else values[0]

    if head == Head.GREATEST:
        return greatest(list(entries.values()))
    result = terms.UNKNOWN
    for place, entry in entries.items():
        others = [value for other, value in entries.items() if other != place]
        if not others:
            return terms.guard(place, entry)
        result = terms.choice(terms.compared(entry, ">", greatest(others)), place, result)
    return result


def _needed_places(term: Term) -> Iterator[Term]:
    """The places without which a term has no value."""
    if term.head == Head.PLACE:
        yield term
    elif Head.PLACE in term.heads and term.head not in terms.BINDERS:
        for part in term.parts[:1] if term.head in (Head.CHOICE, Head.SLOPE) else term.parts:
            yield from _needed_places(part)


def _of_entries(case: Case, head: Head, body: Term, index: Term) -> Poly:
    entry, _ = summand(case, body, index)
    for core in _cores(body, index):
        t = fresh("t")
        outer = replaced(body, core, t)
        if index.name in outer.free or not (side := _trend(case, head, outer, t, core, index)):
            continue
        inner = _of_line(case, head, summand(case, core, index)[0] * side, index)
        if head == Head.PLACE:
            return inner
        return case.known(substitute(outer, {t.name: (inner * side).term}))
    return _of_line(case, head, entry, index)


def _cores(term: Term, index: Term) -> Iterator[Term]:
    """Subterms through which alone the term may depend on the index, the smallest first."""
    if term.head not in (Head.ENTRY, *EXTREMES, *terms.BINDERS):
        for part in [part for part in term.parts if index.name in part.free][:1]:
            yield from _cores(part, index)
            if part.head != Head.TEST:  # a choice needs its test
                yield part


def _trend(case: Case, head: Head, function: Term, t: Term, core: Term, index: Term) -> int:
    """1 if the function rises over an interval that holds the core, -1 if it falls, else 0.

    For a place it must do so strictly, or it could make a tie.
    """
    with suppress(Obstacle, Impossible):
        _, signs = summand(case, core, index)
        inside = case.assuming(t, signs) if is_one_sided(signs) else case
        slope = inside.normal(derivative(function, t))
        for side in (1, -1):
            if inside.has(slope * side, POSITIVE if head == Head.PLACE else NONNEGATIVE):
                return side
    return 0


def _of_line(case: Case, head: Head, body: Poly, index: Term) -> Poly:
    """The body is taken as `shift + scale*core`, with a positive scale."""
    body = cancelled(body)
    varying = total(term for term in body.monomials() if index.name in term.free)
    shift, parts = body - varying, factored(varying, thorough=False)
    if not parts.scale:
        if head == Head.PLACE:
            raise Stuck
        return shift
    scale = ONE * max(parts.scale, -parts.scale)
    for factor, e in parts.factors.items():
        signs = ANY if index.name in factor.free else case.signs(factor)
        if len(signs) == 1 and 0 not in signs:
            scale *= case.known(terms.power((factor * min(signs)).term, terms.number(e)))
    core = factored(varying * case.known(terms.divide(terms.ONE, scale.term))).raised(1)
    if (test := core.lone_atom) and test.head == Head.TEST and test.name == "0":
        place = closed_form(case, core * power_of(index), index)
        if place is not None and closed_form(case, core, index) == ONE:
            return place if head == Head.PLACE else shift + scale
    core, bound = standardised(case, core, index)
    array = atom(Head.ARRAY, core, bound, *case.setting.spans[bound])
    result = power_of(atom(head, power_of(array)))
    return result if head == Head.PLACE else shift + scale * result


def entry_at(case: Case, array: Term, place: Term) -> Poly:
    return put(case, inside_of(array), {array.parts[1].name: place})


def places_in(case: Case, array: Term, among: Poly) -> list[Term]:
    """The subscripts in a polynomial at which the array has an entry too."""
    return subscripts_within(case, among, *array.parts[2:])


def extreme_bounds(case: Case, base: Term, among: Poly) -> Iterator[Bound]:
    [array] = base.parts
    if base.head == Head.PLACE:
        yield from map(Bound, (1, -1), map(case.known, array.parts[2:]))
    else:
        for place in places_in(case, array, among):
            yield Bound(1, entry_at(case, array, place))
        index, entry = typical_term(case, array)
        first, last = case.span(index)
        yield Bound(1, summed(case, entry, index) * inverse(last - first + 1))
