"""A derivation as it shows in a terminal and in a notebook."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import cycle, takewhile
from typing import NamedTuple

from ..semantics.given import Given
from ..syntax.source import to_text
from ..syntax.tree import Node
from ..tex import tokens
from . import has_partials, in_context, relation_latex, to_latex

MAX_ALIGNED_WIDTH = 64
GIVEN_PER_ROW = 3

_IN_PLAIN_TEXT = {"le": "<=", "ge": ">=", "ne": "!=", "cdot": "*", ",": " ", "partial": "∂"}

# These read the same in LaTeX and in MathJax, whose \text knows no escapes.
_SYMBOLS = {
    **{character: rf"\{character}" for character in "#%&_{}$"},
    "\\": r"\backslash",
    "^": r"\hat{\ }",
    "~": r"\sim",
    "<": "<",
    ">": ">",
}


class Row(NamedTuple):
    relation: str
    formula: Node
    remark: str  # prose, with `$LaTeX$`


@dataclass(frozen=True)
class Display:
    title: str
    given: Given
    start: Node
    rows: Sequence[Row]

    def plain_text(self) -> str:
        lines = [f"{row.relation} {to_text(row.formula)}" for row in self.rows]
        width = max((len(line) for line in lines if len(line) <= MAX_ALIGNED_WIDTH), default=0)
        remarks = (_plain_prose(row.remark) for row in self.rows)
        given = "; ".join(map(to_text, self.given.lines))
        return "\n".join(
            [
                *([f"# {self.title}"] if self.title else []),
                *([f"# given {given}"] if given else []),
                to_text(self.start),
                *(
                    f"{line:{width}}  # {remark}" if remark else line
                    for line, remark in zip(lines, remarks, strict=True)
                ),
            ]
        )

    def aligned_latex(self) -> str:
        start, *formulas = self._in_context()[len(self.given.lines) :]
        partial = has_partials(start)
        body = " \\\\\n".join(
            f"&{relation_latex(row.relation)} {to_latex(formula, partial=partial)}"
            + (f" && {_prose_latex(row.remark)}" if row.remark else "")
            for row, formula in zip(self.rows, formulas, strict=True)
        )
        return f"\\begin{{aligned}}\n{to_latex(start)} {body}\n\\end{{aligned}}"

    def titled_latex(self) -> str:
        """The steps under their title and their `given` lines, which say what the names mean."""
        title = [_prose_latex(self.title)] if self.title else []
        given = [to_latex(line) for line in self._in_context()[: len(self.given.lines)]]
        rows = (given[n : n + GIVEN_PER_ROW] for n in range(0, len(given), GIVEN_PER_ROW))
        lines = [*title, *map(r";\quad ".join, rows), self.aligned_latex()]
        body = " \\\\[1ex]\n".join(f"&{line}" for line in lines)
        return f"\\begin{{aligned}}\n{body}\n\\end{{aligned}}"

    def _in_context(self) -> tuple[Node, ...]:
        formulas = (self.start, *(row.formula for row in self.rows))
        return in_context((*self.given.lines, *formulas), self.given)


def _pieces(prose: str) -> Iterator[tuple[bool, str]]:
    """Each stretch of text or of `$LaTeX$`, and whether it is the latter."""
    pieces = prose.split("$") if prose.count("$") % 2 == 0 else [prose]
    return zip(cycle((False, True)), pieces)


def _plain_prose(prose: str) -> str:
    return "".join(_plain_latex(text) if is_latex else text for is_latex, text in _pieces(prose))


def _plain_latex(latex: str) -> str:
    plain, typed = "", iter(tokens(latex))
    for token in typed:
        if token == r"\hat":
            letter = next((each for each in typed if not each.isspace()), "")
            if letter == "{":
                letter = "".join(takewhile(lambda each: each != "}", typed))
            plain += _plain_latex(letter) + "hat"
        else:
            plain += _IN_PLAIN_TEXT.get(token[1:], token[1:]) if token[0] == "\\" else token
    return plain


def _prose_latex(prose: str) -> str:
    return "".join(text if is_latex else _text_latex(text) for is_latex, text in _pieces(prose))


def _text_latex(text: str) -> str:
    escaped = "".join(rf"}}{{{_SYMBOLS[c]}}}\text{{" if c in _SYMBOLS else c for c in text)
    return rf"\text{{{escaped}}}".replace(r"\text{}", "")
