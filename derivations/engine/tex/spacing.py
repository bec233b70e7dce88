"""TeX's rules for the space between symbols and for where a line may break, applied to MathML.

Browsers put no space after `log`, full space around `=` in a subscript, and break no lines.
"""

from __future__ import annotations

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from .commands import KINDS

_SCRIPTED = {"msub", "msup", "msubsup", "munder", "mover", "munderover"}
_ROWS = {"mrow", "mstyle", "msqrt", "mtd", "mpadded", "mphantom"}
_OPERANDS = {"ordinary", "close", "inner"}
# Fewer symbols than this fit on a phone. A longer piece may be broken, even inside brackets.
_LONG_PIECE = 16


def set_spacing(element: Element, in_script: bool = False) -> None:
    """Replace the browser's spacing by TeX's, here and below."""
    if element.tag == "mo":
        element.attrib |= {"lspace": "0", "rspace": "0"}
    for position, child in enumerate(element):
        set_spacing(child, in_script or (element.tag in _SCRIPTED and position > 0))
    if element.tag not in _ROWS or len(element) < 2:
        return
    spaced, before = [], None
    for child, kind in _with_kinds(element):
        if before and kind and (gap := _gap(before, kind, in_script)):
            spaced.append(Element("mspace", width=f"{gap / 18:.3f}em"))
        spaced.append(child)
        before = kind or before
    element[:] = spaced


def breakable_pieces(row: Element, *, before_operators: bool) -> Iterator[list[Element]]:
    """A long row, cut at its relations and its plus and minus signs."""
    if _length(row) < _LONG_PIECE:
        yield list(row)
        return
    piece: list[Element] = []
    depth, length, cut = 0, 0, False
    for child, kind in _with_kinds(row):
        depth += (kind == "open") - (kind == "close")
        is_long = length >= _LONG_PIECE
        joins = kind == "relation" or (kind == "binary" and (child.text in ("+", "−") or is_long))
        breaks = joins and (depth <= 0 or is_long)
        if piece and (breaks if before_operators else cut and kind):
            yield piece
            piece, length, cut = [], 0, False
        piece.append(child)
        length += _length(child)
        cut = cut or breaks
    yield piece


def _length(element: Element) -> int:
    return sum(map(len, element.itertext()))


def _with_kinds(row: Element) -> Iterator[tuple[Element, str | None]]:
    """Each child with its part in the formula; a space has none."""
    before, open_bars = None, set[str]()
    for child in row:
        kind = _kind(child)
        if kind == "bar":
            sign = next(each for each in child.iter() if each.text)
            bar = f"{sign.text}{sign.get('minsize')}"
            kind = "close" if bar in open_bars or child.tag in _SCRIPTED else "open"
            open_bars = open_bars | {bar} if kind == "open" else open_bars - {bar}
        if kind == "binary" and before not in _OPERANDS:
            kind = "ordinary"  # a sign
        yield child, kind
        before = kind or before


def _kind(element: Element) -> str | None:
    if element.tag == "mspace":
        return None
    if element.tag in _SCRIPTED:
        stacked_on = element[0]
        while element.tag in ("mover", "munder") and len(stacked_on) == 1:
            stacked_on = stacked_on[0]
        return _kind(stacked_on)
    if element.get("class") == "struck" and len(element) == 1:  # as in `\not\perp`
        return _kind(element[0])
    if element.tag == "mfrac" or (len(element) and element[0].get("form") == "prefix"):
        return "inner"
    if element.tag not in ("mi", "mo"):
        return "ordinary"
    if side := element.get("form"):
        return "open" if side == "prefix" else "close"
    text = element.text or ""
    if len(text) > 1 and text[:2].isalpha():
        return "operator"
    return KINDS.get(text, "ordinary")


def _gap(left: str, right: str, in_script: bool) -> int:
    """The space between two symbols, in eighteenths of an em."""
    if left == "open" or right in ("close", "punctuation") or left == right == "relation":
        return 0
    if "relation" in (left, right):
        return 0 if in_script else 5
    if "binary" in (left, right):
        return 0 if in_script else 4
    if right == "operator" or (left, right) == ("operator", "ordinary"):
        return 3
    return 3 if not in_script and (left == "punctuation" or "inner" in (left, right)) else 0
