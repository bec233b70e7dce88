"""A sheet as LaTeX that an instructor can read, edit and compile with a basic TeX Live."""

from __future__ import annotations

from dataclasses import replace

from derivations import FormulaError
from derivations.engine import LATEX

from ...document import Document, Tex
from ...errors import Faults
from ...templating import placing_errors
from .._notation import refusing
from . import text
from .characters import contents
from .vocabulary import OWN_TEMPLATE, preamble_of
from .writer import Language, Writer, template


class LatexWriter(Writer):
    """Of the sheet's own LaTeX, it passes on only what the vocabulary allows."""

    def __init__(self, document: Document) -> None:
        language = Language(
            blocks="latex/blocks.tex.j2",
            table=LATEX,
            picture_suffixes=("pdf", "png", "jpg"),
            text=text.escaped,
            literal=text.escaped,
            address=text.address,
            mathematics=self._mathematics,
        )
        super().__init__(document, language)
        settings = document.settings
        self._preamble = preamble_of(settings)
        self._place_refusals()
        with placing_errors(settings.templates):
            own = template(settings, OWN_TEMPLATE).render(settings=replace(settings, preamble=""))
        # In the settings, so that a user's copy of a template gets it too.
        preamble = f"{own}\n{self._preamble.latex}".strip()
        self.document = replace(document, settings=replace(settings, preamble=preamble))

    def _mathematics(self, latex: str) -> str:
        with refusing(f"`${latex}$`", advice="Check the `notation` setting."):
            return text.mathematics(self._preamble.vetted(latex))

    def _place_refusals(self) -> None:
        """`_mathematics` would refuse these too, but does not know where they were typed."""
        self.dialect.notation_by(self._preamble.vetted)
        faults = Faults()
        for part in contents((self.document.introduction, self.document.problems)):
            try:
                if isinstance(part, Tex):
                    self._preamble.vetted(self.dialect.standard(part.source))
            except FormulaError as error:
                shown = " ".join(part.source.split())
                faults.add(part.location, f"`${shown}$` cannot be set. {error.reason}")
        faults.raise_any()


def files(document: Document) -> dict[str, bytes]:
    """The source, and then the pictures that it uses."""
    writer = LatexWriter(document)
    source = writer.sheet("latex/sheet.tex.j2")
    return {f"{document.name}.tex": source, **writer.pictures}
