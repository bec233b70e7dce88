"""The symbolic opinion: a comparison is shown on each region of the domain in turn.

A condition becomes something that SymPy can assume by a change of variable: `x > a` puts
`a + u` for x, with u positive. A condition that cannot is dropped, which only widens the region.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from collections.abc import Set as AbstractSet

import sympy
from sympy import Expr

from .algebra import signs, vanishes
from .literal import BySign, Comparison, parts, symbols_in
from .ordinary import CALCULUS, ordinary, put, worked_out

Fact = tuple[Expr, AbstractSet[int]]  # an expression, and the signs that it has


def is_shown(test: Comparison, conditions: Sequence[Comparison]) -> bool:
    left, right = ordinary(test.left), ordinary(test.right)
    facts: list[Fact] = [(ordinary(condition.gap), condition.signs) for condition in conditions]
    if right.is_infinite:
        left, right = right, left
    return _holds(left, right, test.signs, facts)


def _holds(left: Expr, right: Expr, wanted: AbstractSet[int], facts: list[Fact]) -> bool:
    if not (left.has(*CALCULUS) or right.has(*CALCULUS)) and _is_plain(left, right, wanted):
        return True
    fact = _next_fact(left - right if left.is_finite is not False else right, facts)
    if fact is None:
        done = worked_out(left), worked_out(right)
        if done != (left, right):
            return _holds(*done, wanted, facts)
        return left.has(*CALCULUS) and _is_plain(left, right, wanted)
    subject, allowed = fact
    others = [other for other in facts if other is not fact]
    for sign in sorted(allowed & signs(subject)):
        changes = [_pieces(subject, sign, left, right), *_change_of_variable(subject, sign)]
        sides, rest = [left, right], others
        for change in changes:
            sides = [put(side, change) for side in sides]
            rest = [(put(other, change), its) for other, its in rest]
        if all(its & signs(other) for other, its in rest) and not _holds(
            sides[0], sides[1], wanted, rest
        ):
            return False
    return True


def _is_plain(left: Expr, right: Expr, wanted: AbstractSet[int]) -> bool:
    if left.is_infinite or right.is_infinite:
        return wanted == {0} and left == right and bool(left.is_extended_real)
    return vanishes(left - right) if wanted == {0} else signs(left - right) <= wanted


def _next_fact(gap: Expr, facts: list[Fact]) -> Fact | None:
    """A condition that bears on the gap, or else the innermost kink, with every sign open."""
    bearing = (fact for fact in facts if symbols_in(fact[0]) & symbols_in(gap))
    if smooth := [fact for fact in bearing if not fact[0].has(BySign)]:
        return min(smooth, key=lambda fact: (0 not in fact[1] or len(fact[1]) > 1, 0 in fact[1]))
    for part in parts(gap):
        if isinstance(part, BySign):
            subject = part.args[0]
            if not subject.has(BySign) and subject.free_symbols <= gap.free_symbols:
                return subject, {-1, 0, 1}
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
        root = -put(top, {x: sympy.S.Zero}) / slope
        side = sign if slope.is_positive else -sign
        if not x.is_positive or (side >= 0 and root.is_positive):
            yield {x: root + side * u}
            return
        if root.is_positive:  # x lies between 0 and the root
            yield {x: root / (1 + u)}
            return
