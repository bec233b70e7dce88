"""Reads a CSV, TSV or spreadsheet file as rows of text: class lists and files of scores."""

from __future__ import annotations

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from hashlib import sha256
from itertools import islice
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from ..errors import Complaint, refusal
from ..phrases import counted
from .text_files import decode, read_bytes

Row = tuple[int, list[str]]  # its number as a spreadsheet shows it, and its cells
Records = Callable[[], Iterator[list[str]]]

MAX_MEGABYTES = 200
# How R, pandas, Excel (in English and German), Weka and SQL write "no value".
MISSING = frozenset({"", "?", "na", "n/a", "#n/a", "#nv", "<na>", "nan", "null", "none", "-", "."})

_LINES_PER_MEGABYTE = 50_000  # of the limit on the file
_LONGEST_LINE = 100_000
_MOST_COLUMNS = 16_384  # as in Excel
_SEPARATORS = ",;\t|"
_SAMPLE_ROWS = 200
_SAMPLE_LETTERS = 20_000
_NUMERAL = re.compile(r"[-+−*]?[.,]?\d[\d.,]*([eE][-+]?\d+)?\s?%?")
_MARKUP = re.compile(r"\s*<(!doctype|\?xml|html|head|meta|style|body|div|table)\b", re.I)
_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_UNPACKED_PER_BYTE = 3  # of the limit on the file: XML is wordier than CSV
_BYTES_PER_CELL = 4  # so that a worksheet may hold as many cells as a CSV file


@dataclass(frozen=True)
class Table:
    """Cells stay text, so an ID keeps its leading zeros. `header` is empty if there is none."""

    path: Path
    title: tuple[Row, ...]  # the rows above the table
    header: tuple[str, ...]
    width: int
    first_row: int
    digest: bytes = field(repr=False)  # of the file's bytes
    source: Source = field(repr=False)

    def rows(self) -> Iterator[Row]:
        """The rows below the header that are not blank, each `width` cells long."""
        for number, cells in _filled_rows(self.source.records):
            if number < self.first_row:
                continue
            if self.source.separator == " " and (count := len(_trimmed(cells))) != self.width:
                raise refusal(
                    self.path,
                    f"Spaces split row {number} into {counted(count, 'cell')}, but the table has "
                    f"{counted(self.width, 'column')}. Write NA for an empty cell, and put quotes "
                    "round a cell or heading of several words.",
                    number,
                )
            if len(cells) > self.width and len(cells := _trimmed(cells)) > self.width:
                raise refusal(
                    self.path,
                    f"Row {number} has {len(cells)} cells, but the table has {self.width} columns. "
                    "Put quotes round a cell that holds the separator, or name the extra column.",
                    number,
                )
            yield number, cells + [""] * (self.width - len(cells))


@dataclass(frozen=True)
class Source:
    """A file's rows, and how they were saved."""

    records: Records
    worksheet: str = ""  # its name, if the workbook has others
    encoding: str = ""
    separator: str = ""


def read_table(
    path: Path | str, most_megabytes: int = MAX_MEGABYTES, spaces_separate: bool = False
) -> Table:
    """The table in a file. With `spaces_separate`, spaces do so where nothing else does."""
    path = Path(path)
    data = read_bytes(path, most_megabytes)
    if data.startswith((_ZIP, _OLD_EXCEL)):  # whatever the name: Blackboard calls text files .xls
        source = _workbook(path, data, most_megabytes)
    else:
        source = _delimited(path, data, most_megabytes, spaces_separate)
    sample = []
    for number, cells in islice(_filled_rows(source.records), _SAMPLE_ROWS):
        if len(cells) > _MOST_COLUMNS:
            message = f"This row is over the limit of {_MOST_COLUMNS:,} columns."
            raise refusal(path, f"{message} Save only the columns that you need.", number)
        sample.append((number, cells))
    if not sample:
        raise refusal(path, "The file is empty. It needs a header and a row for each case.")
    try:
        header, first_row = _find_header(sample)
    except Complaint as complaint:
        raise refusal(path, str(complaint), sample[0][0]) from None
    title = tuple(row for row in sample if row[0] < first_row - bool(header))
    if source.separator == " ":
        header = _trimmed(header[header[:1] == ["#"] :])  # NumPy writes a header as a comment
    width = len(header) or max(len(_trimmed(row)) for number, row in sample if number >= first_row)
    return Table(path, title, tuple(header), width, first_row, sha256(data).digest(), source)


