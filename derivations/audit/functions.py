"""The operators and functions of the formula language, as a textbook defines them."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, partial, reduce
from typing import Any, TypeAlias

from sympy import Expr, S

from .literal import (
    UNDEFINED,
    Comparison,
    add,
    choose,
    divide,
    exp,
    log,
    multiply,
    negate,
    power,
    subtract,
)


class Unreadable(Exception):
    """The formula cannot be written out at this size."""


class Vector:
    """Its entries are numbers, or the rows of a matrix. `subscripts` is None if undeclared."""

    def __init__(self, subscripts: range | None, entry: Callable[[int], Value]) -> None:
        self.subscripts = subscripts
        self._entry = cache(entry)

    @classmethod
    def of(cls, entries: list[Any], first: int = 1) -> Vector:
        return cls(range(first, first + len(entries)), lambda i: entries[i - first])

    def __getitem__(self, i: int) -> Value:
        return self._entry(i) if self.subscripts is None or i in self.subscripts else UNDEFINED


Value: TypeAlias = Expr | Vector


def entries(value: Value) -> list[Expr]:
    if not isinstance(value, Vector):
        return [value]
    if value.subscripts is None:
        raise Unreadable
    return [each for i in value.subscripts for each in entries(value[i])]


def entrywise(function: Callable[..., Expr], *values: Value) -> Value:
    lengths = {value.subscripts for value in values if isinstance(value, Vector)}
    if not lengths:
        return function(*values)
    if len(lengths) > 1:
        raise Unreadable

    def entry(i: int) -> Value:
        return entrywise(function, *(v[i] if isinstance(v, Vector) else v for v in values))

    return Vector(lengths.pop(), entry)


def _total(term: Callable[..., Expr], *vectors: Value) -> Expr:
    return add(*entries(entrywise(term, *vectors)))


def _extreme(operator: str, *values: Expr) -> Expr:
    return reduce(lambda a, b: choose(Comparison(a, operator, b), a, b), values)


def _sigma(z: Expr) -> Expr:
    return divide(S.One, add(S.One, exp(negate(z))))


def _tanh(z: Expr) -> Expr:
    square = exp(multiply(S(2), z))
    return divide(subtract(square, S.One), add(square, S.One))


def _bernoulli(p: Expr) -> Vector:
    p = choose(Comparison(p, ">", S.One), UNDEFINED, p)
    p = choose(Comparison(p, "<", S.Zero), UNDEFINED, p)
    return Vector.of([subtract(S.One, p), p], first=0)


def _softmax(z: Value) -> Value:
    return entrywise(divide, entrywise(exp, z), _total(exp, z))


def _cross_entropy(P: Value, Q: Value | None = None) -> Expr:
    return negate(_total(lambda p, q: multiply(p, log(q)), P, P if Q is None else Q))


_OF_NUMBERS: dict[str, Callable[..., Expr]] = {
    "+": add,
    "-": subtract,
    "*": multiply,
    "/": divide,
    "^": power,
    "exp": exp,
    "log": lambda x, base=None: log(x) if base is None else divide(log(x), log(base)),
    "sqrt": lambda x: power(x, S.Half),
    "sigma": _sigma,
    "tanh": _tanh,
    "Abs": lambda x: choose(Comparison(x, "<", S.Zero), negate(x), x),
    "Max": partial(_extreme, ">="),
    "Min": partial(_extreme, "<="),
    "delta": lambda i, j: choose(Comparison(i, "=", j), S.One, S.Zero),
}

FUNCTIONS: dict[str, Callable[..., Value]] = {
    **{name: partial(entrywise, function) for name, function in _OF_NUMBERS.items()},
    "Bernoulli": _bernoulli,
    "softmax": _softmax,
    "dot": partial(_total, multiply),
    "H": _cross_entropy,
    "KL": lambda P, Q: subtract(_cross_entropy(P, Q), _cross_entropy(P)),
}
