"""The kinds of vector and matrix: a general one of each, and what makes an array one."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import product as places_among
from typing import Protocol

from sympy import Expr, S

from .arrays import (
    Unreadable,
    Value,
    determinant,
    entries,
    entrywise,
    filled,
    identity,
    inverse,
    product,
    square,
    transposed,
)
from .expressions import Comparison, add, divide, multiply, negate, subtract
from .statements import compared

SQUARE_KINDS = ("symmetric", "spd", "invertible", "orthogonal", "stochastic")


class Source(Protocol):
    def symbol(self, name: str, **assumptions: bool | None) -> Expr: ...
    def choice(self, name: str, options: range) -> int: ...
    def require(self, condition: Comparison) -> None: ...


def general(source: Source, name: str, kind: str, sizes: Sequence[int]) -> Value:
    """An array that is of this kind whatever its symbols and choices are, and can be any such."""

    def real(*place: int) -> Expr:
        return source.symbol(f"{name}{list(place)}", positive=None)

    def positive(*place: int) -> Expr:
        return source.symbol(f"{name}{list(place)}", positive=True)

    def shares(sizes: Sequence[int], *row: int) -> Value:
        """Any positive weights, divided by their sum."""
        weights = filled(sizes, lambda *at: S.One if at == tuple(sizes) else positive(*row, *at))
        total = add(*entries(weights))
        return entrywise(lambda weight: divide(weight, total), weights)

    def lower(i: int, j: int) -> Expr:
        return real(i, j) if i > j else S.Zero

    match kind:
        case "reals":
            return filled(sizes, real)
        case "positives":
            return filled(sizes, positive)
        case "simplex":
            return shares(sizes)
        case "onehot":
            places = list(places_among(*(range(1, size + 1) for size in sizes)))
            hot = places[source.choice(name, range(len(places)))]
            return filled(sizes, lambda *place: S(int(place == hot)))
        case "symmetric":
            return filled(sizes, lambda *place: real(*sorted(place)))
        case "spd":  # Cholesky's factors
            factor = filled(sizes, lambda i, j: positive(i, j) if i == j else lower(i, j))
            return product(factor, transposed(factor))
        case "invertible":
            array = filled(sizes, real)
            source.require(Comparison(determinant(square(array)), "!=", S.Zero))
            return array
        case "orthogonal":  # Cayley's transform of a skew matrix, with any signs on its columns
            flips = source.choice(name, range(2 ** sizes[0]))
            signs = filled(sizes, lambda _, j: S(-1 if flips >> (j - 1) & 1 else 1))
            skew = filled(sizes, lambda i, j: lower(i, j) if i >= j else negate(lower(j, i)))
            unit = identity(sizes[0])
            half = inverse(entrywise(add, unit, skew))
            return entrywise(lambda s, h, u: multiply(s, subtract(add(h, h), u)), signs, half, unit)
        case "stochastic":
            return filled(sizes[:1], lambda row: shares(sizes[1:], row))
    raise Unreadable


def requirements(array: Value, kind: str) -> Iterator[Comparison]:
    """What an array that is not a general one must meet."""
    if kind not in ("reals", "positives", "simplex", "onehot", *SQUARE_KINDS):
        raise Unreadable
    if kind in ("positives", "simplex", "stochastic"):
        yield from (Comparison(entry, ">", S.Zero) for entry in entries(array))
    if kind == "onehot":
        yield from (
            Comparison(multiply(x, subtract(x, S.One)), "=", S.Zero) for x in entries(array)
        )
    if kind in ("simplex", "onehot"):
        yield Comparison(add(*entries(array)), "=", S.One)
    if kind not in SQUARE_KINDS:
        return
    rows = square(array)
    if kind in ("symmetric", "spd"):
        yield from compared(array, "=", transposed(array))
    if kind == "spd":  # Sylvester's criterion
        corners = ([row[:k] for row in rows[:k]] for k in range(1, len(rows) + 1))
        yield from (Comparison(determinant(corner), ">", S.Zero) for corner in corners)
    if kind == "invertible":
        yield Comparison(determinant(rows), "!=", S.Zero)
    if kind == "orthogonal":
        yield from compared(product(transposed(array), array), "=", identity(len(rows)))
    if kind == "stochastic":
        yield from (Comparison(add(*row), "=", S.One) for row in rows)
