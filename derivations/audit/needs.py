"""What a literal expression needs in order to have a value, for algebra to show."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import sympy
from sympy import Expr, S

from .algebra import ANY_SIGN
from .literal import SIGNS, UNDEFINED, BySign, Slope, symbols_in
from .ordinary import CALCULUS, ordinary, put

Fact = tuple[Expr, frozenset[int]]  # an ordinary expression, and the signs that it has
ZERO, NOT_ZERO, POSITIVE, NOT_NEGATIVE = (SIGNS[each] for each in ("=", "!=", ">", ">="))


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
        signs = frozenset(sign for sign in (-1, 0, 1) if pieces[sign + 1] == piece)
        if piece == UNDEFINED:
            yield Need(subject, ANY_SIGN - signs)
        else:
            for need in _needs(piece, moving):
                yield need._replace(facts=((subject, signs), *need.facts))


def _of_slope(literal: Expr, moving: frozenset[Expr]) -> Iterator[Need]:
    function, t, at = literal.args
    yield from _needs(at, moving)
    place = {t: ordinary(at)}
    for subject, signs, facts in _needs(function, moving | {t}):
        yield Need(put(subject, place), signs, tuple((put(x, place), its) for x, its in facts))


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
