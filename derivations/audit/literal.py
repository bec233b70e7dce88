"""SymPy expressions in which nothing cancels, so that `x/x` still divides by `x`."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import sympy
from sympy import Expr, S

UNDEFINED = sympy.Symbol("(undefined)")

# The signs of `left - right` for which a relation holds.
_SIGNS = {"=": {0}, "!=": {-1, 1}, "<": {-1}, "<=": {-1, 0}, ">": {1}, ">=": {0, 1}}
SIGNS = {operator: frozenset(signs) for operator, signs in _SIGNS.items()}


class BySign(sympy.Function):
    """`BySign(d, a, b, c)` is a, b or c as d is below, at or above 0. It is the only kink."""

    is_real = True

    @classmethod
    def eval(cls, subject: Expr, below: Expr, at: Expr, above: Expr) -> Expr | None:
        if subject is S.NaN:
            return subject
        possible = [
            (below, subject.is_extended_negative),
            (at, subject.is_zero),
            (above, subject.is_extended_positive),
        ]
        values = {value for value, may_be in possible if may_be is not False}
        return values.pop() if len(values) == 1 else None

    def _eval_derivative(self, x: Expr) -> Expr:
        subject, *values = self.args
        below, at, above = (value.diff(x) for value in values)
        # Where the pieces meet, no piece alone tells the slope.
        return BySign(subject, below, S.NaN if subject.has(x) else at, above)

    def _eval_evalf(self, _precision: int) -> None:
        return None


class Slope(Expr):
    """`Slope(f, t, a)` is the derivative of f by t, at t = a."""

    is_commutative = True


class Provided(Expr):
    """`Provided(f, a)` is f, wherever a is defined too."""

    is_commutative = True


@dataclass(frozen=True)
class Comparison:
    left: Expr
    operator: str
    right: Expr

    @cached_property
    def gap(self) -> Expr:
        return subtract(self.left, self.right)

    @property
    def signs(self) -> frozenset[int]:
        return SIGNS[self.operator]


def add(*terms: Expr) -> Expr:
    return _joined(sympy.Add, terms)


def multiply(*factors: Expr) -> Expr:
    return _joined(sympy.Mul, factors)


@lru_cache(maxsize=16384)
def _joined(operation: Any, operands: tuple[Expr, ...]) -> Expr:
    return operation(*operands, evaluate=all(operand.is_Number for operand in operands))


def negate(x: Expr) -> Expr:
    return multiply(S.NegativeOne, x)


def subtract(left: Expr, right: Expr) -> Expr:
    return add(left, negate(right))


def power(base: Expr, exponent: Expr) -> Expr:
    return sympy.Pow(base, exponent, evaluate=False)


def divide(top: Expr, bottom: Expr) -> Expr:
    is_safe = bottom.is_Rational and bottom != 0
    return multiply(top, 1 / bottom if is_safe else power(bottom, S.NegativeOne))


@lru_cache(maxsize=4096)
def exp(x: Expr) -> Expr:
    return sympy.exp(x, evaluate=False)


@lru_cache(maxsize=4096)
def log(x: Expr) -> Expr:
    return sympy.log(x, evaluate=False)


def choose(condition: Comparison, value: Expr, otherwise: Expr) -> Expr:
    gap = condition.gap
    values = [value if sign in condition.signs else otherwise for sign in (-1, 0, 1)]
    return BySign(gap, *values, evaluate=bool(gap.is_Rational))


def provided(value: Expr, needed: Expr) -> Expr:
    is_implied = needed.is_Rational or (needed.is_Symbol and needed != UNDEFINED)
    return value if is_implied else Provided(value, needed)


def parts(expression: Expr) -> Iterator[Expr]:
    """The expression and all inside it. What is shared comes once."""
    waiting, seen = [expression], {expression}
    while waiting:
        yield (part := waiting.pop())
        waiting += (new := [each for each in dict.fromkeys(part.args) if each not in seen])
        seen.update(new)


@lru_cache(maxsize=16384)
def symbols_in(expression: Expr) -> frozenset[Expr]:
    """Bound ones too."""
    if expression.is_Symbol:
        return frozenset({expression})
    return frozenset().union(*map(symbols_in, expression.args))
