"""Many PDFs as one, for printing."""

from __future__ import annotations

import io
from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path
from typing import Any

from pypdf import PdfReader
from pypdf.generic import (
    ArrayObject,
    DictionaryObject,
    IndirectObject,
    NameObject,
    NumberObject,
    PdfObject,
)

# These point into a paper's own file: its pages, links and reading order.
_LEFT_OUT = ("/Parent", "/Annots", "/StructParents")


def bound(files: Sequence[Path], *, is_one_text: bool = False) -> bytes:
    """Each paper starts on a new leaf when printed on both sides, unless all are single pages."""
    book = _Book()
    papers = [book.pages_of(PdfReader(file)) for file in files]
    if not is_one_text and any(pages[1:] for pages, _ in papers):
        for pages, size in papers:
            if len(pages) % 2:
                pages.append(book.page({"/Type": NameObject("/Page"), "/MediaBox": size}))
    return book.finished([page for pages, _ in papers for page in pages])


class _Book:
    """Writes each object as it comes, and only once. `PdfWriter` would keep them all in memory."""

    def __init__(self) -> None:
        self.file = io.BytesIO()
        self.file.write(b"%PDF-1.7\n%\xe2\xe3\xcf\xd3\n")
        self.offsets = [0]  # the first object is the list of pages, which is written last
        self.root = _reference(1)
        self.written: dict[bytes, IndirectObject] = {}

    def pages_of(self, paper: PdfReader) -> tuple[list[IndirectObject], ArrayObject]:
        """And the size of the last."""
        copies: dict[int, IndirectObject] = {}

        def copied(item: Any) -> Any:
            if isinstance(item, IndirectObject):
                if item.idnum not in copies:
                    copies[item.idnum] = self.shared(copied(item.get_object()))
                return copies[item.idnum]
            if isinstance(item, dict):  # the reader's own are changed, as it is read only once
                item.update({k: copied(v) for k, v in item.items() if k not in _LEFT_OUT})
                for key in item.keys() & _LEFT_OUT:
                    del item[key]
            return ArrayObject(map(copied, item)) if isinstance(item, list) else item

        size = ArrayObject(paper.pages[-1].mediabox)
        return [self.page(copied(page)) for page in paper.pages], size

    def page(self, entries: dict[str, Any]) -> IndirectObject:
        return self.added(
            _bytes(_dictionary({"/Resources": _dictionary({})} | entries | {"/Parent": self.root}))
        )

    def shared(self, item: PdfObject) -> IndirectObject:
        content = _bytes(item)
        if (digest := sha256(content).digest()) not in self.written:
            self.written[digest] = self.added(content)
        return self.written[digest]

    def added(self, content: bytes, number: int = 0) -> IndirectObject:
        if not number:
            self.offsets.append(0)
            number = len(self.offsets)
        self.offsets[number - 1] = self.file.tell()
        self.file.write(b"%d 0 obj\n%b\nendobj\n" % (number, content))
        return _reference(number)

    def finished(self, pages: list[IndirectObject]) -> bytes:
        kids = {"/Kids": ArrayObject(pages), "/Count": NumberObject(len(pages))}
        self.added(_bytes(_dictionary({"/Type": NameObject("/Pages"), **kids})), self.root.idnum)
        catalogue = self.added(b"<< /Type /Catalog /Pages 1 0 R >>")
        start, count = self.file.tell(), len(self.offsets) + 1
        self.file.write(b"xref\n0 %d\n0000000000 65535 f \n" % count)
        self.file.writelines(b"%010d 00000 n \n" % offset for offset in self.offsets)
        trailer = b"trailer\n<< /Size %d /Root %d 0 R >>\nstartxref\n%d\n%%%%EOF\n"
        self.file.write(trailer % (count, catalogue.idnum, start))
        return self.file.getvalue()


def _reference(number: int) -> IndirectObject:
    return IndirectObject(number, 0, None)


def _dictionary(entries: dict[str, Any]) -> DictionaryObject:
    return DictionaryObject({NameObject(key): value for key, value in entries.items()})


def _bytes(item: PdfObject) -> bytes:
    file = io.BytesIO()
    item.write_to_stream(file)
    return file.getvalue()
