"""A table's columns as numbers and as classes, read in one pass with little memory."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from pathlib import Path

import numpy as np

from derivations.scores import Flags, Floats, Integers

from ..errors import Fault, Location, refusal
from ..inputs.tables import MISSING, Table

MAX_COLUMNS = 1000
MAX_CLASSES = 100
NO_CLASS = -1
_MAX_SPELLINGS = 400
_CELLS_AT_A_TIME = 30_000
_FAULTS_SHOWN = 5
_NOT_A_LABEL = MISSING - {"none", "-"}
# Weka puts a star before the predicted class's probability.
_NUMBER = re.compile(r"\*?([-+]?(?:\d+\.?\d*|\.\d+))(?:[eE]([-+]?\d{1,4}))?\s?(%?)")
_ONLY_PLAIN_NUMBERS = re.compile(r"[0-9.eE+-]*")
_COULD_BE_THOUSANDS = re.compile(r"[-+−]?[1-9]\d{0,2},\d{3}")
_ID_NAME = re.compile(
    r"(.*[ _.])?(id|idx|index|instance|row|fold)|unnamed: ?\d+|(inst)?#|(?-i:.*[a-z](I[dD]|Index))",
    re.I,
)


def printable(name: str) -> str:
    """One line, without the invisible characters that come with pasting."""
    return " ".join("".join(c for c in name if c.isprintable() or c.isspace()).split())


def read_number(cell: str) -> float:
    """The cell's value, or nan. A comma is a decimal point, and 93% is 0.93."""
    found = _NUMBER.fullmatch(cell.replace(",", ".").replace("−", "-"))
    if not found:
        return math.nan
    digits, exponent, percent = found.groups()
    value = float(f"{digits}e{int(exponent or 0) - 2 * len(percent)}")
    return value if math.isfinite(value) else math.nan


def _read_numbers(cells: tuple[str, ...]) -> Floats:
    # Where every cell is plain, NumPy gives the same values several times sooner.
    if _ONLY_PLAIN_NUMBERS.fullmatch("".join(cells)):
        with suppress(ValueError):
            values = np.array([cell or "nan" for cell in cells], dtype=float)
            return np.where(np.isinf(values), np.nan, values)
    value = {cell: read_number(cell) for cell in set(cells)}
    return np.array([value[cell] for cell in cells])


def class_key(cell: str) -> str:
    """The same for every spelling of a class: Yes and YES; 1, +1 and 1.0."""
    text = printable(cell)
    if math.isnan(value := read_number(text)):
        return text.casefold()
    return str(int(value)) if value.is_integer() else repr(value)


def sort_order(key: str) -> tuple[float, str]:
    value = read_number(key)
    return math.inf if math.isnan(value) else value, key


@dataclass(frozen=True, eq=False)
class Classes:
    """Sorted classes, each as it is first spelt, and each row's position among them."""

    names: tuple[str, ...]
    of_rows: Integers

    @property
    def keys(self) -> list[str]:
        return [class_key(name) for name in self.names]

    @property
    def sizes(self) -> Integers:
        return np.bincount(self.of_rows[self.of_rows != NO_CLASS], minlength=len(self.names))

    def among(self, keys: Sequence[str]) -> Integers:
        """Each row's position among other keys, or NO_CLASS."""
        positions = [keys.index(key) if key in keys else NO_CLASS for key in self.keys]
        return np.array([*positions, NO_CLASS], dtype=np.int16)[self.of_rows]

    def with_names(self, names: Iterable[str]) -> Classes:
        """The same rows among these classes. Of two spellings, the last counts."""
        by_key = {class_key(name): name for name in names}
        ordered = sorted(by_key, key=sort_order)
        return Classes(tuple(by_key[key] for key in ordered), self.among(ordered))

    def joined(self, predictions: Sequence[Column]) -> Classes:
        """With the classes that these columns predict and no row has."""
        predicted = [
            name for column in predictions if column.classes for name in column.classes.names
        ]
        return self.with_names([*predicted, *self.names]) if predicted else self


