"""Plain text made ready for either language, and how wide prose will be."""

from __future__ import annotations

import re
import unicodedata
from math import inf

from derivations.formula.printing import LATEX

from ...document import Code, Formula, Inline, Link, Prose, Styled, Tex, Text
from ..dialect import Dialect
from .mathematics import Mathematics, mathematics
from .measure import text_width

MAY_BREAK = "\u200b"
CODE_WIDTH = 0.53

_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f\u00ad\u200b\u2060\ufe0f\ufeff]")
_LONG_WORD = re.compile(r"\S{24,}")
# Text that follows a formula may begin with the apostrophe of "x's".
_OPENING_QUOTE = re.compile(r"""(?<=[\s(\[—])["']|^"(?=[\w$])|^'(?!s\b|th\b)(?=\w)""")


def tidied(text: str) -> str:
    """On one line, with accents composed and without what cannot be seen."""
    return re.sub(r"[^\S\u00a0]+", " ", unicodedata.normalize("NFC", _INVISIBLE.sub("", text)))


def breakable(text: str) -> str:
    """An address or the like may break anywhere, as it would otherwise run off the line."""
    return _LONG_WORD.sub(lambda word: re.sub(r"(?<=.)(?=[!-~])", MAY_BREAK, word[0]), text)


def curled(text: str) -> str:
    opened = _OPENING_QUOTE.sub(lambda quote: "“" if quote[0] == '"' else "‘", text)
    return opened.replace('"', "”").replace("'", "’")


def halves(prose: Prose) -> tuple[Prose, Prose]:
    """Cut at the end of its middle sentence. One sentence is not cut."""
    parts: list[Inline] = []
    for inline in prose:
        if isinstance(inline, Text):
            parts += (
                Text(text, inline.location) for text in re.split(r"(?<=[.?!])(?= )", inline.text)
            )
        else:
            parts.append(inline)
    ends = [
        n
        for n, p in enumerate(parts[:-1], 1)
        if isinstance(p, Text) and p.text.endswith((".", "?", "!"))
    ]
    cut = ends[len(ends) // 2] if ends else 0
    return tuple(parts[:cut]), tuple(parts[cut:])


def stacked_alone(prose: Prose, dialect: Dialect) -> Mathematics | None:
    """The formula, if the prose is nothing else and has a fraction other than the likes of 3/4."""
    match prose:
        case [Formula() | Tex() as alone]:
            maths = mathematics(alone, dialect)
            is_ratio = re.fullmatch(r"-?\d+/\d+", maths.inline(LATEX))
            return maths if r"\frac" in maths.lines(LATEX, inf)[0] and not is_ratio else None
    return None


def prose_width(prose: Prose, dialect: Dialect) -> float:
    """On one line."""
    width = 0.0
    for inline in prose:
        match inline:
            case Text(text):
                width += text_width(text)
            case Code(text):
                width += CODE_WIDTH * len(text)
            case Styled(_, content) | Link(_, content):
                width += 1.1 * prose_width(content, dialect)
            case Formula() | Tex():
                width += mathematics(inline, dialect).width
    return width
