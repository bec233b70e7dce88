"""One writer per output format, each over the document model.

To add a format, write a module here with `files(document) -> Files`: the format takes its name.
Writers are imported when they are first used, so a build with nothing to do loads none.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ..document import Document
    from ..settings import Settings

Files = dict[str, bytes]  # by relative path


@dataclass(frozen=True)
class Format:
    """What a format writes. The build, not the format, decides which folder gets it."""

    # For each document.
    source: Callable[[Document], Files] | None = None
    ending: str = ""  # of its main file, after the document's name; a sheet may link to that
    # For each document, given the engine: a PDF, whose name is the document's and `pdf_ending`.
    pdf: Callable[[Document, str], bytes] | None = None
    pdf_ending: str = ".pdf"
    # For each sheet, from every variant's (student, solutions). Goes with the solutions.
    pool: Callable[[Sequence[tuple[Document, Document]]], Files] | None = None
    # For each folder but `papers`, given its documents' (name, title) and if they have solutions.
    index: Callable[[Sequence[tuple[str, str]], Settings, bool], Files] | None = None
    # For each folder, if the format has an index: what its documents share.
    assets: Callable[[Settings], Files] | None = None


def _lazy(name: str) -> Callable:
    module, function = name.rsplit(".", 1)
    return lambda *arguments: getattr(import_module(module, __name__), function)(*arguments)


FORMATS = {
    "latex": Format(source=_lazy(".paper.languages.files"), ending=".tex"),
    "pdf": Format(pdf=_lazy(".engines.pdf")),
    "html": Format(
        source=_lazy(".web.files"),
        ending=".html",
        index=_lazy(".web.index"),
        assets=_lazy(".web.assets"),
    ),
    "slides": Format(
        source=_lazy(".paper.slides.files"),
        ending="-slides.tex",
        pdf=_lazy(".engines.slides_pdf"),
        pdf_ending="-slides.pdf",
    ),
    "overleaf": Format(source=_lazy(".overleaf.files"), ending=".zip"),
    "moodle": Format(pool=_lazy(".lms.moodle")),
    "canvas": Format(pool=_lazy(".lms.canvas")),
}
for _module in sorted(Path(__file__).parent.glob("[a-z]*.py")):
    FORMATS.setdefault(_module.stem, Format(source=_lazy(f".{_module.stem}.files")))
ALWAYS_WRITTEN = ("latex",)
DEFAULT_FORMATS = ("pdf", "html")
