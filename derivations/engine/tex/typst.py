"""The tree of an author's LaTeX as Typst.

Ready-made converters change what some formulas mean (`x^23`, `\\frac{a}{b}^2`, `(0, 1]`) and pass
unknown commands through as code. Here every character is escaped and every command is looked up.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Collection
from functools import lru_cache

from ..syntax.errors import FormulaError, did_you_mean
from .commands import COMMANDS, ENVIRONMENTS, SYMBOLS
from .parser import (
    Bracket,
    Command,
    Fenced,
    Node,
    Row,
    Scripted,
    Symbol,
    Table,
    Text,
    Verbatim,
    parse,
)
from .strings import quoted, word

_SIDES = {"l": "& #1", "c": "#1", "r": "#1 &"}
_STACKERS = (r"\overset", r"\underset", r"\stackrel")
_LENGTH = re.compile(r"-?[0-9]*\.?[0-9]+(em|pt|mm|cm|in)")
_ACCENTS = {"\u0302": "hat", "\u0303": "tilde", "\u0304": "macron"}
# xcolor's own, less the pale ones.
_COLOURS = {
    "red": "FF0000",
    "green": "00FF00",
    "blue": "0000FF",
    "black": "000000",
    "gray": "808080",
    "brown": "BF8040",
    "magenta": "EC008C",
    "olive": "808000",
    "orange": "FF8000",
    "purple": "BF0040",
    "teal": "008080",
    "violet": "800080",
}


@lru_cache(maxsize=4096)
def to_typst(latex: str) -> str:
    return _typst(parse(latex))


def _fill(template: str, *parts: str) -> str:
    """The last part is also #0."""
    return re.sub(r"#(\d)", lambda slot: parts[int(slot[1]) - 1] or '""', template)


def _typst(node: Node) -> str:
    match node:
        case Symbol(token) if token in COMMANDS and (typst := COMMANDS[token].typst) is not None:
            return typst
        case Symbol(token):
            symbol = _symbol(token, node)
            return f'class("normal", {_escaped(symbol)})' if symbol in "|‖" else _escaped(symbol)
        case Bracket(character):
            return character and _escaped(character)
        case Row(items, braced):
            row = " ".join(filter(None, map(_typst, items)))
            is_unspaced = braced and row in (r"\,", "−", r"\+", r"\=")
            return f'class("normal", {row})' if is_unspaced else row
        case Fenced(opening, body, closing):
            return f"lr({_typst(opening)} {_typst(body)} {_typst(closing)})"
        case Scripted():
            return _scripted(node)
        case Table():
            return _table(node)
    assert isinstance(node, Command)
    return _command(node)


def _scripted(node: Scripted) -> str:
    base = _typst(node.base)
    if node.limits is not None:
        base = _fill("limits(#1)" if node.limits else "scripts(#1)", base)
    if node.primes:
        base = _fill(f"attach(#1, tr: primes(#({node.primes})))", base)
    corners = (
        _fill(", b: #1" if sign == "_" else ", t: #1", _typst(s)) for sign, s in node.scripts
    )
    return _fill("attach(#1#2)", base, "".join(corners)) if node.scripts else base


def _command(node: Command) -> str:
    name = node.name
    template = COMMANDS.get(f"{name}[]" if node.option else name, COMMANDS[name]).typst
    match name, node.arguments:
        case r"\color" | r"\textcolor", [Verbatim(colour), coloured]:
            _require("colour", colour, _COLOURS, node)
            return _fill(f'text(fill: #rgb("{_COLOURS[colour]}"), #1)', _typst(coloured))
        case r"\hspace" | r"\hspace*", [Verbatim(typed)]:
            if not _LENGTH.fullmatch(length := typed.replace(" ", "")):
                raise FormulaError(r"`\hspace` takes a length in em, pt, mm, cm or in.", node.place)
            return f"#h({length})"
        case r"\not", [Symbol(token) | Row([Symbol(token)])]:
            return _escaped(unicodedata.normalize("NFC", _symbol(token, node) + "\u0338"))
        case r"\not", [negated]:
            return _fill("cancel(#1)", _typst(negated))
        case _, [Text(parts)] if template:
            return " ".join(
                word(p.words, template) if isinstance(p, Verbatim) else _typst(p) for p in parts
            )
    if template is None:  # it may still name a symbol
        mark = _symbol(name, node)
        template = (
            f'accent(#1, "{mark}")' if unicodedata.combining(mark) else f"{_escaped(mark)} #1"
        )
    arguments = [_typst(each) for each in (*node.arguments, node.option) if each]
    typst = _fill(template, *arguments)
    is_relation = name in _STACKERS and any(sign in arguments[1] for sign in "=≈∼≤≥→")
    return f'class("relation", {typst})' if is_relation else typst


def _require(kind: str, name: str, known: Collection[str], node: Node) -> None:
    if name not in known:
        reason = f"The {kind} `{name}` is not supported. Use one of {', '.join(known)}."
        raise FormulaError(reason, node.place)


def _table(table: Table) -> str:
    if not table.name:
        return " \\ ".join(" & ".join(map(_typst, row)) for row in table.rows)
    _require("environment", table.name, ENVIRONMENTS, table)
    rows = [[_typst(cell) or '""' for cell in row] for row in table.rows]
    if table.name == "cases":
        return f"cases(gap: #(0.5em), {' , '.join(' & quad '.join(row) for row in rows)})"
    if table.name in ("aligned", "gathered"):
        lines = " , ".join(f"display({_in_pairs(row)})" for row in rows)
        return f"vec(delim: #none, gap: #(0.6em), {lines})"
    bracket = ENVIRONMENTS[table.name][0]
    matrix = f"mat(delim: #({quoted(bracket) if bracket else 'none'}), {_cells(rows, table)})"
    return f"script({matrix})" if table.name == "smallmatrix" else matrix


def _in_pairs(row: list[str]) -> str:
    """Each pair of columns is an equation, with room before the next."""
    return " & ".join(f"wide {c}" if n and n % 2 == 0 else c for n, c in enumerate(row))


def _cells(rows: list[list[str]], table: Table) -> str:
    # Typst draws rules between cells only.
    lines = {"vline": (table.bars, max(map(len, rows))), "hline": (table.rules, len(rows))}
    inner = (
        f"{kind}: ({''.join(f'{n},' for n in at if 0 < n < end)})"
        for kind, (at, end) in lines.items()
    )
    aligned = (
        " , ".join(_fill(_SIDES[table.sides[n : n + 1] or "c"], cell) for n, cell in enumerate(row))
        for row in rows
    )
    return f"augment: #({', '.join(inner)}), {' ; '.join(aligned)}"


def _symbol(token: str, node: Node) -> str:
    if token in SYMBOLS or not token.startswith("\\"):
        return SYMBOLS.get(token, token)
    known = [name for name, usage in COMMANDS.items() if usage.typst and name[-1].isalpha()]
    known += [name for name, character in SYMBOLS.items() if "Α" <= character <= "ϵ"]
    reason = f"`{token}` is not a known command.{did_you_mean(token, known)}"
    raise FormulaError(reason, node.place)


def _escaped(symbol: str) -> str:
    letter, *marks = list(unicodedata.normalize("NFD", symbol))
    if len(marks) == 1 and marks[0] in _ACCENTS and letter.isalpha():
        return f"{_ACCENTS[marks[0]]}({letter})"
    is_bracket = unicodedata.category(letter) in ("Ps", "Pe")  # Typst would look for its partner
    is_syntax = is_bracket or (symbol[0].isascii() and not symbol[0].isalnum())
    return "\\" + symbol if is_syntax else symbol
