"""A spreadsheet's first worksheet, as rows of text."""

from __future__ import annotations

import io
from collections.abc import Callable, Iterator
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from .errors import refusal

Records = Callable[[], Iterator[list[str]]]

_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_UNPACKED_PER_BYTE = 3  # of the limit on the file: XML is wordier than CSV
_BYTES_PER_CELL = 4  # so that a worksheet may hold as many cells as a CSV file


def is_workbook(data: bytes) -> bool:
    """The name does not tell: Blackboard calls its text files .xls."""
    return data.startswith((_ZIP, _OLD_EXCEL))


def read_workbook(path: Path, data: bytes, most_megabytes: int) -> tuple[Records, str]:
    """The first visible worksheet that is not empty, and its name if there are others."""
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
        return lambda: iter(()), ""
    if sheet.height * sheet.width > (most := most_megabytes * 10**6 // _BYTES_PER_CELL):
        size = f"{sheet.height:,} rows and {sheet.width:,} columns"
        message = f"The worksheet spans {size}, over the limit of {most:,} cells."
        raise refusal(path, f"{message} Delete any stray cells beyond the table.")
    name = sheet.name if len(shown) > 1 else ""
    return lambda: ([_as_text(cell) for cell in row] for row in sheet.iter_rows()), name


def _unpacked_size(data: bytes) -> int:
    if not data.startswith(_ZIP):
        return len(data)
    with ZipFile(io.BytesIO(data)) as archive:
        return sum(part.file_size for part in archive.infolist())


def _as_text(cell: object) -> str:
    return str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)
