"""TeX's tokens and Typst's words, apart from the parser so that their users need not load it."""

from __future__ import annotations

import re

TOKEN = re.compile(r"\\[A-Za-z]+|\\.|.[\u0300-\u036f]*", re.DOTALL)


def tokens(latex: str) -> list[str]:
    """Its commands and characters, with nothing left out. Any text has them, however broken."""
    return TOKEN.findall(latex)


def word(text: str, style: str = "upright(#1)") -> str:
    """Text in a formula. A string would bring spaces of its own, but for the empty ones here."""
    styled = style.replace("#1", quoted(text))
    return f'class("normal", #h(0pt){styled}#h(0pt))'


def quoted(text: str) -> str:
    """Text as a Typst string."""
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'
