"""The normal form of a term that is a known number of steps from its start."""

from collections.abc import Callable

from ..semantics.recurrences import MAX_STEPS, recurrence_of, stepped_once, term_after
from ..semantics.terms import Term
from .algebra.poly import Poly
from .obstacles import BAD_SUBSCRIPT, Stuck, Undefined, inconclusive

STRIDE = 8  # earlier terms are found first, this far apart, to keep the recursion shallow


def normal_term(term: Term, normal: Callable[[Term], Poly]) -> Poly:
    """`normal` remembers its results, so each step is taken once."""
    recurrence = recurrence_of(term)
    gap = normal(term.parts[1]) - normal(recurrence.members[term.name].first)
    if gap.number is None or not -MAX_STEPS <= gap.number <= MAX_STEPS:
        raise Stuck
    steps = gap.number * recurrence.direction
    if steps < 0 or steps.denominator > 1:
        raise Undefined(BAD_SUBSCRIPT)
    if (own := term_after(term, int(steps))) != term:
        return normal(own)
    with inconclusive(Undefined):  # it may not need them
        for earlier in range(STRIDE, int(steps), STRIDE):
            normal(term_after(term, earlier))
    return normal(stepped_once(term))
