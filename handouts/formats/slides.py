"""A sheet as slides: Beamer source, and the same slides in Typst for a machine with no TeX."""

from __future__ import annotations

from ..document import Document
from . import latex, typst
from .paper.deck import Deck
from .paper.writer import Writer


def files(document: Document) -> dict[str, bytes]:
    """The Beamer source, and then the pictures that it uses."""
    writer = latex.LatexWriter(document)
    source = Deck(writer).source("slides/slides.tex.j2")
    return {f"{document.name}-slides.tex": source, **writer.pictures}


def typst_files(document: Document) -> dict[str, bytes]:
    writer = Writer(document, typst.LANGUAGE)
    source = Deck(writer).source("slides/slides.typ.j2")
    return {f"{document.name}-slides.typ": source, **typst.supporting_files(writer)}
