"""A derivation as it shows in a terminal and in a notebook. Showing one proves nothing."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import cycle
from typing import TYPE_CHECKING

from .formula.printing import has_partials, in_context, relation_latex, to_latex
from .formula.source import to_text

if TYPE_CHECKING:
    from .derivation import Derivation, Step
    from .formula.tree import Node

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


def plain_text(derivation: Derivation) -> str:
    lines = [f"{step.relation} {to_text(step.formula)}" for step in derivation.steps]
    width = max((len(line) for line in lines if len(line) <= MAX_ALIGNED_WIDTH), default=0)
    remarks = (_plain_prose(_remark(step)) for step in derivation.steps)
    given = "; ".join(map(to_text, derivation.given.lines))
    return "\n".join(
        [
            *([f"# {derivation.title}"] if derivation.title else []),
            *([f"# given {given}"] if given else []),
            to_text(derivation.start),
            *(
                f"{line:{width}}  # {remark}" if remark else line
                for line, remark in zip(lines, remarks, strict=True)
            ),
        ]
    )


def aligned_latex(derivation: Derivation) -> str:
    start, *formulas = _in_context(derivation)[len(derivation.given.lines) :]
    partial = has_partials(start)
    rows = [
        f"&{relation_latex(step.relation)} {to_latex(formula, partial=partial)}"
        + (f" && {_prose_latex(remark)}" if (remark := _remark(step)) else "")
        for step, formula in zip(derivation.steps, formulas, strict=True)
    ]
    body = " \\\\\n".join(rows)
    return f"\\begin{{aligned}}\n{to_latex(start)} {body}\n\\end{{aligned}}"


def titled_latex(derivation: Derivation) -> str:
    """The steps under their title and their `given` lines, which say what the names mean."""
    title = [_prose_latex(derivation.title)] if derivation.title else []
    given = [to_latex(line) for line in _in_context(derivation)[: len(derivation.given.lines)]]
    rows = (given[n : n + GIVEN_PER_ROW] for n in range(0, len(given), GIVEN_PER_ROW))
    lines = [*title, *map(r";\quad ".join, rows), aligned_latex(derivation)]
    body = " \\\\[1ex]\n".join(f"&{line}" for line in lines)
    return f"\\begin{{aligned}}\n{body}\n\\end{{aligned}}"


def _in_context(derivation: Derivation) -> tuple[Node, ...]:
    """Its `given` lines, then its formulas."""
    formulas = (derivation.start, *(step.formula for step in derivation.steps))
    return in_context((*derivation.given.lines, *formulas), derivation.given)


def _remark(step: Step) -> str:
    if step.assumed:
        return f"assume: {step.reason}"
    if step.is_checked and step.status != "proved":
        return f"{step.reason} ({step.status}, not proved)".strip()
    return step.reason


def _pieces(prose: str) -> Iterator[tuple[bool, str]]:
    """Each stretch of text or of `$LaTeX$`, and whether it is the latter."""
    pieces = prose.split("$") if prose.count("$") % 2 == 0 else [prose]
    return zip(cycle((False, True)), pieces)


def _plain_prose(prose: str) -> str:
    return "".join(_plain_latex(text) if is_latex else text for is_latex, text in _pieces(prose))


def _plain_latex(latex: str) -> str:
    words = re.sub(r"\\hat ?{?(\w)}?", r"\1hat", latex)
    return re.sub(r"\\([A-Za-z]+|.)", lambda found: _IN_PLAIN_TEXT.get(found[1], found[1]), words)


def _prose_latex(prose: str) -> str:
    return "".join(text if is_latex else _text_latex(text) for is_latex, text in _pieces(prose))


def _text_latex(text: str) -> str:
    escaped = "".join(rf"}}{{{_SYMBOLS[c]}}}\text{{" if c in _SYMBOLS else c for c in text)
    return rf"\text{{{escaped}}}".replace(r"\text{}", "")
