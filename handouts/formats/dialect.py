"""The author's `$LaTeX$` in one standard form, so that it means the same in every format."""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import lru_cache

from derivations.formula.errors import FormulaError
from derivations.formula.printing.tex_to_typst import MAX_NESTING, tex_tokens

from ..errors import Fault, InputError
from ..settings import Settings
from .macros import LONGEST, Macro, definitions, uncommented

# What people type out of habit from MathJax or their own papers. The preamble comes after it.
_SHORTHANDS = r"""
\DeclareMathOperator*{\argmax}{arg\,max} \DeclareMathOperator*{\argmin}{arg\,min}
\def\R{\mathbb{R}} \def\N{\mathbb{N}} \def\Z{\mathbb{Z}} \def\lt{<} \def\gt{>} \def\coloneqq{:=}
\def\ensuremath#1{#1} \def\xspace{} \def\nonumber{} \def\notag{} \def\label#1{} \def\protect{}
\def\tag#1{\qquad\text{(#1)}}
"""
# Environments that need a line to themselves, as those that can stand within a formula.
_REWRITES = {
    r"\\(begin|end)\{(equation|displaymath)\*?\}": "",
    r"(?<=\\begin\{alignat)(\*?\})\{\d\}": r"\1",
    r"&\s*(=|<|>|\\[A-Za-z]+)\s*&(?=.*\\end\{eqnarray)": r"&\1 ",
    r"\\(begin|end)\{(align|alignat|flalign|split|eqnarray)\*?\}": r"\\\1{aligned}",
    r"\\(begin|end)\{(gather|multline)\*?\}": r"\\\1{gathered}",
    r"\\(begin|end)\{dcases\}": r"\\\1{cases}",
    r"(\\begin\{(aligned|gathered|array)\})\[[tbc]\]": r"\1",
    r"(\\(?:set|addto)length) ?(\\[a-z]+)": r"\1{\2}",
    r"(?<=\d)( |\\,)?%": r"\1\\%",
}
OPENING, CLOSING = ("{", r"\left", r"\begin"), ("}", r"\right", r"\end")
_NO_REFERENCES = "Formulas have no numbers to refer to. Use `\\tag{1}`, and write (1) in the text."
_REFUSED = {
    "%": "A `%` would hide what follows it. Write `\\%`, or delete the comment.",
    "\\": "It ends in a backslash.",
    r"\ref": _NO_REFERENCES,
    r"\eqref": _NO_REFERENCES,
}


class Dialect:
    """The macros of the `preamble` setting, and the `notation` with those expanded."""

    def __init__(self, preamble: str = "", notation: Mapping[str, str] | None = None) -> None:
        # A macro that calls LaTeX's internals is no plain substitution.
        found = definitions(_SHORTHANDS + uncommented(preamble))
        self.macros = {each.name: each.macro for each in found if "@" not in each.macro.body}
        self.standard = lru_cache(maxsize=4096)(self._standard)
        self.notation: dict[str, str] = {}
        for name, latex in (notation or {}).items():
            try:
                self.notation[name] = self.standard(latex)
            except FormulaError as error:
                raise notation_error(name, latex, error) from None

    def _standard(self, source: str) -> str:
        """On one line, without macros, and able to stand between two dollar signs."""
        source = self.expanded(*_own_macros(" ".join(source.split())))
        for pattern, replacement in _REWRITES.items():
            source = re.sub(pattern, replacement, source)
        tokens, outermost, depth = tex_tokens(source), set(), 0
        for token in tokens:
            depth += (token in OPENING) - (token in CLOSING)
            if token in _REFUSED:
                raise FormulaError(_REFUSED[token])
            if depth < 0:
                raise FormulaError(f"`{token}` closes nothing.")
            if depth > MAX_NESTING:
                raise FormulaError(f"It is nested too deeply: the limit is {MAX_NESTING} levels.")
            if depth == 0:
                outermost.add(token)
        if depth:
            raise FormulaError(r"A `{`, `\left` or `\begin` is never closed.")
        source = "".join(r"\#" if token == "#" else token for token in tokens)
        if rows := "aligned" if "&" in outermost else "gathered" if "\\\\" in outermost else "":
            return rf"\begin{{{rows}}} {source} \end{{{rows}}}"
        return source

    def expanded(self, source: str, own: Mapping[str, Macro] | None = None) -> str:
        macros = {**self.macros, **own} if own else self.macros
        waiting, written, length = tex_tokens(source)[::-1], [""], 0
        while waiting:
            token = waiting.pop()
            length += len(token)
            if length + len(waiting) > LONGEST:
                raise FormulaError(f"With its macros, it is longer than {LONGEST:,} characters.")
            if token in macros:
                if waiting[-1:] == ["*"] and macros[token].count:  # as in `\abs*{x}`
                    waiting.pop()
                waiting += reversed(macros[token].applied(waiting))
            else:
                runs_on = token.isalpha() and written[-1][1:].isalpha()
                written += [" ", token] if runs_on else [token]
        return "".join(written)


def _own_macros(source: str) -> tuple[str, dict[str, Macro]]:
    """The formula without the macros that it defines, and those. As in TeX, no other has them."""
    kept, macros, position = "", {}, 0
    for found in definitions(source) if len(source) <= LONGEST else ():
        if found.start >= position:
            kept, position = kept + source[position : found.start], found.end
            if found.name == r"\arraystretch":  # which only TeX itself can apply
                kept += rf"\renewcommand{{{found.name}}}{{{found.macro.body}}}"
            else:
                macros[found.name] = found.macro
    return kept + source[position:], macros


def dialect_of(settings: Settings) -> Dialect:
    """The same object for the same settings, so that what was printed in it can be remembered."""
    return _remembered(settings.preamble, tuple(settings.notation.items()))


@lru_cache(maxsize=32)
def _remembered(preamble: str, notation: tuple[tuple[str, str], ...]) -> Dialect:
    return Dialect(preamble, dict(notation))


def notation_error(name: str, latex: str, error: FormulaError) -> InputError:
    message = f"The `notation` for `{name}`, `{latex}`, cannot be set. {error.reason}"
    return InputError(Fault(None, message))
