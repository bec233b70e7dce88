"""Formulas and the author's LaTeX, in either language, on as many lines as they need."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Hashable, Mapping, Sequence
from functools import cache, lru_cache
from itertools import accumulate, pairwise

from derivations import FormulaError
from derivations.engine import (
    LATEX,
    Binary,
    Break,
    Negation,
    Node,
    Notation,
    Number,
    Piece,
    Printer,
    low_quotients,
    to_speech,
)
from derivations.engine.tex import CLOSING, OPENING, tokens

from ...document import Formula, Tex
from .._notation import Dialect, looks, refusing
from .measure import math_height, math_width

_CONTINUATION_INDENT = 1.0
_LEAST_SHRUNK = 0.85  # a fraction that would have to shrink further takes a slash instead
_COST_OF_A_LINE = 4
_LONG_DIGITS = re.compile(r"\d{200}")  # no line holds these legibly
_ACT_ON_THE_REST = {r"\over", r"\choose", r"\color", r"\rm", r"\bf"}
_BREAK_COSTS = {"+": 1, "-": 1} | dict.fromkeys(
    ("=", "<", ">", r"\le", r"\leq", r"\ge", r"\geq"), 0
)


def mathematics(content: Formula | Tex, dialect: Dialect, partial: bool = False) -> Mathematics:
    """Most formulas are the same on every paper of an exam, and are printed once."""
    if isinstance(content, Tex):  # its equality leaves out the place that an error would name
        return _remembered(content, dialect, False, content.location)
    return _remembered(content, dialect, partial, looks(content.tree))


@lru_cache(maxsize=4096)
def _remembered(
    content: Formula | Tex, dialect: Dialect, partial: bool, _rest_of_key: Hashable
) -> Mathematics:
    if isinstance(content, Tex):
        return _Written(content, dialect)
    return _Printed(content.tree, dialect.notation, partial)


class Mathematics(ABC):
    alt: str
    width: float  # on one line, in display style

    def __init__(self) -> None:
        self.inline = cache(self._inline)
        self.lines = cache(self._lines)

    def height(self, room: float) -> float:
        lines = self.lines(LATEX, room)
        return sum(map(math_height, lines)) + 0.4 * (len(lines) - 1)

    @abstractmethod
    def _inline(self, table: Notation) -> str: ...

    @abstractmethod
    def _lines(self, table: Notation, room: float) -> list[str]:
        """In display style, broken before a sign, and at the same signs in every language."""


class _Printed(Mathematics):
    def __init__(self, tree: Node, notation: Mapping[str, str], partial: bool) -> None:
        super().__init__()
        self.tree, self.notation, self.partial = tree, notation, partial
        self.alt = _spoken(tree, notation) or to_speech(tree)
        self.width = self._width(tree)

    def _inline(self, table: Notation) -> str:
        printer = Printer(self.tree, table, self.notation, slashed=low_quotients(self.tree))
        return printer.print(self.tree).text

    def _lines(self, table: Notation, room: float) -> list[str]:
        if self.width <= room:
            return [_line(self._pieces(self.tree, table))]
        quotients = [n for n in self.tree.walk() if isinstance(n, Binary) and n.operator == "/"]
        slashed = [node for node in quotients if self._width(node) * _LEAST_SHRUNK > room]
        cuts = _cuts(self._pieces(self.tree, LATEX, slashed), room)
        pieces = self._pieces(self.tree, table, slashed)
        return [_line(pieces[a:b]) for a, b in pairwise(cuts)]

    def _width(self, tree: Node) -> float:
        return math_width(_line(self._pieces(tree, LATEX)))

    def _pieces(self, tree: Node, table: Notation, slashed: Sequence[Node] = ()) -> list[Piece]:
        printer = Printer(
            tree, table, self.notation, displayed=True, slashed=slashed, partial=self.partial
        )
        pieces = printer.print(tree).pieces()
        return (
            [cut for piece in pieces for cut in _by_digits(piece)] if _is_number(tree) else pieces
        )


class _Written(Mathematics):
    def __init__(self, tex: Tex, dialect: Dialect) -> None:
        super().__init__()
        typed = " ".join(tex.source.split()) or " "
        self._refusing = lambda: refusing(f"`${typed}$`", tex.location)
        with self._refusing():
            latex = dialect.standard(tex.source)
        self.pieces = _written_pieces(latex)
        self.alt = _spoken(latex) or typed
        self.width = math_width(_line(self.pieces))

    def _inline(self, table: Notation) -> str:
        with self._refusing():
            return table.from_latex(_line(self.pieces))

    def _lines(self, table: Notation, room: float) -> list[str]:
        if self.width <= room:
            return [self._inline(table)]
        with self._refusing():
            cuts = pairwise(_cuts(self.pieces, room))
            return [table.from_latex(_line(self.pieces[a:b])) for a, b in cuts]


def _spoken(formula: Node | str, notation: Mapping[str, str] | None = None) -> str:
    try:
        return to_speech(formula, notation)
    except FormulaError:  # pdflatex sets some LaTeX that the parser cannot read
        return ""


def _is_number(tree: Node) -> bool:
    match tree:
        case Negation() | Binary("/"):
            return all(map(_is_number, tree.children()))
    return isinstance(tree, Number)


def _by_digits(piece: Piece) -> list[Piece]:
    """A very long number may break after every tenth digit."""
    if not _LONG_DIGITS.search(piece.text):
        return [piece]
    first, *others = re.sub(r"\d{10}(?=\d)", "\\g<0>\n", piece.text).split("\n")
    return [Piece(piece.before, first), *(Piece(Break("", "", 0), text) for text in others)]


def _written_pieces(latex: str) -> list[Piece]:
    """The author's LaTeX, cut where a line may break."""
    pieces, depth, brackets, previous = [Piece(Break("", "", 0), "")], 0, 0, "("
    typed = tokens(latex)
    is_whole = not _ACT_ON_THE_REST.isdisjoint(typed)
    for token in typed:
        depth += (token in OPENING) - (token in CLOSING)
        brackets += (token in "([") - (token in ")]")
        after_operand = previous[-1] in ")]}|'" or (previous.isalnum() and len(previous) == 1)
        if depth == 0 and token in _BREAK_COSTS and after_operand and not is_whole:
            cost = _BREAK_COSTS[token] + 3 * max(brackets, 0)
            pieces.append(Piece(Break(token, token, cost), ""))
        else:
            pieces[-1] = Piece(pieces[-1].before, pieces[-1].text + token)
        previous = previous if token.isspace() else token
    return pieces


def _line(pieces: Sequence[Piece]) -> str:
    first, *others = pieces
    return first.before.opening + first.text + "".join(p.before.glue + p.text for p in others)


def _cuts(pieces: Sequence[Piece], room: float) -> list[int]:
    """Where lines start: few of them, at the outermost signs, and of like lengths."""
    ends = [0, *accumulate(math_width(piece.before.glue + piece.text) for piece in pieces)]
    best: list[tuple[float, list[int]]] = [(0, [0])]
    for end in range(1, len(pieces) + 1):
        options: list[tuple[float, list[int]]] = []
        for start in reversed(range(end)):
            spare = room - (ends[end] - ends[start]) - (_CONTINUATION_INDENT if start else 0)
            if spare < 0 and options:
                break
            cost = _COST_OF_A_LINE + pieces[start].before.cost + (max(spare, 0) / room) ** 2
            options.append((best[start][0] + cost, [*best[start][1], end]))
        best.append(min(options))
    return best[-1][1]
