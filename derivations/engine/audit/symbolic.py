"""The symbolic opinion: both sides have a value, and compare so, on each region of the domain.

A condition becomes something that SymPy can assume by a change of variable: `x > a` puts
`a + u` for x, with u positive. A condition that cannot is dropped, which only widens the region.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import sympy
from sympy import Expr, S

from .algebra import ANY_SIGN, NO_NUMBER, signs, vanishes
from .expressions import (
    CALCULUS,
    SIGNS,
    UNDEFINED,
    BySign,
    Comparison,
    Slope,
    ordinary,
    parts,
    put,
    symbols_in,
    worked_out,
)

Fact = tuple[Expr, frozenset[int]]  # an ordinary expression, and the signs that it has
ZERO, NOT_ZERO, POSITIVE, NOT_NEGATIVE = (SIGNS[each] for each in ("=", "!=", ">", ">="))
INFINITIES = (S.Infinity, S.NegativeInfinity)


class Need(NamedTuple):
    """The subject must have one of these signs, wherever the facts hold."""

    subject: Expr
    signs: frozenset[int]
    facts: tuple[Fact, ...] = ()


def needs_of(*literals: Expr) -> list[Need]:
    """They are enough for a value, but ask too much of a derivative where two pieces meet.

    What depends on the variable of a limit or an integral is left to the search."""
    return list(dict.fromkeys(need for each in literals for need in _needs(each, frozenset())))


@lru_cache(maxsize=8192)
def _needs(literal: Expr, moving: frozenset[Expr]) -> tuple[Need, ...]:
    """It must also be smooth in the `moving` symbols."""
    return tuple(dict.fromkeys(_each_need(literal, moving)))


def _each_need(literal: Expr, moving: frozenset[Expr]) -> Iterator[Need]:
    moves = bool(moving and moving & symbols_in(literal))
    if literal == UNDEFINED:
        yield Need(S.One, ZERO)
    elif isinstance(literal, BySign):
        yield from _of_pieces(literal, moving)
    elif isinstance(literal, Slope):
        yield from _of_slope(literal, moving)
    elif literal.is_Mul and not moves:
        yield from _of_product(literal)
    else:
        inside = (need for part in literal.args for need in _needs(part, moving))
        if isinstance(literal, sympy.Sum):
            ranges = tuple((k - ordinary(first), NOT_NEGATIVE) for k, first, _ in literal.limits)
            inside = (need._replace(facts=(*ranges, *need.facts)) for need in inside)
        elif isinstance(literal, CALCULUS):
            inside = (need for need in inside if not _symbols(need) & _bound(literal))
        yield from inside
        if isinstance(literal, sympy.Sum | sympy.Integral):
            yield Need(ordinary(literal), ANY_SIGN)  # It converges.
        elif isinstance(literal, sympy.log):
            yield Need(ordinary(literal.args[0]), POSITIVE)
        elif literal.is_Pow and not (literal.exp.is_Integer and literal.exp.p >= 0):
            yield from _of_power(ordinary(literal.base), ordinary(literal.exp), moves)


def _symbols(need: Need) -> frozenset[Expr]:
    return symbols_in(need.subject).union(*(symbols_in(subject) for subject, _ in need.facts))


def _bound(problem: Expr) -> set[Expr]:
    return {problem.args[1]} if isinstance(problem, sympy.Limit) else set(problem.variables)


def _of_pieces(literal: Expr, moving: frozenset[Expr]) -> Iterator[Need]:
    written, *pieces = literal.args
    subject = ordinary(written)
    yield from _needs(written, moving)
    if moving & symbols_in(written):
        yield Need(subject, NOT_ZERO)
    for piece in dict.fromkeys(pieces):
        taken = frozenset(sign for sign in (-1, 0, 1) if pieces[sign + 1] == piece)
        if piece == UNDEFINED:
            yield Need(subject, ANY_SIGN - taken)
        else:
            for need in _needs(piece, moving):
                yield need._replace(facts=((subject, taken), *need.facts))


def _of_slope(literal: Expr, moving: frozenset[Expr]) -> Iterator[Need]:
    function, t, at = literal.args
    yield from _needs(at, moving)
    place = {t: ordinary(at)}
    for subject, wanted, facts in _needs(function, moving | {t}):
        yield Need(put(subject, place), wanted, tuple((put(x, place), its) for x, its in facts))


def _of_product(literal: Expr) -> Iterator[Need]:
    """A log may be of 0 if the other factors come to 0."""
    factors = _factors(literal)
    logs = [each for each in factors if isinstance(each, sympy.log)]
    others = [each for each in factors if each not in logs]
    for part in (*others, *(each.args[0] for each in logs)):
        yield from _needs(part, frozenset())
    for argument in (ordinary(each.args[0]) for each in logs):
        yield Need(argument, NOT_NEGATIVE)
        if not argument.is_positive:
            yield Need(sympy.Mul(*map(ordinary, others)), ZERO, ((argument, ZERO),))


def _factors(literal: Expr) -> list[Expr]:
    return [x for part in literal.args for x in _factors(part)] if literal.is_Mul else [literal]


def _of_power(base: Expr, exponent: Expr, moves: bool) -> Iterator[Need]:
    if not exponent.is_integer:
        yield Need(base, POSITIVE if moves else NOT_NEGATIVE)
    if moves or exponent.is_negative:
        yield Need(base, NOT_ZERO)
    else:
        yield Need(exponent, NOT_NEGATIVE, ((base, ZERO),))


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
