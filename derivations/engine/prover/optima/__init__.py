"""The normal form of an optimum, which is found exactly. Maxima are minima of the negative."""

from ...semantics.terms import Head, Term
from ..algebra.case import Case
from ..algebra.poly import Poly
from ..obstacles import Split, Stuck
from .cells import is_stray
from .problem import Problem
from .scalars import of_few, of_whole
from .vectors import of_any_length


def optimum(case: Case, term: Term) -> Poly:
    if case.setting.vanishing:
        raise Stuck  # how small is small enough may depend on the unknown
    problem = Problem.of(term)
    place = term.parts[2 + len(problem.sizes) :] if term.head == Head.MINIMISER else None
    if problem.kind == "whole":
        solve = of_whole
    else:
        solve = of_few if case.setting.unrolls or not problem.sizes else of_any_length
    try:
        return case.normal(solve(case, problem, place))
    except Split as split:
        if is_stray(split.subject, term.free):
            raise Stuck from None
        raise
