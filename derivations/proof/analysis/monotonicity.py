"""Inequalities by calculus: f(x) - f(a) has the sign of (x - a) f'(t), for t between a and x."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction

from ...formula import terms
from ...formula.slopes import derivative
from ...formula.terms import INFINITY, Head, Term, infinite_sign, substitute, subtract
from ..algebra.poly import ONE, ZERO, Poly, constant, power_of
from ..algebra.solving import likely_roots
from ..budget import allowance
from ..case import Case
from ..obstacles import Impossible, Obstacle
from ..signs import NIL, NONZERO, Signs, scaled
from .limits import one_sided_limit

MAX_ORDER = 3
WORK_PER_VARIABLE = 60_000


def has_signs_by_calculus(case: Case, poly: Poly, wanted: Signs, order: int = 1) -> bool:
    if wanted >= NONZERO or not poly.term.heads.isdisjoint((Head.TEST, Head.PRODUCT)):
        return False
    for x in _real_variables(case, poly, only_newest=order > 1):
        with suppress(Obstacle), allowance(WORK_PER_VARIABLE):
            for anchor in dict.fromkeys(_anchors(case, poly, x)):
                with suppress(Obstacle):
                    if _holds_around(case, poly, x, anchor, wanted, order):
                        return True
    return False


def _real_variables(case: Case, poly: Poly, only_newest: bool) -> list[Term]:
    names = sorted(poly.free - case.domain.vectors.keys())
    names.sort(key=lambda name: name.partition("'")[2])
    variables = [x for x in map(terms.variable, names) if not case.is_whole(power_of(x))]
    return variables[-1:] if only_newest else variables


def _anchors(case: Case, poly: Poly, x: Term) -> Iterator[Term]:
    """Where the extreme value is likely to be."""
    slope = case.normal(derivative(poly.term, x))
    points = [*likely_roots(case, slope, x), ZERO, ONE, constant(Fraction(1, 2))]
    points += [bound.value for bound in case.knowledge.bounds.on(x, poly)]
    yield from (point.term for point in points if x.name not in point.free)
    yield from (other for other in _real_variables(case, poly, False) if other != x)
    yield from (INFINITY, terms.negative(INFINITY))


def _holds_around(case: Case, poly: Poly, x: Term, anchor: Term, wanted: Signs, order: int) -> bool:
    if not infinite_sign(anchor):
        case.normal(anchor)
    for sign in [-infinite_sign(anchor)] if infinite_sign(anchor) else (0, 1, -1):
        with suppress(Impossible):
            part = case
            if not infinite_sign(anchor):
                part = case.assuming(subtract(x, anchor), Signs({sign}))
            if sign == 0 and not part.has(part.known(poly.term), wanted):
                return False
            if sign and not _holds_beside(part, poly, x, anchor, sign, wanted, order):
                return False
    return True


def _holds_beside(
    case: Case, poly: Poly, x: Term, anchor: Term, side: int, wanted: Signs, order: int
) -> bool:
    t = terms.fresh("t")
    function = substitute(poly.term, {x.name: t})
    start = case.signs(one_sided_limit(case, function, t, anchor, side))
    if not start <= wanted | NIL:
        return False
    needed = scaled(wanted | NIL if start <= wanted else wanted, side)
    setting = case.setting.assuming(subtract(x, t), Signs({side}))
    if not infinite_sign(anchor):
        setting = setting.assuming(subtract(t, anchor), Signs({side}))
    between = Case(setting)
    slope = between.normal(derivative(function, t))
    return between.has(slope, needed) or (
        order < MAX_ORDER and has_signs_by_calculus(between, slope, needed, order + 1)
    )
