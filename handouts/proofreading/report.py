"""One web page of the notes, with each step marked where it stands."""

from __future__ import annotations

import re
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import IO

from markupsafe import Markup, escape

from derivations import FormulaError
from derivations.engine.tex import Macro, Macros, to_mathml

from ..formats.web import render
from ..settings import Settings
from .displays import as_standard
from .passage import Remark, macros_with
from .prose import INLINE
from .sources import Piece

_BODY = "<!-- the notes -->"


def part(
    pieces: Sequence[Piece], own: Mapping[str, Macro], remarks: Mapping[int, list[Remark]]
) -> str:
    macros, blocks = macros_with(own), []
    for position, piece in enumerate(pieces):
        if piece.macro:
            macros.define({piece.text: piece.macro})
        elif piece.kind == "display":
            blocks.append((piece, _typeset(piece.text, macros, display=True), remarks[position]))
        elif piece.kind == "heading":
            if piece.text.startswith("#"):  # in LaTeX the title is left at the head of the prose
                blocks.append((piece, _prose(piece.text.strip("# "), macros), []))
        elif piece.kind == "prose":
            blocks += [
                (piece, _prose(text, macros), [])
                for text in re.split(r"\n\s*\n", piece.text)
                if text.strip()
            ]
    return render("proofreading/part.html", Settings(), blocks=blocks).decode()


def _prose(text: str, macros: Macros) -> Markup:
    parts = INLINE.split(text)
    return Markup().join(
        _typeset(each, macros, display=False) if position % 3 else escape(each)
        for position, each in enumerate(parts)
        if each
    )


def _typeset(latex: str, macros: Macros, *, display: bool) -> Markup:
    try:
        return Markup(to_mathml(macros.standard(as_standard(latex)), display=display))
    except FormulaError:
        return Markup("<code>{}</code>").format(latex.strip())


def write(path: Path, body: IO[str], summary: str, findings: Sequence[Remark]) -> None:
    """`body` holds the parts."""
    page = render("proofreading/page.html", Settings(), summary=summary, findings=findings)
    head, _, tail = page.decode().partition(_BODY)
    body.seek(0)
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8") as file:
        file.write(head)
        shutil.copyfileobj(body, file)
        file.write(tail)
