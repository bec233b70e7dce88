"""A sheet as Typst, which makes the PDF where there is no TeX."""

from __future__ import annotations

import re

from derivations.engine import TYPST
from derivations.engine.tex import quoted

from ...document import Document
from .writer import Language, Writer

STYLE = "style.typ"

# A full stop is markup in "1. " and in "...".
_MARKUP = re.compile(r"""[\\#$*_`<>@\[\]~/=+'"-]|(?<=\d)\.(?!\d)|\.(?=\.)""")


def _escaped(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", text)


LANGUAGE = Language(
    blocks="typst/blocks.typ.j2",
    table=TYPST,
    picture_suffixes=("svg", "png", "jpg"),
    text=_escaped,
    literal=quoted,
    address=quoted,
    mathematics=str,
)


def files(document: Document) -> dict[str, bytes]:
    """The source, and then the style and the pictures that it uses."""
    writer = Writer(document, LANGUAGE)
    source = writer.sheet("typst/sheet.typ.j2")
    return {f"{document.name}.typ": source, **supporting_files(writer)}


def supporting_files(writer: Writer) -> dict[str, bytes]:
    with writer.writing():
        return {STYLE: writer.render(f"typst/{STYLE}"), **writer.pictures}
