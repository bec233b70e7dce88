"""What `handouts proofread` prints, as it goes."""

from __future__ import annotations

from collections.abc import Sequence
from json import dumps
from pathlib import Path
from tempfile import TemporaryFile
from textwrap import indent

from ..errors import refusal
from ..phrases import tell
from . import report
from .book import Book
from .passage import Remark

_KEYS = ("file", "line", "claim", "status", "counterexample", "given")
_KEYS_IF_SET = ("cell", "reason", "mend")


def proofread(paths: Sequence[Path], given: list[str], json: bool, page: Path | None) -> bool:
    """A file that cannot be read is bad input, but only once the rest are done."""
    if page and page.suffix.lower() not in (".html", ".htm"):
        raise refusal(page, "The report is a web page. End its name in .html.")
    book = Book(paths, given, has_report=bool(page), is_command=True)
    findings, opening = [], "[\n"
    with TemporaryFile("w+", encoding="utf-8") as body:
        for part in book.parts(shows_progress=not json):
            body.write(part.html)
            findings += [remark for remark in part.remarks if remark.status == "refuted"]
            for remark in part.remarks if json else ():
                print(opening + indent(_as_json(remark), "  "), end="")
                opening = ",\n"
        if page:
            report.write(page, body, str(book), findings)
    if json:
        print("\n]" if book.statuses else "[]")
    else:
        print(*findings, book, sep="\n\n")
    for fault in [*book.faults.warnings, *(book.faults if findings else ())]:
        tell(str(fault))
    if not findings:
        book.faults.raise_any()
    return not findings


def _as_json(remark: Remark) -> str:
    keys = [*_KEYS, *(key for key in _KEYS_IF_SET if getattr(remark, key))]
    return dumps({key: getattr(remark, key) for key in keys}, indent=2)
