"""A sheet as LaTeX that compiles with a basic TeX Live, or as Typst for where there is no TeX."""

from __future__ import annotations

import re
from dataclasses import replace
from functools import partial

from derivations import FormulaError
from derivations.engine import LATEX, TYPST, tex

from ...document import Document
from ...errors import Faults
from ...jinja import placing_errors
from .. import Files
from .._notation import refusing
from . import text
from .vocabulary import OWN_TEMPLATE, preamble_of
from .writer import Writer, template

# A full stop is markup in "1. " and in "...".
_TYPST_MARKUP = re.compile(r"""[\\#$*_`<>@\[\]~/=+'"-]|(?<=\d)\.(?!\d)|\.(?=\.)""")


class LatexWriter(Writer):
    """Of the sheet's own LaTeX, it passes on only what the vocabulary allows."""

    folder, suffix, signs = "latex", "tex", LATEX
    picture_suffixes = ("pdf", "png", "jpg")
    escaped = quoted = staticmethod(text.escaped)
    address = staticmethod(text.address)

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        settings = document.settings
        self._preamble = preamble_of(settings)
        self._place_refusals()
        with placing_errors(settings.templates):
            own = template(settings, OWN_TEMPLATE).render(settings=replace(settings, preamble=""))
        # In the settings, so that a user's copy of a template gets it too.
        preamble = f"{own}\n{self._preamble.latex}".strip()
        self.document = replace(document, settings=replace(settings, preamble=preamble))

    def vetted(self, source: str) -> str:
        with refusing(f"`${source}$`", advice="Check the `notation` setting."):
            return text.mathematics(self._preamble.vetted(source))

    def _place_refusals(self) -> None:
        """`vetted` would refuse these too, but does not know where they were typed."""
        self.dialect.notation_by(self._preamble.vetted)
        faults = Faults()
        for part in text.typed_latex(self.document):
            try:
                self._preamble.vetted(self.dialect.standard(part.source))
            except FormulaError as error:
                shown = " ".join(part.source.split())
                faults.add(part.location, f"`${shown}$` cannot be set. {error.reason}")
        faults.raise_any()


class TypstWriter(Writer):
    folder, suffix, signs = "typst", "typ", TYPST
    picture_suffixes = ("svg", "png", "jpg")
    escaped = staticmethod(partial(_TYPST_MARKUP.sub, r"\\\g<0>"))
    quoted = address = staticmethod(tex.quoted)

    def files(self, name: str, source: bytes) -> Files:
        return super().files(name, source) | {"style.typ": self.render("typst/style.typ")}


WRITERS: dict[str, type[Writer]] = {"latex": LatexWriter, "typst": TypstWriter}


def files(document: Document, language: str = "latex") -> Files:
    return WRITERS[language](document).sheet()
