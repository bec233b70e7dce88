"""Tells a table's title, header and data apart, from its first rows."""

from __future__ import annotations

import re
from collections import Counter

from ..errors import Complaint

Row = tuple[int, list[str]]  # its number as a spreadsheet shows it, and its cells

# How R, pandas, Excel (in English and German), Weka and SQL write "no value".
MISSING = frozenset({"", "?", "na", "n/a", "#n/a", "#nv", "<na>", "nan", "null", "none", "-", "."})
_NUMERAL = re.compile(r"[-+−*]?[.,]?\d[\d.,]*([eE][-+]?\d+)?\s?%?")


def trimmed(cells: list[str]) -> list[str]:
    """Without the empty cells at the end."""
    return cells[: max((k + 1 for k, cell in enumerate(cells) if cell), default=0)]


def find_header(saved: list[Row]) -> tuple[list[str], int]:
    """The header, if there is one, and the number of the first row that may hold data."""
    sample = [(number, trimmed(cells)) for number, cells in saved]
    shape = _Shape(sample)
    wide = [row for row in sample if len(row[1]) >= min(shape.width, 2)]
    if not any(shape.numeric):
        return wide[0][1], wide[0][0] + 1
    data = next((number for number, cells in sample if shape.is_data(cells)), sample[-1][0] + 1)
    above = [row for row in wide if row[0] < data]
    below = [cells for number, cells in sample if number >= data]
    if not above:
        _refuse_numbered_columns(below, data)
        return [], data

    above = [row for row in above if len(row[1]) >= shape.width] or above
    above = [row for row in above if not shape.has_values(row[1])] or above
    fullest = max(sum(map(bool, cells)) for _, cells in above)
    above = [row for row in above if sum(map(bool, row[1])) == fullest]
    # Of the rows that could be a header, those before a gap are a title.
    while above[-1][0] - above[0][0] >= len(above):
        above.pop(0)
    number, header = above[0]
    # Blank headings, as Weka writes them, count where there are cells below them.
    header = dict(saved)[number][: max(map(len, [header, *below]))]
    # R's write.table gives the column of row names no heading, not even a blank one.
    if len(header) == shape.width - 1 and 1 < len(below) == len({cells[0] for cells in below}):
        header = ["", *header]
    return header, number + 1


class _Shape:
    """What most of the rows look like."""

    def __init__(self, sample: list[Row]) -> None:
        widths = Counter(len(cells) for _, cells in sample)
        self.width = max(widths, key=lambda width: (widths[width] * (width > 1), width))
        self.columns = [[cells[k] for _, cells in sample if cells[k:]] for k in range(self.width)]
        self.numeric = [_is_numeric(column) for column in self.columns]

    def has_values(self, cells: list[str]) -> bool:
        """Whether a cell is a number, or occurs again in its column."""
        return any(
            _NUMERAL.fullmatch(cell) or (cell and column.count(cell) > 1)
            for cell, column in zip(cells, self.columns, strict=False)
        )

    def numbers_the_columns(self, cells: list[str]) -> bool:
        """As pandas does for an array: ",0,1", or "0,1,label" above two columns of fractions."""
        if cells == ["", *_numbering(len(cells) - 1)]:
            return True
        pairs = list(zip(cells, self.columns, strict=False))
        numbered = [cell for cell, column in pairs if any(map(_is_fraction, column))]
        named = [column.count(cell) == 1 for cell, column in pairs if _is_word(cell)]
        return (
            len(numbered) > 1
            and numbered == _numbering(len(numbered))
            and any(named)
            and all(named)
        )

    def is_data(self, cells: list[str]) -> bool:
        if self.numbers_the_columns(cells):
            return False
        if len(cells) == 1 < self.width:
            return self.columns[0].count(cells[0]) > 1
        above_numbers = [cell for cell, flag in zip(cells, self.numeric, strict=False) if flag]
        return self.has_values(cells) and not any(map(_is_word, above_numbers))


def _refuse_numbered_columns(rows: list[list[str]], number: int) -> None:
    """Above fractions, a row of 0 and 1 may be pandas' names for two columns, or a case."""
    numbered = rows and len(rows[0]) > 1 and rows[0] == _numbering(len(rows[0]))
    if numbered and any(_is_fraction(cell) for row in rows for cell in row):
        raise Complaint(f"Row {number} could be a header or data. Give the columns names in words.")


def _numbering(count: int) -> list[str]:
    return [str(k) for k in range(count)]


def _is_fraction(cell: str) -> bool:
    return bool(_NUMERAL.fullmatch(cell)) and not cell.lstrip("-+").isdecimal()


def _is_numeric(column: list[str]) -> bool:
    numerals = sum(bool(_NUMERAL.fullmatch(cell)) for cell in column)
    return numerals > 0 and numerals >= sum(map(_is_word, column[1:]))


def _is_word(cell: str) -> bool:
    return cell.casefold() not in MISSING and not _NUMERAL.match(cell)
