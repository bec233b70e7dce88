"""Rational matrices: those of a declared kind, and those with a structure that chance misses."""

from __future__ import annotations

import math
from collections.abc import Sequence
from fractions import Fraction
from itertools import chain
from operator import mul
from random import Random
from typing import Any

from ...semantics import terms
from ...semantics.shapes import SQUARE_KINDS, SYMMETRIC_KINDS
from ...semantics.terms import Rational, Term
from ..budget import spend
from ..evaluator import Array, Scalar

Rows = list[list[Rational]]

DISTRIBUTIONS = ("simplex", "stochastic")
SCALABLE = ("reals", "positives", *SYMMETRIC_KINDS, "invertible")
MAX_GROWN = 30
BLOCK = 8  # a larger matrix is mixed only in this corner, since that takes cubic time

# Eigenvalues of projections, reflections, definite matrices and others.
_SPECTRA = ((0, 1), (0, 1), (1,), (1, -1), (1, -1), (1, 2, 3), (0, 1, -1, 2))


def is_of_kind(kind: str, array: Array) -> bool:
    """False where an entry that is not rational leaves it in doubt."""
    if kind not in SQUARE_KINDS:
        return True
    spend(array.count / 50)
    rows = array.nested(lambda entry: entry, list)
    if kind in SYMMETRIC_KINDS and rows != _transposed(rows):
        return False
    if kind == "symmetric":
        return True
    if not all(isinstance(entry, Rational) for entry in array.entries):
        return False
    if kind == "stochastic":
        return all(sum(row) == 1 and min(row) > 0 for row in rows)
    if kind == "orthogonal":
        return _product(_transposed(rows), rows) == _identity(len(rows))
    return _is_definite(rows) if kind == "spd" else _exact(rows).det() != 0


def made_into(kind: str, array: Array) -> Array:
    """A symmetric, definite or invertible matrix: the one given, or one made from it."""
    size = array.shape[0]
    rows = array.nested(lambda entry: entry, list)
    if kind in SYMMETRIC_KINDS:
        rows = [[rows[min(i, j)][max(i, j)] for j in range(size)] for i in range(size)]
    if kind == "symmetric":
        return _array(rows)
    corner = [
        [entry if isinstance(entry, Rational) else 1 for entry in row[:BLOCK]]
        for row in rows[:BLOCK]
    ]
    if kind == "spd" and not _is_definite(corner):
        corner = _product(corner, corner)
    while not _exact(corner).det():
        corner = [[x + (i == j) for j, x in enumerate(row)] for i, row in enumerate(corner)]
    return _array(_turned(corner, _identity(size)))


def orthogonal(size: int, random: Random, *, is_plain: bool) -> Array:
    return _array(_turned(_rotation(min(size, BLOCK), random, is_plain), _identity(size)))


def resized_square(kind: str, array: Array, size: int) -> Array | None:
    """Its leading block, or it in the corner of a larger identity. That may not be of the kind."""
    if size > MAX_GROWN:
        return None
    rows: Rows = _identity(size) if kind != "stochastic" else [[1] * size for _ in range(size)]
    for row, old in zip(rows, array.nested(lambda entry: entry, list), strict=False):
        row[: len(old)] = old[:size]
    if kind == "stochastic":
        rows = [[Fraction(entry, sum(row)) for entry in row] for row in rows]
    return _array(rows)


class Frames:
    """A basis for each size. What is diagonal in one basis commutes, and shares eigenvectors."""

    def __init__(self, random: Random) -> None:
        self.random = random
        self.bases: dict[int, Rows] = {}
        self.column = 0

    def basis(self, size: int) -> Rows:
        """Mostly an orthonormal one. It spans the first few coordinates only."""
        if size not in self.bases:
            roll, corner = self.random.random(), min(size, BLOCK)
            self.bases[size] = (
                _rotation(corner, self.random, is_plain=roll < 0.4)
                if roll < 0.75
                else _shear(corner, self.random)
            )
        return self.bases[size]

    def array(self, shape: tuple[int, ...], scales: Sequence[Rational]) -> Array:
        """One of the basis, or a matrix that is simple in it, at times multiplied by a scale."""
        pick = self.random.choice
        rows = self.matrix(*shape) if len(shape) == 2 else self.vector(math.prod(shape))
        clearing = math.lcm(*(entry.denominator for row in rows[:BLOCK] for entry in row))
        return scaled(Array(shape, tuple(chain(*rows))), pick((1, 1, 1, clearing, pick(scales))))

    def vector(self, size: int) -> Rows:
        """Mostly the next of the basis, and so at right angles to those before it."""
        basis = self.basis(size)
        self.column += self.random.random() < 0.8
        return _turned(basis, [[int(n == self.column % len(basis))] for n in range(size)])

    def matrix(self, height: int, width: int) -> Rows:
        if height < width:
            return _transposed(self.matrix(width, height))
        rows, roll = _identity(height, width), self.random.random()
        if roll < (0.15 if height == width else 0.6):
            return _turned(self.basis(height), rows)
        spectrum = self.random.choice(_SPECTRA)
        rows = [[self.random.choice(spectrum) if x else 0 for x in row] for row in rows]
        if roll > 0.85:  # beside the diagonal, which makes a square matrix nilpotent
            rows = [*rows[1:], [0] * width]
        elif roll > 0.7:
            self.random.shuffle(rows)
        inverse = _rows(_exact(self.basis(width)).inv())
        rows = _transposed(_turned(_transposed(inverse), _transposed(rows)))
        return _turned(self.basis(height), rows)


