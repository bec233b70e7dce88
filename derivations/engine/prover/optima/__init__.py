"""The normal form of an optimum, which is found exactly. Maxima are minima of the negative."""

from contextlib import suppress

from ...semantics.terms import OPTIMA, Head, Term
from ..algebra.case import Case
from ..algebra.poly import Poly
from ..obstacles import Impossible, Obstacle, Split, Stuck, Undefined, inconclusive
from .cells import is_stray
from .problem import Problem
from .scalars import of_few, of_whole
from .vectors import of_any_length


def optimum(case: Case, term: Term) -> Poly:
    form = closed_form(case, term)
    with inconclusive(Undefined):
        return case.normal(form)


def without_optima(case: Case, whole: Term) -> Term:
    """With closed forms for the optima that have one throughout the case."""

    def visit(term: Term) -> Term:
        if term.heads.isdisjoint(OPTIMA):
            return term
        if term.head in OPTIMA and term.free <= whole.free:
            with suppress(Obstacle, Impossible):
                return closed_form(case, term)
            return term
        return term.over(tuple(map(visit, term.parts)))

    return visit(whole)


def closed_form(case: Case, term: Term) -> Term:
    """Wherever it is defined, so is the optimum, and the two are equal."""
    if case.setting.vanishing:
        raise Stuck  # how small is small enough may depend on the unknown
    problem = Problem.of(term)
    place = term.parts[2 + len(problem.sizes) :] if term.head == Head.MINIMISER else None
    if problem.kind == "whole":
        solve = of_whole
    else:
        solve = of_few if case.setting.unrolls or not problem.sizes else of_any_length
    try:
        return solve(case, problem, place)
    except Split as split:
        if is_stray(split.subject, term.free):
            raise Stuck from None
        raise
