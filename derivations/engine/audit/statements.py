"""Comparisons joined by `and` and `or`, read left to right until the answer is known."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain, product
from typing import TypeAlias

from sympy import Expr, S

from .arrays import Unreadable, Value, entries, entrywise
from .expressions import Comparison, add, choose, power, provided, subtract

ARROWS = ("=>", "<=>")
_OPPOSITES = {"=": "!=", "!=": "=", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}


@dataclass(frozen=True)
class All:
    parts: tuple[Statement, ...]


@dataclass(frozen=True)
class Either:
    parts: tuple[Statement, ...]


Statement: TypeAlias = Comparison | All | Either


def compared(left: Value, operator: str, right: Value) -> list[Comparison]:
    """Arrays are equal if all their entries are."""
    pairs = entries(entrywise(lambda a, b: Comparison(a, operator, b), left, right))
    if len(pairs) == 1 or operator == "=":
        return pairs
    if operator != "!=":
        raise Unreadable
    return [Comparison(add(*(power(pair.gap, S(2)) for pair in pairs)), ">", S.Zero)]


def rounded(value: Expr, shown: Expr, unit: Expr) -> tuple[Comparison, Comparison]:
    """Halves round away from zero."""
    above = Comparison(value, ">=" if shown > 0 else ">", subtract(shown, unit / 2))
    return above, Comparison(value, "<=" if shown < 0 else "<", add(shown, unit / 2))


def at_once(comparisons: list[Comparison]) -> Statement:
    """All of them, with no value unless each has one."""
    first, *rest = comparisons
    if not rest:
        return first
    needed = add(*(each.gap for each in rest))
    return All((replace(first, left=provided(first.left, needed)), *rest))


def denial(statement: Statement) -> Statement:
    if isinstance(statement, Comparison):
        return replace(statement, operator=_OPPOSITES[statement.operator])
    return (Either if isinstance(statement, All) else All)(tuple(map(denial, statement.parts)))


def inferred(left: Statement, arrow: str, right: Statement) -> Statement:
    if arrow == "=>":
        return Either((denial(left), right))
    return Either((All((left, right)), All((denial(left), denial(right)))))


def chosen(statement: Statement, value: Expr, otherwise: Expr) -> Expr:
    """The value where the statement holds."""
    if isinstance(statement, Comparison):
        return choose(statement, value, otherwise)
    if isinstance(statement, Either):
        return chosen(denial(statement), otherwise, value)
    for part in reversed(statement.parts):
        value = chosen(part, value, otherwise)
    return value


def truth(statement: Statement) -> Expr:
    return chosen(statement, S.One, S.Zero)


def demands(statement: Statement) -> Iterator[Comparison | Either]:
    """It holds just if each of these does."""
    if isinstance(statement, All):
        yield from chain.from_iterable(map(demands, statement.parts))
    else:
        yield statement


def ways(statement: Statement) -> list[tuple[Comparison, ...]]:
    """It holds just if all the comparisons of one of these do."""
    if isinstance(statement, Comparison):
        return [(statement,)]
    parts = statement.parts
    if isinstance(statement, All):
        return [tuple(chain(*each)) for each in product(*map(ways, parts))]
    firsts = (All((*map(denial, parts[:k]), part)) for k, part in enumerate(parts))
    return [way for first in firsts for way in ways(first)]
