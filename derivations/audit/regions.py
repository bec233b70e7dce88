"""The symbolic opinion: a comparison is shown on each region of the domain in turn.

A condition becomes something that SymPy can assume by a change of variable: `x > a` puts
`a + u` for x, with u positive. A condition that cannot is dropped, which only widens the region.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import lru_cache

import sympy
from sympy import Expr, S

from .algebra import ANY_SIGN, NO_NUMBER, signs, vanishes
from .literal import BySign, Comparison, parts, symbols_in
from .needs import NOT_ZERO, Fact, Need
from .ordinary import CALCULUS, ordinary, put, worked_out

INFINITIES = (S.Infinity, S.NegativeInfinity)


def is_shown(test: Comparison, conditions: Sequence[Comparison]) -> bool:
    left, right = ordinary(test.left), ordinary(test.right)
    if right in INFINITIES:
        left, right = right, left
    return _holds(left, right, test.signs, _facts(conditions))


def is_met(need: Need, conditions: Sequence[Comparison]) -> bool:
    """It never arises, or it holds, or the conditions rule out the region where it would fail."""
    given = _facts(conditions)
    if any(_holds(subject, S.Zero, ANY_SIGN - its, given) for subject, its in need.facts):
        return True
    facts, failure = (*need.facts, *given), (need.subject, ANY_SIGN - need.signs)
    return any(
        _holds(need.subject, S.Zero, need.signs, each) for each in (facts, (failure, *facts))
    )


def _facts(conditions: Sequence[Comparison]) -> tuple[Fact, ...]:
    """If a product is not 0, nor are its factors."""
    facts = [(ordinary(condition.gap), condition.signs) for condition in conditions]
    products = (subject for subject, its in facts if 0 not in its and subject.is_Mul)
    powers = (factor.as_base_exp() for each in products for factor in each.args)
    return (*((base, NOT_ZERO) for base, n in powers if n.is_Rational), *facts)


@lru_cache(maxsize=4096)
def _holds(left: Expr, right: Expr, wanted: frozenset[int], facts: tuple[Fact, ...]) -> bool:
    if not (left.has(*CALCULUS) or right.has(*CALCULUS)) and _is_plain(left, right, wanted):
        return True
    fact = _next_fact(left - right if left not in INFINITIES else right, facts)
    if fact is None:
        done = worked_out(left), worked_out(right)
        return done != (left, right) and _holds(*done, wanted, facts)
    subject, allowed = fact
    others = [other for other in facts if other is not fact]
    for sign in sorted(allowed & signs(subject)):
        changes = [_pieces(subject, sign, left, right), *_change_of_variable(subject, sign)]
        sides, rest = [left, right], others
        for change in changes:
            sides = [put(side, change) for side in sides]
            rest = [(put(other, change), its) for other, its in rest]
        is_empty = not all(its & signs(other) for other, its in rest)
        if not (is_empty or _holds(*sides, wanted, tuple(rest))):
            return False
    return True


def _is_plain(left: Expr, right: Expr, wanted: frozenset[int]) -> bool:
    if left.has(*NO_NUMBER) or right.has(*NO_NUMBER):
        return wanted == {0} and left == right and left in INFINITIES
    return vanishes(left - right) if wanted == {0} else signs(left - right) <= wanted


def _next_fact(gap: Expr, facts: Sequence[Fact]) -> Fact | None:
    """A condition that bears on the gap, or else the innermost kink, with every sign open."""
    bearing = (fact for fact in facts if symbols_in(fact[0]) & symbols_in(gap))
    if smooth := [fact for fact in bearing if not fact[0].has(BySign)]:
        return min(smooth, key=lambda fact: (0 not in fact[1] or len(fact[1]) > 1, 0 in fact[1]))
    for part in parts(gap):
        if isinstance(part, BySign):
            subject = part.args[0]
            if not subject.has(BySign) and subject.free_symbols <= gap.free_symbols:
                return subject, ANY_SIGN
    return None


def _pieces(subject: Expr, sign: int, *sides: Expr) -> dict[Expr, Expr]:
    """The piece that each kink in this subject takes."""
    kinks = (part for side in sides for part in parts(side) if isinstance(part, BySign))
    turns = {subject: sign, -subject: -sign}
    return {kink: kink.args[2 + turns[kink.args[0]]] for kink in kinks if kink.args[0] in turns}


def _change_of_variable(subject: Expr, sign: int) -> Iterator[dict[Expr, Expr]]:
    """At most one, after which the subject has this sign. It reaches every such point."""
    top, bottom = sympy.together(subject).as_numer_denom()
    if len(signs(subject)) == 1 or not bottom.is_positive:
        return
    u = sympy.Dummy("u", positive=True)
    for x in sorted(top.free_symbols, key=lambda x: (bool(x.is_positive), x.sort_key())):
        slope = top.diff(x)
        if slope.has(x) or top.has(*CALCULUS) or not (slope.is_positive or slope.is_negative):
            continue
        root = -put(top, {x: S.Zero}) / slope
        side = sign if slope.is_positive else -sign
        if not x.is_positive or (side >= 0 and root.is_positive):
            yield {x: root + side * u}
            return
        if root.is_positive:  # x lies between 0 and the root
            yield {x: root / (1 + u)}
            return
