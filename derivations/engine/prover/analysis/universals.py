"""The signs that a line about all entries gives to one of them, at any subscript in its range."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import product

from ...semantics.domain import ANY_ENTRY
from ...semantics.statements import for_each, is_relation
from ...semantics.terms import Head, Term, substitute
from ...semantics.vectors import Span
from ..algebra.case import Case
from ..algebra.indices import subscripts_within
from ..algebra.poly import Poly
from ..obstacles import Obstacle
from ..signs import ANY, Signs, plus, scaled, sign_of, spelt


def stated_signs(case: Case, poly: Poly) -> Signs:
    """Of a multiple of an instance, plus a number."""
    signs = ANY
    for instance in _instances(case, poly) if Head.ENTRY in poly.term.heads else ():
        with suppress(Obstacle):
            subject = case.known(instance.parts[0])
            lead = next((powers for powers in subject.coefficients if powers), None)
            if lead in poly.coefficients:
                scale = Fraction(poly.coefficients[lead]) / subject.coefficients[lead]
                if (rest := (poly - subject * scale).number) is not None:
                    signs &= plus(scaled(spelt(instance.name), scale), Signs({sign_of(rest)}))
    return signs


def _instances(case: Case, poly: Poly) -> Iterator[Term]:
    """Equations are left to the algebra of matrices, which does more with them."""
    vectors = case.domain.vectors.keys()
    entry = poly.lone_atom
    if entry and entry.head == Head.ENTRY and (vector := case.domain.vectors.get(entry.name)):
        yield from (substitute(each, {ANY_ENTRY.name: entry}) for each in vector.tests)
    for condition in case.domain.conditions:
        spans, body = for_each(condition.test)
        is_alike = vectors & body.free == vectors & poly.free
        if spans and body.name != "0" and is_relation(body) and is_alike:
            for place in product(*(_subscripts(case, poly, span) for span in spans.values())):
                yield substitute(body, {i.name: s for i, s in zip(spans, place, strict=True)})


def _subscripts(case: Case, poly: Poly, span: Span) -> list[Term]:
    with suppress(Obstacle):
        return subscripts_within(case, poly, *span)
    return []
