"""From the LaTeX of a display to its chains, each term with its line."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from functools import lru_cache

from derivations.engine.reading import FIRST_MARK, Atoms, atoms_of
from derivations.engine.tex import Macros, parse, tokens

# From packages that notes load. Their own definitions come later, and so count.
COMMON_MACROS = r"""
\def\abs#1{\left|#1\right|} \def\norm#1{\left\|#1\right\|} \def\nicefrac#1#2{\frac{#1}{#2}}
\def\pdv#1#2{\frac{\partial #1}{\partial #2}} \def\dv#1#2{\frac{d #1}{d #2}} \def\pause{}
\def\intertext#1{\\} \def\shortintertext#1{\\} \def\ref#1{} \def\eqref#1{} \def\lefteqn#1{#1}
\def\allowdisplaybreaks{} \def\alert#1{#1} \def\tag#1{} \def\mathclap#1{#1}
\def\scalebox#1#2{#2} \def\scaleobj#1#2{#2}
"""
_MARKED_AFTER = {"=", "+", "-", "<", ">", r"\approx", r"\le", r"\leq", r"\ge", r"\geq"}
_STEP = re.compile(r"\\(step|widestep|firstline)(?![A-Za-z])(\[\(\d+\)\])?")


def atoms_in(latex: str, macros: Macros, words: Collection[str]) -> Atoms:
    """Raises FormulaError."""
    return _atoms(macros.standard("".join(_marked(as_standard(latex)))), frozenset(words))


@lru_cache(maxsize=1024)  # prose names the same few symbols again and again
def _atoms(latex: str, words: frozenset[str]) -> Atoms:
    return atoms_of(parse(latex), words)


def as_standard(latex: str) -> str:
    """On the same lines, without comments, or the environment of our own sheets."""
    if latex.startswith(r"\begin{derivation}"):
        latex = _as_one_chain(latex)
    return re.sub(r"(?<![\\\d])(?<!\d )%.*|(?<=\\tag)\*", "", latex)


def _marked(latex: str) -> Iterator[str]:
    """With a mark before each term that starts on another line than the last one did."""
    depth = line = marked = 0
    is_due = False
    for token in tokens(latex):
        is_layout = token.isspace() or token in ("&", "\\\\", r"\nonumber", r"\notag")
        if is_due and not is_layout:
            if line != marked and token not in ("^", "_", "}"):
                yield chr(FIRST_MARK + min(marked := line, 60_000))
            is_due = False
        yield token
        depth += (token == "{") - (token == "}")
        line += token.count("\n")
        is_due |= token in _MARKED_AFTER and not depth


def _as_one_chain(latex: str) -> str:
    """A derivation as our own sheets write it. A numbered one may have a planted error."""
    _, start = _arguments(latex, len(r"\begin{derivation}"), 2)
    rows = [start]
    for found in _STEP.finditer(latex):
        breaks = "\n" * (latex.count("\n", 0, found.start()) - "".join(rows).count("\n"))
        parts = _arguments(latex, found.end(), 1 if found[1] == "firstline" else 2)
        formula = re.sub(r"\\(begin|end)\{aligned\}(\[t\])?|\\\\|&|\\quad", " ", " ".join(parts))
        rows.append(breaks + formula + (r"\,?" if found[2] else ""))
    return " ".join(rows)


def _arguments(latex: str, start: int, count: int) -> list[str]:
    found, depth = [""] * count, 0
    position = 0
    for token in tokens(latex[start:]):
        depth -= token == "}"
        found[position] += token if depth else ""
        depth += token == "{"
        if (position := position + (token == "}" and not depth)) == count:
            break
    return found
