"""A formula as it was typed, in LaTeX or in words. `Printer` with `TYPST` gives Typst.

Pass a tree through `in_context` first, or its names are taken for numbers.
`notation` says how a name is printed, as LaTeX: `{"J": r"\\mathcal{J}"}`.
"""

# ruff: noqa: F401

from __future__ import annotations

import re
from collections.abc import Mapping

from ..syntax.tree import Node
from . import arithmetic, calls, matrices, statements  # they register their layouts
from .boxes import Break, Notation, Piece
from .context import in_context
from .notations import LATEX, SPEECH, TYPST
from .printer import Printer, has_partials, low_quotients


def to_latex(
    node: Node,
    notation: Mapping[str, str] | None = None,
    *,
    in_text: bool = False,
    partial: bool = False,
) -> str:
    slashed = low_quotients(node) if in_text else ()
    return Printer(node, LATEX, notation or {}, slashed=slashed, partial=partial).print(node).text


def to_speech(formula: Node | str, notation: Mapping[str, str] | None = None) -> str:
    """A formula, or an author's LaTeX, read aloud: "p hat minus y"."""
    if isinstance(formula, str):
        words = SPEECH.from_latex(formula)
    else:
        words = Printer(formula, SPEECH, notation or {}).print(formula).text
    paused = re.sub(r" ?,[ ,]*", ", ", " ".join(words.split())).rstrip(", ")
    return re.sub(r"(, end (sum|product|limit|derivative|gradient|optimum))+$", "", paused)


def relation_latex(relation: str) -> str:
    return LATEX.signs[relation]
