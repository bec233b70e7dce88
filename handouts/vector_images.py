"""An author's PDF or SVG image, drawn again by Typst as a file of each kind.

Only the shapes come through: no comment, script, metadata or text that could be searched.
"""

from __future__ import annotations

from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import typst

from .errors import Complaint

# The page has the image's own size, unless that is wider than a line of any sheet.
_PAGE = """
#set document(date: none)
#set page(width: auto, height: auto, margin: 0pt, fill: none)
#context {{
  let size = measure(image("image.{0}"))
  let factor = calc.min(1, 10in / calc.max(size.width, size.height))
  image("image.{0}", width: factor * size.width)
}}
"""


def redrawn(path: Path) -> dict[str, bytes]:
    """By suffix."""
    kind = path.suffix[1:].lower()
    try:
        return _redrawn(path.read_bytes(), kind)
    except typst.TypstError as error:
        cause = f"cannot be read as {kind.upper()}: {error.message}"
        raise Complaint(f"`{path.name}` {cause}. Save it again, or as a PNG.") from None
    except Complaint as complaint:
        raise Complaint(f"`{path.name}` {complaint}") from None


@lru_cache(maxsize=16)
def _redrawn(content: bytes, kind: str) -> dict[str, bytes]:
    if kind == "svg":  # Typst would copy an SVG into an SVG as it is
        if b"<foreignObject" in content and b"<text" not in content:
            raise Complaint("holds HTML, which would be left out. Save it as a PDF or a PNG.")
        content = _converted(content, "svg", "pdf")
    elif _has_second_page(content):
        raise Complaint("has several pages. Save the one that you want alone.")
    svg = _converted(content, "pdf", "svg")
    return {"svg": svg, "pdf": _converted(svg, "svg", "pdf"), "png": _converted(svg, "svg", "png")}


def _has_second_page(pdf: bytes) -> bool:
    try:
        _compiled('#image("image.pdf", page: 2)', pdf, "pdf", "pdf")
    except typst.TypstError:
        return False
    return True


def _converted(content: bytes, kind: str, wanted: str) -> bytes:
    return _compiled(_PAGE.format(kind), content, kind, wanted)


def _compiled(source: str, content: bytes, kind: str, wanted: Any) -> bytes:
    """In a folder of its own, so that the image can link to no other file."""
    with TemporaryDirectory(prefix="handouts-") as folder:
        Path(folder, f"image.{kind}").write_bytes(content)
        (main := Path(folder, "main.typ")).write_text(source)
        made = typst.compile(
            str(main), root=folder, format=wanted, ppi=200, ignore_system_fonts=True
        )
    assert isinstance(made, bytes)
    return made
