"""Vectors and matrices of literal expressions, and their algebra."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Any, TypeAlias

import sympy
from sympy import Expr, S

from .expressions import UNDEFINED, add, divide, multiply, negate

MAX_ENTRIES = 2000
MAX_DETERMINANT = 5  # of anything but plain numbers


class Unreadable(Exception):
    """The formula cannot be written out at this size."""


class Vector:
    """Its entries are numbers, or the rows of a matrix. `subscripts` is None if undeclared."""

    def __init__(
        self, subscripts: range | None, entry: Callable[[int], Value], *, is_row: bool = False
    ) -> None:
        self.subscripts, self.is_row = subscripts, is_row
        self._entry = cache(entry)

    @classmethod
    def of(cls, entries: Sequence[Any], first: int = 1, *, is_row: bool = False) -> Vector:
        return cls(range(first, first + len(entries)), lambda i: entries[i - first], is_row=is_row)

    def __getitem__(self, i: int) -> Value:
        return self._entry(i) if self.subscripts is None or i in self.subscripts else UNDEFINED

    def __iter__(self) -> Iterator[Value]:
        return map(self._entry, subscripts_of(self))

    def each(self, change: Callable[[int], Value]) -> Vector:
        """One of the same shape, with an entry for each subscript."""
        return Vector(self.subscripts, change, is_row=self.is_row)


Value: TypeAlias = Expr | Vector
Grid: TypeAlias = Sequence[Sequence[Expr]]


def subscripts_of(value: Value) -> range:
    if not isinstance(value, Vector) or value.subscripts is None:
        raise Unreadable
    return value.subscripts


def entries(value: Value) -> list[Expr]:
    return [x for part in value for x in entries(part)] if isinstance(value, Vector) else [value]


def as_number(value: Value) -> Expr:
    """A 1 by 1 result is a number."""
    if len(found := entries(value)) != 1:
        raise Unreadable
    return found[0]


def entrywise(function: Callable[..., Value], *values: Value) -> Value:
    vectors = [value for value in values if isinstance(value, Vector)]
    if not vectors:
        return function(*values)
    if len({vector.subscripts for vector in vectors}) > 1:
        single = [v for v in vectors if v.subscripts == range(1, 2)]
        if not single:
            raise Unreadable
        return entrywise(function, *(v[1] if v is single[0] else v for v in values))

    def entry(i: int) -> Value:
        return entrywise(function, *(v[i] if isinstance(v, Vector) else v for v in values))

    return Vector(vectors[0].subscripts, entry, is_row=any(each.is_row for each in vectors))


def by_place(value: Value, change: Callable[[tuple[int, ...]], Value]) -> Value:
    """An array of the same shape, with something for each list of subscripts."""
    if not isinstance(value, Vector):
        return change(())
    return value.each(lambda i: by_place(value[i], lambda rest: change((i, *rest))))


def changed(old: Value, place: Sequence[int | None], new: Value) -> Value:
    if not place:
        return new
    if not isinstance(old, Vector):
        return old
    return old.each(lambda i: changed(old[i], place[1:], new) if i == place[0] else old[i])


def filled(sizes: Sequence[int], entry: Callable[..., Value]) -> Value:
    """From the entry at each list of subscripts."""
    if not sizes:
        return entry()
    if min(sizes) < 1 or sympy.prod(sizes) > MAX_ENTRIES:
        raise Unreadable
    rows = range(1, sizes[0] + 1)
    return Vector.of([filled(sizes[1:], lambda *rest, i=i: entry(i, *rest)) for i in rows])


def identity(size: int) -> Value:
    return filled((size, size), lambda i, j: S(int(i == j)))


def is_matrix(value: Value) -> bool:
    return isinstance(value, Vector) and isinstance(next(iter(value), None), Vector)


def grid(value: Value) -> Grid:
    """The rows. A vector is a column, and a number is 1 by 1."""
    return [entries(row) for row in value] if _is_tall(value) else [entries(value)]


def _is_tall(value: Value) -> bool:
    return isinstance(value, Vector) and not value.is_row


def matrix(rows: Grid) -> Vector:
    return Vector.of([Vector.of(row) for row in rows])


def square(value: Value) -> Grid:
    rows = grid(value)
    if any(len(row) != len(rows) for row in rows):
        raise Unreadable
    return rows


def transposed(value: Value) -> Value:
    if is_matrix(value):
        return matrix(list(zip(*grid(value), strict=True)))
    if isinstance(value, Vector):
        return Vector(value.subscripts, value.__getitem__, is_row=not value.is_row)
    return value


def upright(value: Value) -> Value:
    return transposed(value) if isinstance(value, Vector) and value.is_row else value


def product(left: Value, right: Value) -> Value:
    """What kind of array it is depends on what kinds they are, even at the size 1."""
    if UNDEFINED in (left, right):
        return UNDEFINED
    rows, columns = grid(left), list(zip(*grid(right), strict=True))
    if right == 0:  # as at the start of a sequence, while its shape is sought
        columns = [(right,) * len(rows[0])]
    if len(rows[0]) != len(columns[0]):
        raise Unreadable
    is_wide, is_tall = _is_tall(transposed(right)), _is_tall(left)

    def entry(row: Sequence[Expr], j: int) -> Expr:
        return add(*map(multiply, row, columns[j - 1]))

    def times(row: Sequence[Expr]) -> Value:
        if not is_wide:
            return entry(row, 1)
        return Vector(range(1, len(columns) + 1), lambda j: entry(row, j), is_row=not is_tall)

    if not is_tall:
        return times(rows[0])
    return Vector(range(1, len(rows) + 1), lambda i: times(rows[i - 1]))


def determinant(rows: Grid) -> Expr:
    flat = [entry for row in rows for entry in row]
    if all(entry.is_Rational for entry in flat):
        return sympy.Matrix(rows).det()
    terms = (
        multiply(sign, *(flat[place] for place in places))
        for sign, places in _general_determinant(len(rows))
    )
    return add(*terms)


@cache
def _general_determinant(size: int) -> list[tuple[Expr, list[int]]]:
    """SymPy's, as the sign of each term and the places of its factors.

    Of the entries themselves it would cancel what may be undefined."""
    if size > MAX_DETERMINANT:
        raise Unreadable
    general = sympy.Matrix(size, size, sympy.symbols(f"a:{size * size}"))
    terms = sympy.Poly(general.to_DM().det().as_expr(), *general).terms()
    return [(sign, [place for place, n in enumerate(powers) if n]) for powers, sign in terms]


def inverse(value: Value) -> Value:
    rows = square(value)
    whole = determinant(rows)

    def entry(i: int, j: int) -> Expr:
        minor = [[*row[: i - 1], *row[i:]] for row in (*rows[: j - 1], *rows[j:])]
        cofactor = determinant(minor)
        return divide(negate(cofactor) if (i + j) % 2 else cofactor, whole)

    return filled((len(rows), len(rows)), entry)


def matrix_power(value: Value, exponent: int) -> Value:
    if exponent < 0:
        return by_place(value, lambda _: UNDEFINED)
    if exponent < 2:
        return value if exponent else identity(len(square(value)))
    half = matrix_power(value, exponent // 2)
    return product(product(half, half), value) if exponent % 2 else product(half, half)


def diagonal(value: Value) -> Value:
    """It makes a vector a matrix, and a matrix a vector."""
    if is_matrix(value):
        return Vector.of([row[i] for i, row in enumerate(square(value))])
    own = entries(value)
    return filled((len(own), len(own)), lambda i, j: own[i - 1] if i == j else S.Zero)
