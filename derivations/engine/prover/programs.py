"""Linear programs in exact fractions, by the simplex method with Bland's rule."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from fractions import Fraction

from ..semantics.terms import Rational
from .budget import spend

Row = dict[int, Rational]  # coefficients by column; the right side is in column SIDE
SIDE = -1


class Program:
    """Unknowns that are not negative, and equations between them."""

    def __init__(self, equations: Iterable[Mapping[int, Rational]]) -> None:
        self.rows: list[Row] = [
            _scaled(row, -1 if row.get(SIDE, 0) < 0 else 1) for row in equations
        ]
        self.basis: dict[int, int] = {}  # the column that each row is solved for
        self.is_feasible = self._find_a_corner()

    def _find_a_corner(self) -> bool:
        """A row that is solved for no column has an error, and their sum is brought down to 0."""
        errors: Row = {}
        for row in self.rows:
            _add(errors, row, 1)
        self._climb(errors)
        if errors.get(SIDE):
            return False
        for n, row in enumerate(self.rows):
            if n not in self.basis and row:
                self._pivot(n, min(row), {})
        return True

    def farthest(self, direction: Mapping[int, Rational]) -> Row:
        """A solution that goes as far as any that way; if none does, one that goes a long way."""
        gains = dict(direction)
        for n, column in self.basis.items():
            _add(gains, self.rows[n], -gains.get(column, 0))
        endless = self._climb(gains)
        point = {column: self.rows[n].get(SIDE, 0) for n, column in self.basis.items()}
        if endless is not None:
            _add(point, {c: -self.rows[n].get(endless, 0) for n, c in self.basis.items()}, 1)
            point[endless] = 1
        return point

    def _climb(self, gains: Row) -> int | None:
        """Pivot while some column gains. The result is one that gains without end, if any does."""
        while rising := [column for column, gain in gains.items() if gain > 0 and column != SIDE]:
            column = min(rising)
            limits = [
                (Fraction(row.get(SIDE, 0)) / row[column], self.basis.get(n, SIDE), n)
                for n, row in enumerate(self.rows)
                if row.get(column, 0) > 0
            ]
            if not limits:
                return column
            self._pivot(min(limits)[2], column, gains)
        return None

    def _pivot(self, n: int, column: int, gains: Row) -> None:
        self.rows[n] = pivot = _scaled(self.rows[n], 1 / Fraction(self.rows[n][column]))
        self.basis[n] = column
        for row in (*self.rows, gains):
            if row is not pivot and column in row:
                spend(len(pivot) / 3)
                _add(row, pivot, -row[column])


def _scaled(row: Mapping[int, Rational], factor: Rational) -> Row:
    factor = int(factor) if factor.denominator == 1 else factor
    return {column: value * factor for column, value in row.items() if value}


def _add(row: Row, other: Mapping[int, Rational], factor: Rational) -> None:
    for column, value in other.items() if factor else ():
        if total := row.get(column, 0) + factor * value:
            row[column] = total
        else:
            row.pop(column, None)
