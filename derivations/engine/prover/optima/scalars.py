"""Optima over a number, or over a vector that is short enough to be taken entry by entry."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from ...semantics import terms
from ...semantics.terms import ZERO, Head, Term, fresh, substitute
from ...semantics.vectors import Span, Value, Vector, written_out
from ..algebra.case import Case
from ..algebra.isolation import sure_sign
from ..algebra.poly import Poly, constant
from ..obstacles import Stuck, Undefined, inconclusive
from .problem import Place, Problem
from .table import Least, Piece, Stop, best, height, least, table

EMPTY = "there is no optimum, as the range is empty"
NOT_ATTAINED = "there is no optimum, as the best value is approached but never reached"
SEVERAL = "the optimum is reached at several points"

MAX_UNKNOWNS = 9
MAX_LISTED = 200  # whole numbers that are tried one by one


def of_few(case: Case, problem: Problem, place: Place) -> Term:
    shape = [int(case.normal(size).number or 0) for size in problem.sizes]
    if not 0 < math.prod(shape) <= MAX_UNKNOWNS:
        raise Stuck
    unknowns = [fresh(problem.unknown.name) for _ in range(math.prod(shape))]
    entries = _arranged(unknowns, shape)
    values = {problem.unknown.name: entries.entry if isinstance(entries, Vector) else entries}
    allowed, function = (substitute(each, values) for each in (problem.allowed, problem.function))
    found = _answer(least(case, allowed, function, unknowns), place)
    answer = _arranged(found, shape if place else ())
    return answer if isinstance(answer, Term) else answer.entry(*place or ())


def _arranged(entries: Sequence[Value], shape: Sequence[int]) -> Value:
    for size in reversed(shape):
        entries = [written_out(entries[n : n + size]) for n in range(0, len(entries), size)]
    return entries[0]


def _answer(found: Least | None, place: Place) -> list[Term]:
    if found is None or found.place is None:
        raise Undefined(NOT_ATTAINED if found else EMPTY)
    if place is not None and not found.is_unique:
        raise Undefined(SEVERAL)
    return [each.term for each in ([found.value] if place is None else found.place)]


def of_whole(case: Case, problem: Problem, place: Place) -> Term:
    """Each whole number is tried if they are few. Otherwise the function's slope tells which."""
    x = problem.unknown
    if span := _span_of_entries(problem):
        array = Term(Head.ARRAY, (terms.negative(problem.function), x, *span))
        greatest = terms.negative(Term(Head.GREATEST, (array,)))
        return greatest if place is None else Term(Head.PLACE, (array,))
    runs = _runs(case, table(case, problem.allowed, ZERO, [x]))
    if sum(run.length for run in runs) <= MAX_LISTED:
        candidates = [_tried(case, problem, point) for run in runs for point in run.points]
    else:
        with inconclusive(Undefined):  # it need have no value between the whole numbers
            runs = _runs(case, table(case, problem.allowed, problem.function, [x]))
        candidates = [_best_of(case, problem, run) for run in runs]
    return _answer(best(case, candidates), place)[0]


def _span_of_entries(problem: Problem) -> Span | None:
    """The 1..K of an index into a vector of any length."""
    x = problem.unknown
    match problem.tests:
        case _, Term(Head.TEST, (Term(Head.ADD, (_, Term(Head.MUL, (_, last)))),)):
            inside = terms.comparisons([terms.ONE, x, last], ("<=", "<="))
            if (
                list(problem.tests) == inside
                and x.name not in last.free
                and Head.ENTRY in problem.function.heads
            ):
                return terms.ONE, last
    return None


class _Run(NamedTuple):
    """The whole numbers in a row of the table. There is at least one."""

    first: Poly | None
    last: Poly | None
    row: Piece | Stop

    @property
    def length(self) -> float:
        if self.first is None or self.last is None:
            return math.inf
        return float((self.last - self.first + 1).number or math.inf)

    @property
    def points(self) -> list[Poly]:
        assert self.first is not None
        return [self.first + n for n in range(int(self.length))]


def _runs(case: Case, rows: Sequence[Piece | Stop]) -> list[_Run]:
    def floor(value: Poly) -> Poly:
        return value if case.is_whole(value) else case.normal(terms.call("floor", value.term))

    def run(row: Piece | Stop) -> _Run:
        if isinstance(row, Stop):
            return _Run(-floor(-row.point), floor(row.point), row)
        low, high = row.cell.low, row.cell.high
        first = None if low is None else floor(low) + 1
        return _Run(first, None if high is None else -floor(-high) - 1, row)

    return [
        each
        for each in (run(row) for row in rows if row.least)
        if each.first is None or each.last is None or sure_sign(case, each.last - each.first) >= 0
    ]


def _tried(case: Case, problem: Problem, point: Poly) -> Least:
    return Least(
        height(case, substitute(problem.function, {problem.unknown.name: point.term})), (point,)
    )


def _best_of(case: Case, problem: Problem, run: _Run) -> Least:
    first, last, row = run
    if isinstance(row, Piece) and row.trend:
        end = first if row.trend > 0 else last
        return Least(row.limit(-row.trend), None) if end is None else _tried(case, problem, end)
    point = next((end for end in (first, last) if end is not None), constant(0))
    is_alone = first is not None and last is not None and not sure_sign(case, last - first)
    return replace(_tried(case, problem, point), is_unique=is_alone)
