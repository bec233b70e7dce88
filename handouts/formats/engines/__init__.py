"""From a document to the bytes of a PDF, by pdflatex or by Typst."""

from __future__ import annotations

import shutil
from typing import Literal

from ...document import Document
from ...errors import Fault, InputError
from ..paper import latex, slides, typst
from ..paper.characters import lacking_in_pdflatex
from . import pdflatex, typst_compiler

Engine = Literal["latex", "typst", "none"]


def choose(requested: Literal["auto"] | Engine, document: Document) -> Engine:
    """`auto` is pdflatex where it is installed and can set the document's text."""
    installed = shutil.which("pdflatex") is not None
    if requested == "latex" and not installed:
        raise InputError(Fault(None, "pdflatex is not installed. Use `--engine typst`."))
    if requested != "auto":
        return requested
    return "latex" if installed and not lacking_in_pdflatex(document) else "typst"


def pdf(document: Document, engine: Engine) -> bytes:
    if engine == "latex":
        return pdflatex.compiled(latex.files(document), document).pdf
    return typst_compiler.compiled(typst.files(document), document)


def slides_pdf(document: Document, engine: Engine) -> bytes:
    if engine == "latex":
        return pdflatex.compiled(slides.files(document), document).pdf
    return typst_compiler.compiled(slides.typst_files(document), document)
