"""Determinants, inverses and powers of a square matrix of numbers, exact or enclosed."""

from functools import cached_property, reduce

from . import obstacles
from .budget import spend
from .intervals import Arithmetic, Real, signs_of
from .obstacles import Stuck, Undefined
from .signs import NIL, is_strict

Rows = list[list[Real]]


class Matrix:
    def __init__(self, rows: Rows, numbers: Arithmetic) -> None:
        self.rows, self.numbers = rows, numbers
        self.identity: Rows = [[int(i == j) for j in range(len(rows))] for i in range(len(rows))]
        self.powers = {0: self.identity, 1: rows}

    @property
    def determinant(self) -> Real:
        return self._eliminated[0]

    @property
    def inverse(self) -> Rows:
        if (rows := self._eliminated[1]) is None:
            raise Undefined(obstacles.SINGULAR)
        return rows

    @cached_property
    def _eliminated(self) -> tuple[Real, Rows | None]:
        """By Gauss and Jordan, on pivots that are surely not 0."""
        numbers, size = self.numbers, len(self.rows)
        spend(size**3)
        rows = [row + unit for row, unit in zip(self.rows, self.identity, strict=True)]
        determinant: Real = 1
        for k in range(size):
            signs = [signs_of(row[k]) for row in rows[k:]]
            if all(each == NIL for each in signs):
                return 0, None
            if not any(map(is_strict, signs)):
                raise Stuck
            if ahead := [*map(is_strict, signs)].index(True):
                rows[k], rows[k + ahead] = rows[k + ahead], rows[k]
                determinant = numbers.negative(determinant)
            determinant = numbers.multiply(determinant, rows[k][k])
            scale = numbers.power(rows[k][k], -1)
            pivot_row = [numbers.multiply(scale, entry) for entry in rows[k]]
            rows = [
                pivot_row if i == k else self._less(row, row[k], pivot_row)
                for i, row in enumerate(rows)
            ]
        return determinant, [row[size:] for row in rows]

    def _less(self, row: list[Real], factor: Real, other: list[Real]) -> list[Real]:
        pairs = zip(row, other, strict=True)
        return [self.numbers.subtract(a, self.numbers.multiply(factor, b)) for a, b in pairs]

    def power(self, exponent: int) -> Rows:
        if exponent < 0:
            raise Undefined(obstacles.BAD_EXPONENT)
        if exponent not in self.powers:
            spend(len(self.rows) ** 3)
            left, right = self.power(exponent // 2), self.power(exponent - exponent // 2)
            add, multiply = self.numbers.add, self.numbers.multiply
            columns = list(zip(*right, strict=True))
            self.powers[exponent] = [
                [reduce(add, map(multiply, row, column)) for column in columns] for row in left
            ]
        return self.powers[exponent]
