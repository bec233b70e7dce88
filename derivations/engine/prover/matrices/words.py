"""Polynomials in letters that do not commute, with normal forms of numbers as coefficients.

A letter is a matrix, a column or a row. A word is their product; the empty word is the identity.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cached_property, lru_cache
from typing import TypeVar

from ...semantics import terms
from ...semantics.terms import Term, substitute, variable
from ...semantics.vectors import Span
from ..algebra.poly import ONE, ZERO, Poly

Key = TypeVar("Key")
Side = Span | None  # the range of the rows or of the columns; a column has no range of columns

# A letter's entry is written in these.
ROW, COLUMN = variable("'row"), variable("'column")


class Form(Enum):
    ENTRIES = auto()  # declared, or made entry by entry
    DIAGONAL = auto()  # the entry is that of the diagonal
    UNIT = auto()  # a column of the identity; the entry is the place of its 1
    DERIVED = auto()  # an inverse or a power


class Letter(str):
    """Like a term it is its own spelling, which starts with its weight in the order of words."""

    entry: Term
    rows: Side
    columns: Side
    form: Form
    weight: int
    kind: str  # as it was declared, if it was
    is_transposed: bool
    T: Letter

    def at(self, row: Term, column: Term) -> Term:
        if self.is_transposed:
            return self.T.at(column, row)
        if self.form is Form.UNIT:
            return terms.delta(row, self.entry)
        entry = substitute(self.entry, {ROW.name: row, COLUMN.name: column})
        if self.form is Form.DIAGONAL and row != column:
            return terms.mul(terms.delta(row, column), entry)
        return entry

    @property
    def is_listed(self) -> bool:
        """Whether it is a column or a row that a formula for its entries gives."""
        return self.form is Form.ENTRIES and None in (self.rows, self.columns)


@lru_cache(maxsize=1024)
def letter(
    entry: Term,
    rows: Span,
    columns: Side = None,
    form: Form = Form.ENTRIES,
    *,
    is_symmetric: bool = False,
    kind: str = "",
    weight: int = 0,
) -> Letter:
    is_diagonal = form is Form.DIAGONAL
    weight = weight or (2 if columns and not is_diagonal else 1)
    spelling = f"{weight:04} {form.name} {entry} {rows} {columns}"
    made = Letter(spelling)
    flipped = made if is_symmetric or is_diagonal else Letter(spelling + " T")
    for each, sides in ((flipped, (columns, rows)), (made, (rows, columns))):
        each.entry, each.form, each.weight, each.kind = entry, form, weight, kind
        each.rows, each.columns = sides
        each.is_transposed = each is not made
    made.T, flipped.T = flipped, made
    return made


def ones(span: Span) -> Letter:
    return letter(terms.ONE, span)


def unit(place: Term, span: Span) -> Letter:
    return letter(place, span, form=Form.UNIT)


Word = tuple[Letter, ...]
Rank = tuple[int, int, Word]


def transposed(word: Word) -> Word:
    return tuple(each.T for each in reversed(word))


def rank(word: Word) -> Rank:
    """Rules lead to lower ranks. An outer product counts as the heavier of its two vectors."""
    heaviest = piece = total = 0
    for each in word:
        piece = each.weight + (piece if each.rows else 0)
        heaviest, total = max(heaviest, piece), total + each.weight
    return heaviest, total, word


def is_outer(word: Word) -> bool:
    """Whether it is a column times a row."""
    return any(each.rows is None for each in word[1:])


def position_of(part: Word, word: Word) -> int | None:
    starts = range(len(word) - len(part) + 1)
    return next((n for n in starts if word[n : n + len(part)] == part), None)


@dataclass(frozen=True)
class Matrix:
    rows: Side
    columns: Side
    coefficients: dict[Word, Poly]

    def __bool__(self) -> bool:
        return bool(self.coefficients)

    def __len__(self) -> int:
        return len(self.coefficients)

    def __hash__(self) -> int:
        return hash(frozenset(self.coefficients))

    def __add__(self, other: Matrix) -> Matrix:
        return self.of([*self.coefficients.items(), *other.coefficients.items()])

    def __neg__(self) -> Matrix:
        return self * -ONE

    def __sub__(self, other: Matrix) -> Matrix:
        return self + -other

    def __mul__(self, factor: Poly) -> Matrix:
        return self.of((word, c * factor) for word, c in self.coefficients.items())

    def __getitem__(self, word: Word) -> Poly:
        return self.coefficients.get(word, ZERO)

    def of(self, addends: Iterable[tuple[Word, Poly]]) -> Matrix:
        """Another matrix of this shape."""
        return replace(self, coefficients=gathered(addends))

    def only(self, words: Iterable[Word]) -> Matrix:
        return self.of((word, self[word]) for word in words)

    @cached_property
    def T(self) -> Matrix:
        flipped = {transposed(word): c for word, c in self.coefficients.items()}
        return Matrix(self.columns, self.rows, flipped)

    @cached_property
    def words(self) -> list[Word]:
        """The highest in rank first."""
        return sorted(self.coefficients, key=rank, reverse=True)

    @cached_property
    def rank(self) -> list[tuple[Rank, Term]]:
        return [(rank(word), self[word].term) for word in self.words]

    @property
    def is_number(self) -> bool:
        return self.rows is None and self.columns is None

    @property
    def is_square(self) -> bool:
        return self.rows == self.columns

    @property
    def is_diagonal(self) -> bool:
        return all(map(is_diagonal, self.coefficients))

    @property
    def lone_letter(self) -> Letter | None:
        match list(self.coefficients.items()):
            case [((only,), c)] if c == ONE:
                return only
        return None


def is_diagonal(word: Word) -> bool:
    return all(each.form is Form.DIAGONAL for each in word)


def gathered(addends: Iterable[tuple[Key, Poly]]) -> dict[Key, Poly]:
    sums: dict[Key, Poly] = {}
    for key, c in addends:
        sums[key] = sums[key] + c if key in sums else c
    return {key: c for key, c in sums.items() if c}


def identity(side: Side, factor: Poly = ONE) -> Matrix:
    return Matrix(side, side, {(): factor} if factor else {})


def spelt_out(*word: Letter) -> Matrix:
    return Matrix(word[0].rows, word[-1].columns, {word: ONE})