def _delimited(path: Path, data: bytes, most_megabytes: int, spaces_separate: bool) -> Source:
    from clevercsv import Detector

    text, encoding = decode(path, data)
    if _MARKUP.match(text):
        raise refusal(path, "This is a web page or XML. Open it in a spreadsheet and save as .csv.")
    if max(map(text.count, "\r\n")) > (most := _LINES_PER_MEGABYTE * most_megabytes):
        raise refusal(path, f"This file is over the limit of {most:,} lines. Split it.")
    # Kept as bytes, since a StringIO would take four for each letter.
    data = text.encode()
    del text

    def lines() -> Iterator[str]:
        return io.TextIOWrapper(io.BytesIO(data), "utf-8")

    if max(map(len, lines()), default=0) > _LONGEST_LINE:
        message = f"A line is over the limit of {_LONGEST_LINE:,} characters."
        raise refusal(path, f"{message} Save only the columns that you need, a row on each line.")
    sample = "".join(islice(filter(str.strip, lines()), _SAMPLE_ROWS))[:_SAMPLE_LETTERS]
    dialect = Detector().detect(sample, delimiters=_SEPARATORS)
    # Where none is found there is one column. Text has no NUL, so that leaves each line whole.
    separator = (dialect and dialect.delimiter) or (" " if spaces_separate else "\0")

    def records() -> Iterator[list[str]]:
        reader = csv.reader(lines(), delimiter=separator, skipinitialspace=True, strict=True)
        last_line = 0
        try:
            for record in reader:
                last_line = reader.line_num
                yield record
        except csv.Error as error:
            message = (
                f"This row cannot be read ({error}). Check that its quotes come in pairs, "
                "and that commas, semicolons or tabs separate its cells."
            )
            raise refusal(path, message, last_line + 1) from None

    return Source(records, encoding=encoding, separator=separator)


def _workbook(path: Path, data: bytes, most_megabytes: int) -> Source:
    """The first visible worksheet that is not empty."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        if _unpacked_size(data) > (most := _UNPACKED_PER_BYTE * most_megabytes) * 10**6:
            message = f"Unpacked, this workbook is over the limit of {most} MB."
            raise refusal(path, f"{message} Save the rows that you need as .csv.")
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        shown = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        sheet = next((s for s in map(book.get_sheet_by_name, shown) if s.height), None)
    except (BadZipFile, CalamineError) as error:
        message = f"The workbook cannot be read ({error}). Save it again as .xlsx or .csv."
        raise refusal(path, message) from None
    if sheet is None:
        return Source(lambda: iter(()))
    if sheet.height * sheet.width > (most := most_megabytes * 10**6 // _BYTES_PER_CELL):
        size = f"{sheet.height:,} rows and {sheet.width:,} columns"
        message = f"The worksheet spans {size}, over the limit of {most:,} cells."
        raise refusal(path, f"{message} Delete any stray cells beyond the table.")
    name = sheet.name if len(shown) > 1 else ""
    return Source(lambda: ([_as_text(cell) for cell in row] for row in sheet.iter_rows()), name)


def _unpacked_size(data: bytes) -> int:
    if not data.startswith(_ZIP):
        return len(data)
    with ZipFile(io.BytesIO(data)) as archive:
        return sum(part.file_size for part in archive.infolist())


def _as_text(cell: object) -> str:
    return str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)


def _filled_rows(records: Records) -> Iterator[Row]:
    for number, record in enumerate(records(), start=1):
        cells = [cell.strip() for cell in record]
        if any(cells):
            yield number, cells


def _trimmed(cells: list[str]) -> list[str]:
    """Without the empty cells at the end."""
    return cells[: max((k + 1 for k, cell in enumerate(cells) if cell), default=0)]


def _find_header(saved: list[Row]) -> tuple[list[str], int]:
    """The header, if there is one, and the number of the first row that may hold data."""
    sample = [(number, _trimmed(cells)) for number, cells in saved]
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
