"""Infinite sums, as the limits of partial sums that have a closed form."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from ...formula import terms
from ...formula.terms import INFINITY, Head, Term, infinite_sign
from ..algebra.poly import Poly
from ..obstacles import Split, Stuck, Undefined
from ..signs import POSITIVE
from .limits import NotApproachable, one_sided_limit

if TYPE_CHECKING:
    from ..case import Case


def series(case: Case, term: Term) -> Poly:
    """If the closed form has a limit along the reals, it has that limit along the integers."""
    body, bound, first, last = term.parts
    if infinite_sign(first) > 0 or infinite_sign(last) < 0:
        raise Stuck
    if infinite_sign(first):
        # Each half of a sum over all the integers must converge by itself.
        turn = terms.ZERO if infinite_sign(last) else last
        mirrored = terms.substitute(body, {bound.name: terms.negative(bound)})
        below = series(case, term.over((mirrored, bound, terms.negative(turn), INFINITY)))
        if not infinite_sign(last):
            return below
        return below + series(case, term.over((body, bound, terms.ONE, last)))
    count = terms.fresh("n")
    domain = replace(case.domain, whole=case.domain.whole | {count.name})
    counting = type(case)(replace(case.setting.assuming(count, POSITIVE), domain=domain))
    try:
        partial = counting.normal(term.over((body, bound, first, terms.add(first, count)))).term
    except (Split, Undefined) as obstacle:
        if isinstance(obstacle, Split) and obstacle.subject.free <= term.free:
            raise
        raise Stuck from None
    if any(
        p.head in (Head.SUM, Head.PRODUCT, Head.TEST) and count.name in p.free
        for p in partial.walk()
    ):
        raise Stuck
    try:
        return one_sided_limit(case, partial, count, INFINITY, -1)
    except NotApproachable:
        raise Stuck from None
