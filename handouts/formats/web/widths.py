"""How wide the parts of a page are that a browser cannot break, in ems and erring on the wide side.

The style sheet lets such a part scroll on a screen, and shrinks it to fit on paper.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from html import unescape
from itertools import zip_longest
from xml.etree.ElementTree import Element, fromstring

from ..paper.measure import text_width

FITS_A_PHONE = 12.0  # even in a list, or beside a relation

_MATHEMATICS = re.compile("<math[ >].*?</math>")
_SCRIPT, _SIGN, _STYLED_LETTER = 0.75, 0.75, 0.62
_AROUND_A_FRACTION, _AROUND_AN_ENTRY, _ROOT = 0.2, 0.9, 1.0
_AROUND_A_CELL = 1.4
_BOLDER = 1.15  # than the text that `text_width` measures


def with_long_pieces_marked(mathml: str, classes: str) -> str:
    def marked(piece: re.Match[str]) -> str:
        if (ems := _of_piece(piece[0])) <= FITS_A_PHONE:
            return piece[0]
        return f'<span class="{classes}" style="--ems: {ems:.1f}">{piece[0]}</span>'

    return _MATHEMATICS.sub(marked, mathml)


def of_html(html: str) -> float:
    """Of its widest word or piece of mathematics."""
    words = unescape(re.sub("<[^>]*>", "", _MATHEMATICS.sub(" ", html))).split()
    pieces = map(_of_piece, _MATHEMATICS.findall(html))
    return max([0.0, *pieces, *(_BOLDER * text_width(word) for word in words)])


def of_columns(rows: Iterable[Sequence[str]]) -> list[float]:
    """At their narrowest, given the HTML of each cell."""
    columns = zip_longest(*rows, fillvalue="")
    return [_AROUND_A_CELL + max(map(of_html, column)) for column in columns]


@lru_cache(maxsize=4096)
def _of_piece(mathml: str) -> float:
    return _of(fromstring(mathml))


def _of(element: Element) -> float:
    if element.tag == "mtable":
        columns = zip_longest(*([_of(cell) for cell in row] for row in element), fillvalue=0.0)
        return sum(_AROUND_AN_ENTRY + max(column) for column in columns)
    inner = [_of(child) for child in element]
    match element.tag, inner:
        case "mspace", _:
            ems = re.fullmatch(r"(\d*\.?\d+)em", element.get("width", ""))
            return float(ems[1]) if ems else 0.0
        case "mfrac", [_, _]:
            return _AROUND_A_FRACTION + max(inner)
        case (("msub" | "msup" | "msubsup"), [base, *scripts]):
            return base + _SCRIPT * max(scripts, default=0)
        case (("munder" | "mover" | "munderover"), [base, *scripts]):
            return max(base, _SCRIPT * max(scripts, default=0))
        case (("msqrt" | "mroot"), _):
            return _ROOT + sum(inner)
    return sum(inner) + sum(map(_of_character, element.text or ""))


def _of_character(character: str) -> float:
    if character in "∑∏":
        return 2 * _SIGN
    if character.isalpha():
        return max(_STYLED_LETTER, text_width(character) if character.isascii() else _SIGN)
    return text_width(character) if character in "0123456789.,()[]| \xa0" else _SIGN