def solution(equations: Rows) -> list[Rational] | None:
    """Of the rows `a x = b`, with b last. An unknown that is free to be so is 0."""
    found: list[Rational] = [0] * (len(equations[0]) - 1)
    for row in _rows(_exact(equations).rref()[0]):
        pivot = next((n for n, entry in enumerate(row) if entry), None)
        if pivot == len(found):
            return None
        if pivot is not None:
            found[pivot] = row[-1]
    return found


def scaled(array: Array, scale: Rational) -> Array:
    spend(len(array.entries) / 10)
    entries = (
        terms.mul(terms.number(scale), x) if isinstance(x, Term) else plainest(scale * x)
        for x in array.entries
    )
    return Array(array.shape, tuple(entries))


def plainest(value: Rational) -> Rational:
    """An int if it is whole, as those are much quicker."""
    return value.numerator if value.denominator == 1 else value


def _rotation(size: int, random: Random, is_plain: bool) -> Rows:
    """A permutation with signs, and then reflections, which keep it rational."""
    signs = random.choices((1, 1, -1), k=size)
    rows = [[sign * x for x in row] for sign, row in zip(signs, _identity(size), strict=True)]
    random.shuffle(rows)
    for _ in range(0 if is_plain else random.choice((1, 2))):
        normal = random.choices((1, 1, 2, -1, -2), k=size)
        share = Fraction(2, sum(x * x for x in normal))
        mirror: Rows = [
            [(i == j) - share * a * b for j, b in enumerate(normal)] for i, a in enumerate(normal)
        ]
        rows = _product(mirror, rows)
    return rows


def _shear(size: int, random: Random) -> Rows:
    """It and its inverse are both whole."""
    rows = _identity(size)
    for i in range(size):
        rows[i][i + 1 :] = random.choices((1, 1, -1, 0), k=size - i - 1)
    return random.sample(rows, size)


def _is_definite(rows: Rows) -> bool:
    corners = ([row[:size] for row in rows[:size]] for size in range(1, len(rows) + 1))
    return all(_exact(corner).det() > 0 for corner in corners)


def _identity(height: int, width: int | None = None) -> Rows:
    width = width or height
    return [[int(i == j) for j in range(width)] for i in range(height)]


def _transposed(rows: Rows) -> Rows:
    return list(map(list, zip(*rows, strict=True)))


def _product(left: Rows, right: Rows) -> Rows:
    spend(len(left) * len(right) * len(right[0]) / 4)
    columns = _transposed(right)
    return [[plainest(sum(map(mul, row, column))) for column in columns] for row in left]


def _turned(corner: Rows, rows: Rows) -> Rows:
    """The product with an identity that has this corner."""
    return _product(corner, rows[: len(corner)]) + rows[len(corner) :]


def _array(rows: Sequence[Sequence[Scalar]]) -> Array:
    return Array((len(rows), len(rows[0])), tuple(chain(*rows)))


def _exact(rows: Rows) -> Any:
    from flint import fmpq, fmpq_mat

    spend(len(rows) * len(rows[0]) * (1 + len(rows) / 20) / 4)
    return fmpq_mat([[fmpq(x.numerator, x.denominator) for x in row] for row in rows])


def _rows(matrix: Any) -> Rows:
    return [[plainest(Fraction(int(x.p), int(x.q))) for x in row] for row in matrix.tolist()]
