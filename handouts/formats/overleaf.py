"""A zip to upload to Overleaf: the sheet's LaTeX and all that it needs."""

from __future__ import annotations

from ..document import Document
from ._archive import zipped
from .paper import languages
from .paper.text import require_pdflatex_can_set


def files(document: Document) -> dict[str, bytes]:
    require_pdflatex_can_set(document, "Leave `overleaf` out of `--format`")
    sources = languages.files(document)
    main = sources.pop(f"{document.name}.tex")
    return {f"{document.name}.zip": zipped({"main.tex": main, **sources})}
