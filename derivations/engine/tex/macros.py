"""An author's macros and habits, expanded so that LaTeX means the same in every format.

As in TeX, this works on tokens, before there is a tree: a macro need not be a whole formula.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache

from ..syntax.errors import FormulaError
from .parser import MAX_LENGTH, MAX_NESTING, TOO_DEEP
from .strings import tokens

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
_DEFINITION = re.compile(
    r"\\(?P<kind>(?:new|renew|provide)command|def"
    r"|Declare(?:RobustCommand|MathOperator|PairedDelimiterX?))"
    r"(?P<star>\*?)\s*\{?(?P<name>\\(?:[A-Za-z]+|\d))\}?\s*"
    r"(?:\[(?P<count>\d)\](?:\[(?P<default>[^]]*)\])?|(?:#(?P<last>\d))*)\s*(?=[{\\])"
)


@dataclass(frozen=True)
class Macro:
    body: str
    count: int = 0  # of arguments
    default: str | None = None  # for the first, which is then optional

    @property
    def arity(self) -> tuple[int, bool]:
        return self.count, self.default is not None

    def applied(self, waiting: list[str]) -> list[str]:
        """What it stands for. Its arguments are taken from the end of `waiting`."""
        arguments = []
        if self.default is not None:
            given = waiting[-1:] == ["["] and waiting.pop()
            arguments.append(_until("]", waiting) if given else tokens(self.default))
        while len(arguments) < self.count:
            arguments.append(_argument(waiting))
        typed: list[str] = []
        for position, part in enumerate(re.split(rf"(?<!\\)#([1-{self.count or 1}])", self.body)):
            typed += arguments[int(part) - 1] if position % 2 and arguments else tokens(part)
        return typed


@dataclass(frozen=True)
class Definition:
    kind: str  # such as "newcommand"
    name: str
    macro: Macro
    start: int  # in the text that holds it
    end: int


class Macros:
    """The macros that a preamble defines."""

    def __init__(self, preamble: str = "") -> None:
        self.macros: dict[str, Macro] = {}
        self.standard = lru_cache(maxsize=4096)(self._standard)
        self.define({x.name: x.macro for x in definitions(_SHORTHANDS + uncommented(preamble))})

    def define(self, macros: Mapping[str, Macro]) -> None:
        # A macro that calls LaTeX's internals is no plain substitution.
        self.macros |= {name: macro for name, macro in macros.items() if "@" not in macro.body}
        self.standard.cache_clear()

    def _standard(self, source: str) -> str:
        """On one line, without macros, and able to stand between two dollar signs."""
        source = self.expanded(*_own_macros(" ".join(source.split())))
        for pattern, replacement in _REWRITES.items():
            source = re.sub(pattern, replacement, source)
        typed, outermost, depth = tokens(source), set(), 0
        for token in typed:
            depth += (token in OPENING) - (token in CLOSING)
            if token in _REFUSED:
                raise FormulaError(_REFUSED[token])
            if depth < 0:
                raise FormulaError(f"`{token}` closes nothing.")
            if depth > MAX_NESTING:
                raise FormulaError(TOO_DEEP)
            if depth == 0:
                outermost.add(token)
        if depth:
            raise FormulaError(r"A `{`, `\left` or `\begin` is never closed.")
        source = "".join(r"\#" if token == "#" else token for token in typed)
        if rows := "aligned" if "&" in outermost else "gathered" if "\\\\" in outermost else "":
            return rf"\begin{{{rows}}} {source} \end{{{rows}}}"
        return source

    def expanded(self, source: str, own: Mapping[str, Macro] | None = None) -> str:
        macros = {**self.macros, **own} if own else self.macros
        waiting, written, length = tokens(source)[::-1], [""], 0
        while waiting:
            token = waiting.pop()
            length += len(token)
            if length + len(waiting) > MAX_LENGTH:
                raise FormulaError(f"With its macros, it is longer than {MAX_LENGTH:,} characters.")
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
    for found in definitions(source) if len(source) <= MAX_LENGTH else ():
        if found.start >= position:
            kept, position = kept + source[position : found.start], found.end
            if found.name == r"\arraystretch":  # which only TeX itself can apply
                kept += rf"\renewcommand{{{found.name}}}{{{found.macro.body}}}"
            else:
                macros[found.name] = found.macro
    return kept + source[position:], macros


def uncommented(latex: str) -> str:
    return re.sub(r"(\\.)|%.*", r"\1", latex)


def definitions(latex: str) -> Iterator[Definition]:
    starts = (found.start() for found in _DEFINITION.finditer(latex))
    return filter(None, (definition_at(latex, start) for start in starts))


def definition_at(latex: str, start: int) -> Definition | None:
    if not (found := _DEFINITION.match(latex, start)):
        return None
    rest = latex[found.end() : found.end() + MAX_LENGTH]
    waiting = tokens(rest)[::-1]
    try:
        body = "".join(_argument(waiting))
        count = int(found["count"] or found["last"] or 0)
        if found["kind"].startswith("DeclarePairedDelimiter"):
            closing = "".join(_argument(waiting))
            inner = "".join(_argument(waiting)) if found["kind"].endswith("X") else "#1"
            macro = _delimited(body, inner, closing, count or 1)
        elif found["kind"] == "DeclareMathOperator":
            macro = Macro(rf"\operatorname{found['star']}{{{body}}}")
        else:
            macro = Macro(" ".join(body.split()), count, found["default"])
    except FormulaError:
        return None
    end = found.end() + len(rest) - len("".join(waiting))
    return Definition(found["kind"], found["name"], macro, start, end)


def _delimited(opening: str, inner: str, closing: str, count: int) -> Macro:
    """Its brackets always grow, so the size that may come first in `[ ]` goes unused."""
    inner = re.sub(r"(?<!\\)#(\d)", lambda parameter: f"#{int(parameter[1]) + 1}", inner)
    inner = " ".join(inner.replace(r"\delimsize", r"\middle").split())
    return Macro(rf"\left{opening} {inner} \right{closing}", count + 1, "")


def _argument(waiting: list[str]) -> list[str]:
    while waiting and waiting[-1].isspace():
        waiting.pop()
    if not waiting or waiting[-1] == "}":
        raise FormulaError("A macro lacks an argument.")
    token = waiting.pop()
    return _until("}", waiting) if token == "{" else [token]


def _until(closing: str, waiting: list[str]) -> list[str]:
    typed, depth = list[str](), 0
    while waiting:
        token = waiting.pop()
        if token == closing and depth == 0:
            return typed
        depth += (token == "{") - (token == "}")
        typed.append(token)
    raise FormulaError(f"`{closing}` is missing.")
