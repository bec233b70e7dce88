"""The normal forms and the signs that the rest of the prover asks this package for."""

from contextlib import suppress

from ...semantics.terms import Head, Term
from ..algebra.case import Case
from ..algebra.factors import is_zero
from ..algebra.poly import Poly, constant, power_of
from ..obstacles import Obstacle, Split, Stuck
from ..signs import ANY, NEGATIVE, NIL, NONNEGATIVE, NONZERO, POSITIVE, Signs, spelt
from .definite import form_signs
from .entrywise import SLOT
from .index_form import HEADS, is_sum_of_squares, restated, unboxed
from .knowledge import Knowledge, knowledge_of
from .reading import Reader, Tangled
from .words import identity

MAX_READINGS = 3


def normal_form(case: Case, term: Term, checks: bool) -> Poly:
    """That of a determinant, of an entry of an inverse or a power, or of a box."""
    try:
        known = knowledge_of(case)
        if not checks and (term in known.words or term in known.traces):
            return power_of(term)
        if term.head == Head.DET and term.name:
            return _goal(known, unboxed(term), spelt(term.name))
        return _value(known, unboxed(term), checks)
    except Split as split:
        if any(name.startswith(SLOT) for name in split.subject.free - term.free):
            raise Stuck from None  # nothing may be assumed of a slot
        raise


def _value(known: Knowledge, term: Term, checks: bool) -> Poly:
    reader = Reader(known, checks)
    if term.head == Head.DET:
        return known.determinant(reader.square(term.parts[0]))
    if term.head not in (Head.SUM, Head.ENTRY, *HEADS):
        return reader.normal(restated(term))
    try:
        value = reader.number(term)
    except Tangled:
        if term.head in HEADS:
            raise
        return reader.normal(term)
    return known.case.learn(value, NONNEGATIVE) if is_sum_of_squares(term) else value


def _goal(known: Knowledge, subject: Term, wanted: Signs) -> Poly:
    """Reading may find rules that would have changed what was read before, so it is repeated."""
    case = known.case
    for _ in range(MAX_READINGS):
        revision = known.revision
        if known.is_impossible:
            return constant(min(wanted))
        residue = case.normal(restated(subject))
        if is_zero(residue) or known.revision == revision:
            break
        known.review()
    if not (is_zero(residue) or case.has(residue, wanted)):
        _ask_for_cases(known, residue)
    return residue


def _ask_for_cases(known: Knowledge, residue: Poly) -> None:
    """On the sign of a determinant that is 1 or -1, or on a coefficient that holds up a rule."""
    parts = set(residue.term.walk())
    for base in sorted(known.orientations & parts):
        raise Split(base, (POSITIVE, NEGATIVE))
    for zero in known.doubtful:
        coefficient = zero[zero.words[0]]
        if known.case.signs(coefficient) > NIL:
            raise Split(coefficient.term, (NIL, NONZERO))


def quadratic_signs(case: Case, poly: Poly) -> Signs:
    """A lemma: a quadratic form has a sign if completing the square shows one."""
    known = getattr(case, "matrices", None)
    if known is None or known.words.keys().isdisjoint(poly.atoms):
        return ANY
    return form_signs(known, identity(None, poly))


def definiteness(case: Case, array: Term) -> Signs:
    """The signs of z.T @ M @ z, for all z other than 0."""
    with suppress(Obstacle):
        known = knowledge_of(case)
        return form_signs(known, Reader(known, checks=True).square(array))
    return ANY
