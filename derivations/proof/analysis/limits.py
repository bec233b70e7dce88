"""Limits, by putting the variable a vanishing distance from its target."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from ...formula import terms
from ...formula.terms import Head, Term, fresh, infinite_sign, substitute
from ..algebra.factoring import is_zero
from ..algebra.poly import Poly
from ..obstacles import Obstacle, Split, Stuck, Undefined
from ..signs import NONZERO, POSITIVE
from .growth import Growth

if TYPE_CHECKING:
    from ..case import Case


class NotApproachable(Undefined):
    """The function has no values on this side of the point."""


def limit(case: Case, term: Term) -> Poly:
    body, bound, point = term.parts
    if infinite_sign(point) or term.name:
        side = -infinite_sign(point) or (1 if term.name == "+" else -1)
        return one_sided_limit(case, body, bound, point, side)
    values = []
    for side in (1, -1):
        with suppress(NotApproachable):
            values.append(one_sided_limit(case, body, bound, point, side))
    if not values:
        raise Undefined("the function has no values near the point")
    if is_zero(values[0] - values[-1]):
        return values[0]
    if case.has(values[0] - values[-1], NONZERO):
        raise Undefined("the limits from the two sides differ")
    raise Stuck


def one_sided_limit(case: Case, body: Term, bound: Term, point: Term, side: int) -> Poly:
    """As the bound variable comes to the point from above (side 1) or from below (-1)."""
    if case.setting.vanishing:
        raise Stuck
    t, toward = fresh("t"), terms.number(side)

    def along(near: Term) -> Poly:
        return case.known(_as_it_vanishes(case, substitute(body, {bound.name: near}), t).term)

    if not infinite_sign(point):
        return along(terms.add(case.normal(point).term, terms.mul(toward, t)))
    with suppress(Stuck):
        return along(terms.divide(terms.negative(toward), t))
    return along(terms.mul(toward, terms.log(t)))  # exponentials become powers of t


def _as_it_vanishes(case: Case, body: Term, t: Term) -> Poly:
    positive = case.setting.assuming(t, POSITIVE)
    if not body.heads.isdisjoint((Head.INTEGRAL, Head.LIMIT)):
        # These must be found for each t, and not only for those that are small enough.
        try:
            body = type(case)(positive).normal(body).term
        except Obstacle:
            raise Stuck from None
    close = type(case)(replace(positive, vanishing=t))
    try:
        try:
            function = close.normal(body)
        except Undefined as undefined:
            raise NotApproachable(undefined.reason) from None
        return Growth(close).limit(function)
    except Split as split:
        if t.name in split.subject.free:
            raise Stuck from None
        raise
