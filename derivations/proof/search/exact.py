"""Exact algebra at a point, for what intervals cannot tell: a tie, an integral or a limit."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress

from ...formula import terms
from ...formula.domain import Domain
from ...formula.terms import Term, TooLarge, substitute
from ...formula.vectors import Value, written_out
from ..algebra.poly import Poly
from ..algebra.solving import likely_roots
from ..case import Case, Setting
from ..evaluator import Array, Evaluator, Point, Scalar
from ..intervals import Interval
from ..obstacles import Impossible, Obstacle, Split, Stuck, Undefined
from ..signs import spelt

MAX_ENTRIES = 400


def exactly(term: Term, point: Point, *, checks: bool = True) -> tuple[Case, Poly]:
    """The normal form of the term with the point's values put in."""
    case = Case(Setting(Domain(), {}, unrolls=True))
    try:
        values = {name: _as_term(point[name], point) for name in term.free & point.keys()}
        return case, (case.normal if checks else case.known)(substitute(term, values))
    except (Split, Impossible, TooLarge):
        raise Stuck from None


def is_true_at(test: Term, point: Point) -> bool:
    """False also where the test is undefined or cannot be decided."""
    return bool(truth_at(test, point))


def truth_at(test: Term, point: Point) -> bool | None:
    """False also where the test is undefined, and None where it cannot be decided."""
    wanted = spelt(test.name)
    try:
        with suppress(Stuck):
            return Evaluator(point)(test) == 1
        with suppress(Stuck, Split):
            case, subject = exactly(test.parts[0], point)
            if case.has(subject, wanted):
                return True
            return None if case.signs(subject) & wanted else False
    except Undefined:
        return False
    return None


def roots_at(subject: Term, name: str, point: Point) -> list[Scalar]:
    """Values of one name that may make the subject 0, the other names being as in the point."""
    with suppress(Obstacle):
        others = {other: value for other, value in point.items() if other != name}
        case, poly = exactly(subject, others, checks=False)
        roots = likely_roots(case, poly, terms.variable(name))
        return [
            root.term if root.number is None else root.number
            for root in roots
            if not root.free and is_true_at(terms.test(root.term, "+0-"), {})  # it has a value
        ]
    return []


def _as_term(value: Scalar | Array | Interval, point: Point) -> Term | Callable[..., Term]:
    if isinstance(value, Interval) or (isinstance(value, Array) and value.count > MAX_ENTRIES):
        raise Stuck
    if not isinstance(value, Array):
        return _scalar_term(value, point)
    rows: list[Value] = [_scalar_term(entry, point) for entry in value.entries]
    rows += rows[-1:] * value.repeats
    for size in reversed(value.shape[1:]):
        rows = [written_out(rows[start : start + size]) for start in range(0, len(rows), size)]
    return written_out(rows).entry


def _scalar_term(value: Scalar, point: Point) -> Term:
    if not isinstance(value, Term):
        return terms.number(value)
    return substitute(
        value, {name: _as_term(point[name], point) for name in value.free & point.keys()}
    )