@dataclass(eq=False)
class Column:
    name: str  # its heading, or its number if it has none of its own
    position: int  # from 1
    heading: str | None  # None if the table has no header
    # Each distinct cell and its code, until there are too many to be classes.
    spellings: dict[str, int] | None = field(default_factory=dict)
    unreadable: int = 0
    first_unreadable: list[tuple[int, str]] = field(default_factory=list)
    # The first row and cell with a decimal point ("."), a comma (",") and a comma that
    # cannot be a thousands separator ("decimal comma").
    marks: dict[str, tuple[int, str]] = field(default_factory=dict)
    _values: list[Floats] = field(default_factory=list)
    _codes: list[Integers] = field(default_factory=list)

    @cached_property
    def values(self) -> Floats:
        """nan where a cell is missing or unreadable."""
        values, self._values = np.concatenate(self._values), []
        return values

    @cached_property
    def classes(self) -> Classes | None:
        """None if there are too many different values, or none."""
        spellings = self.spellings or {}
        names: dict[str, str] = {}
        for cell in spellings:
            if printable(cell).casefold() not in _NOT_A_LABEL:
                key = class_key(cell)
                names.setdefault(key, printable(cell) if math.isnan(read_number(cell)) else key)
        if not 0 < len(names) <= MAX_CLASSES:
            return None
        return Classes(tuple(spellings), np.concatenate(self._codes)).with_names(names.values())

    @cached_property
    def numbers(self) -> Floats:
        missing = np.isnan(self.values)
        return self.values[~missing] if missing.any() else self.values

    @property
    def is_numeric(self) -> bool:
        return len(self.numbers) > 0 and len(self.numbers) >= self.unreadable

    @cached_property
    def is_whole(self) -> bool:
        return not (self.numbers % 1).any()

    @property
    def is_index(self) -> bool:
        """Whether it names or numbers the rows, as pandas and R do."""
        if self.heading == "" and self.position == 1:
            return True
        if _ID_NAME.fullmatch(self.heading or ""):
            return not self.is_numeric or self.is_whole
        counts_up = len(self.values) > 3 and bool((np.diff(self.values) == 1).all())
        return counts_up and self.values[0] in (0, 1)

    def add(self, rows: tuple[int, ...], cells: tuple[str, ...]) -> None:
        distinct = dict.fromkeys(cells)
        if self.spellings is not None and len(distinct.keys() | self.spellings) > _MAX_SPELLINGS:
            self.spellings, self._codes = None, []
        if self.spellings is not None:
            for cell in distinct:
                self.spellings.setdefault(cell, len(self.spellings))
            self._codes.append(np.array([self.spellings[cell] for cell in cells], dtype=np.int16))
        values = _read_numbers(cells)
        self._values.append(values)
        self._note_unreadable(rows, cells, np.isnan(values))
        self._note_marks(rows, cells, ~np.isnan(values))

    def faults_as_scores(self, path: Path) -> list[Fault]:
        """Why its cells cannot all be trusted as numbers."""
        fix = "Write it like -1234.5, or empty the cell to skip the row."
        problems = [
            (row, f'"{cell[:40]}" is not a plain, finite number. {fix}')
            for row, cell in self.first_unreadable
        ]
        if more := self.unreadable - len(problems):
            problems[-1] = (problems[-1][0], f"{problems[-1][1]} {more:,} more cells are like it.")
        return self._placed(problems, path) + self.faults_of_commas(path)

    def faults_of_commas(self, path: Path) -> list[Fault]:
        return self._placed(self._doubtful_commas(), path)

    def _placed(self, problems: Iterable[tuple[int, str]], path: Path) -> list[Fault]:
        return [
            Fault(Location(path, row), f'Row {row}, column "{self.name}": {problem}')
            for row, problem in problems
        ]

    def _doubtful_commas(self) -> Iterator[tuple[int, str]]:
        if "," not in self.marks:
            return
        row, cell = self.marks[","]
        if "." in self.marks:
            other_row, other = self.marks["."]
            clash = f'"{cell}" has a comma, but "{other}" in row {other_row} has a point.'
            yield row, f"{clash} Use one decimal mark, and no thousands separator."
        elif "decimal comma" not in self.marks:
            readings = f"{cell.replace(',', '.')} or {cell.replace(',', '')}"
            yield row, f'"{cell}" could be {readings}. Write it in one of those ways.'

    def _note_unreadable(self, rows: tuple[int, ...], cells: tuple[str, ...], bad: Flags) -> None:
        places = [k for k in np.flatnonzero(bad).tolist() if cells[k].casefold() not in MISSING]
        self.unreadable += len(places)
        room = _FAULTS_SHOWN - len(self.first_unreadable)
        self.first_unreadable += [(rows[k], cells[k]) for k in places[:room]]

    def _note_marks(self, rows: tuple[int, ...], cells: tuple[str, ...], read: Flags) -> None:
        text = "".join(cells)
        for kind, mark in ((".", "."), (",", ","), ("decimal comma", ",")):
            if kind in self.marks or mark not in text:
                continue
            for k in np.flatnonzero(read).tolist():
                if mark in cells[k] and (
                    kind == mark or not _COULD_BE_THOUSANDS.fullmatch(cells[k])
                ):
                    self.marks[kind] = rows[k], cells[k]
                    break


# The last file's columns, by its digest: the worksheet names the file that was just evaluated.
_remembered: dict[bytes, tuple[Integers, list[Column]]] = {}


def read_columns(table: Table) -> tuple[Integers, list[Column]]:
    """Each row's number, and the columns that hold anything."""
    if not (found := _remembered.get(table.digest)):
        _remembered.clear()
        found = _remembered[table.digest] = _read(table)
    return found


def forget_columns() -> None:
    _remembered.clear()


def _read(table: Table) -> tuple[Integers, list[Column]]:
    if table.width > MAX_COLUMNS:
        message = f"The table has over {MAX_COLUMNS:,} columns. Save only the labels and scores."
        raise refusal(table.path, message)
    headings: Sequence[str | None] = [*map(printable, table.header)] or [None] * table.width
    columns = [
        Column(heading if heading and headings.count(heading) == 1 else f"column {k}", k, heading)
        for k, heading in enumerate(headings, start=1)
    ]
    numbers, rows = [], table.rows()
    while batch := list(islice(rows, _CELLS_AT_A_TIME // table.width)):
        row_numbers, cells = zip(*batch, strict=True)
        numbers.append(np.array(row_numbers, dtype=np.int32))
        for column, its_cells in zip(columns, zip(*cells, strict=True), strict=True):
            column.add(row_numbers, its_cells)
    if not numbers:
        raise refusal(table.path, "There are no rows below the header.")
    return np.concatenate(numbers), [c for c in columns if c.heading or c.spellings != {"": 0}]
