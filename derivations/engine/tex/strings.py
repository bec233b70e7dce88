"""Words in Typst, apart from the parser so that printing a formula need not load it."""

from __future__ import annotations


def word(text: str, style: str = "upright(#1)") -> str:
    """Text in a formula. A string would bring spaces of its own, but for the empty ones here."""
    styled = style.replace("#1", quoted(text))
    return f'class("normal", #h(0pt){styled}#h(0pt))'


def quoted(text: str) -> str:
    """Text as a Typst string."""
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'
