"""From text to the formula tree, accepting the signs and letters that people type and paste.

The parser climbs precedences. Nothing here runs the text.
"""

from __future__ import annotations

import re
import unicodedata
from dataclasses import dataclass, replace
from typing import Literal

from ..functions import FUNCTIONS, Layout
from .errors import FormulaError, Place
from .operators import OPERATORS, RELATIONS, Precedence
from .tree import (
    Binary,
    Call,
    Definition,
    ForAll,
    Index,
    Membership,
    Name,
    Names,
    Negation,
    Node,
    Number,
    Range,
    Relation,
    Set,
    Side,
    Tuple,
)

MAX_NESTING = 40
MAX_DEPTH = 120
MAX_CHARACTERS = 4000
MAX_DIGITS = 100
MAX_DECIMAL_EXPONENT = 400

_SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_FRACTIONS = "¼-¾⅐-⅞"  # which Unicode counts among the letters and digits
_NOT_IN_NAMES = rf"\W{_SUPERSCRIPTS}{_FRACTIONS}"
_TOKEN = re.compile(
    rf"""(?P<space>[\s\u200b\ufeff]+)
    | (?P<number>(?:[0-9]+\.(?!\.)[0-9]*|\.[0-9]+|[0-9]+)(?:[eE](?P<exponent>[-+]?[0-9]+))?)
    | (?P<superscript>⁻?[{_SUPERSCRIPTS}]+)
    | (?P<name>∞|[^{_NOT_IN_NAMES}\d_](?:[^{_NOT_IN_NAMES}]|[\u0300-\u036f])*)
    | (?P<side>['"‘’“”][-+−]['"‘’“”])
    | (?P<sign>\*\*|:=|<=|>=|!=|~=|==|\.\.|[-+*/^()\[\]{{}},<>=−–·⋅×∗÷≤≥⩽⩾≠≈≔∈])""",
    re.VERBOSE,
)
_SIGNS = {
    "**": "^", "==": "=", "−": "-", "–": "-", "·": "*", "⋅": "*", "×": "*", "∗": "*", "÷": "/",
    "≤": "<=", "⩽": "<=", "≥": ">=", "⩾": ">=", "≠": "!=", "≈": "~=", "≔": ":=", "∈": "in",
}  # fmt: skip
_ACCENTS = {"\u0302": "hat", "\u0304": "bar", "\u0303": "tilde"}
_ADVICE = {
    "|": "Write `Abs(x)` for an absolute value, and `KL(P, Q)` for a divergence.",
    "\\": "Formulas are not LaTeX: write `a/b`, `log(x)`, `Sum(f, i)`.",
    "$": "Formulas need no dollar signs.",
    "'": "Write `Derivative(f(x), x)` for a derivative.",
    "√": "Write `sqrt(x)`.",
    "∑": "Write `Sum(f, i)`.",
    "∂": "Write `Derivative(f, x)`.",
    "!": "Write `Product(k, (k, 1, n))` for a factorial.",
    "%": "Write `5/100` for a percentage.",
    **dict.fromkeys("¼½¾⅓⅔", "Write a fraction as `1/2`."),
}
_CLOSING = {"(": ")", "[": "]", "{": "}"}
_SPELLINGS = {other: name for name, function in FUNCTIONS.items() for other in function.spellings}
# A book prints these without brackets, so people type them so.
_BARE_LAYOUTS = (Layout.OPERATOR, Layout.POWER_OF_E, Layout.ROOT)


def parse(text: str, line: int | None = None) -> Node:
    """A formula, or formulas joined by relations."""
    parser = _Parser(text, line)
    return parser.whole(parser.relation())


def parse_given(text: str, line: int | None = None) -> Node:
    """A range, an exclusion, a membership or a definition."""
    parser = _Parser(text, line)
    return parser.whole(parser.given())


def require_shallow(tree: Node) -> Node:
    level = [tree]
    for _ in range(MAX_DEPTH):
        level = [child for node in level for child in node.children()]
        if not level:
            return tree
    raise FormulaError(
        f"This formula is too deep: the limit is {MAX_DEPTH} operations, one upon another.",
        tree.place,
    )


@dataclass(frozen=True)
class Token:
    kind: Literal["number", "name", "side", "sign", "end"]
    text: str
    place: Place


def _tokens(text: str, line: int | None) -> list[Token]:
    if len(text) > MAX_CHARACTERS:
        raise FormulaError(
            f"This formula is too long: the limit is {MAX_CHARACTERS} characters.",
            Place(text, MAX_CHARACTERS, len(text), line),
        )
    tokens: list[Token] = []
    position = 0
    while position < len(text):
        match = _TOKEN.match(text, position)
        if not match:
            character = text[position]
            reason = f"`{character}` is not part of a formula. {_ADVICE.get(character, '')}"
            raise FormulaError(reason.strip(), Place(text, position, position + 1, line))
        tokens += _read(match, Place(text, position, match.end(), line))
        position = match.end()
    return [*tokens, Token("end", "", Place(text, len(text.rstrip()), len(text), line))]


def leading_relation(text: str) -> tuple[str | None, str]:
    """The relation that a line starts with, if any, and the rest of the line."""
    match = _TOKEN.match(text)
    sign = _SIGNS.get(match.group(), match.group()) if match else ""
    return (sign, text[match.end() :].strip()) if match and sign in RELATIONS else (None, text)


def _read(match: re.Match[str], place: Place) -> list[Token]:
    text = match.group()
    if match["number"]:
        if len(text) > MAX_DIGITS or abs(int(match["exponent"] or 0)) > MAX_DECIMAL_EXPONENT:
            raise FormulaError(
                f"This number is too large: the limits are {MAX_DIGITS} digits "
                f"and an exponent of {MAX_DECIMAL_EXPONENT}.",
                place,
            )
        return [Token("number", ("0" + text if text[0] == "." else text).rstrip("."), place)]
    if match["superscript"]:
        digits = unicodedata.normalize("NFKC", text.lstrip("⁻"))
        signs = "^-" if text[0] == "⁻" else "^"
        return [*(Token("sign", sign, place) for sign in signs), Token("number", digits, place)]
    if match["name"]:
        name = spelt_out(text)
        return [Token("sign" if name in ("in", "for") else "name", name, place)]
    if match["side"]:
        return [Token("side", _SIGNS.get(text[1], text[1]), place)]
    return [Token("sign", _SIGNS.get(text, text), place)] if match["sign"] else []


def spelt_out(name: str) -> str:
    """`σ` is `sigma`, `p̂` is `phat` and `x₁` is `x1`."""
    if name.isascii():
        return name
    if name == "∞":
        return "oo"
    letters = unicodedata.normalize("NFKD", name)
    return unicodedata.normalize("NFC", "".join(map(_spelt_letter, letters)))


def _spelt_letter(letter: str) -> str:
    greek = re.fullmatch(r"GREEK (SMALL|CAPITAL) LETTER (\w+)", unicodedata.name(letter, ""))
    if not greek:
        return _ACCENTS.get(letter, letter)
    word = greek[2].lower().replace("lamda", "lambda")
    return word if greek[1] == "SMALL" else word.capitalize()


class _Parser:
    def __init__(self, text: str, line: int | None) -> None:
        self.tokens = _tokens(text, line)
        self.position = 0
        self.nesting = 0

    @property
    def next(self) -> Token:
        return self.tokens[self.position]

    def take(self) -> Token:
        self.position += 1
        return self.tokens[self.position - 1]

    def sees(self, *signs: str) -> bool:
        return self.next.kind == "sign" and self.next.text in signs

    def skip(self, sign: str) -> bool:
        return self.sees(sign) and bool(self.take())

    def since(self, first: Token) -> Place:
        return replace(first.place, end=self.tokens[self.position - 1].place.end)

    def whole(self, tree: Node) -> Node:
        if self.next.kind != "end":
            raise self.unexpected()
        return require_shallow(tree)

    def given(self) -> Node:
        first = self.next
        items = self.listed()
        line: Node
        if len(items) == 1 and self.skip(":="):
            return Definition(items[0], self.formula(), place=self.since(first))
        if self.skip("in"):
            line = Membership(items, self.domain(), place=self.since(first))
        else:
            line = self.ranges(items, first)
        if not self.skip("for"):
            return line
        if self.next.text != "all":
            raise FormulaError("Write `for all i`.", self.next.place)
        self.take()
        return ForAll(line, self.listed(), place=self.since(first))

    def ranges(self, items: tuple[Node, ...], first: Token) -> Node:
        groups, operators = [items], []
        while self.sees(*RELATIONS):
            operators.append(self.take().text)
            groups.append(self.listed())
        if not operators:
            if self.next.kind != "end":
                raise self.unexpected()
            raise FormulaError(
                "A given line is a range (`0 < p < 1`), a membership (`y in {0, 1}`) "
                "or a definition (`L := ...`).",
                self.since(first),
            )
        operands = tuple(_names(group) for group in groups)
        return Relation(operands, tuple(operators), place=self.since(first))

    def domain(self) -> Node:
        first = self.next
        if self.sees("{"):
            return Set(self.enclosed(), place=self.since(first))
        start = self.formula()
        return Range(start, self.formula(), place=self.since(first)) if self.skip("..") else start

    def listed(self) -> tuple[Node, ...]:
        items = [self.formula()]
        while self.skip(","):
            items.append(self.formula())
        return tuple(items)

    def relation(self) -> Node:
        first = self.next
        operands, operators = [self.formula()], []
        while self.sees(*RELATIONS):
            operators.append(self.take().text)
            operands.append(self.formula())
        if not operators:
            return operands[0]
        return Relation(tuple(operands), tuple(operators), place=self.since(first))

    def formula(self, lowest: int = Precedence.SUM) -> Node:
        self.nesting += 1
        if self.nesting > MAX_NESTING:
            raise FormulaError(
                f"This formula is nested too deeply: the limit is {MAX_NESTING} levels.",
                self.next.place,
            )
        first = self.next
        left = self.signed()
        while self.sees(*OPERATORS) and OPERATORS[self.next.text] >= lowest:
            operator = self.take().text
            right = self.formula(
                Precedence.NEGATION if operator == "^" else OPERATORS[operator] + 1
            )
            left = Binary(operator, left, right, place=self.since(first))
        self.nesting -= 1
        return left

    def signed(self) -> Node:
        first = self.next
        if self.skip("-"):
            return Negation(self.formula(Precedence.NEGATION), place=self.since(first))
        if self.skip("+"):
            return self.formula(Precedence.NEGATION)
        node = self.primary()
        while self.sees("["):
            if isinstance(node, Number):
                raise self.unexpected()
            node = Index(node, self.enclosed(), place=self.since(first))
        return node

    def primary(self) -> Node:
        first = self.next
        if self.sees("(", "["):
            items = self.enclosed()
            if len(items) == 1:
                return replace(items[0], bracketed=True)
            return Tuple(items, place=self.since(first))
        if first.kind in ("sign", "end"):
            raise self.missing_formula()
        self.take()
        if first.kind == "number":
            return Number(first.text, place=first.place)
        if first.kind == "side":
            return Side(first.text, place=first.place)
        if self.sees("("):
            function = _SPELLINGS.get(first.text, first.text)
            return Call(function, self.enclosed(), place=self.since(first))
        return Name(first.text, place=first.place)

    def enclosed(self) -> tuple[Node, ...]:
        opening = self.take()
        items = [self.relation()]
        while self.skip(","):
            items.append(self.relation())
        if self.skip(_CLOSING[opening.text]):
            return tuple(items)
        if self.next.kind == "end":
            raise FormulaError(f"This `{opening.text}` is never closed.", opening.place)
        if self.sees(*_CLOSING.values()):
            reason = f"`{opening.text}` is closed by `{self.next.text}`."
            raise FormulaError(f"{reason} Write `{_CLOSING[opening.text]}`.", self.next.place)
        raise self.unexpected()

    def missing_formula(self) -> FormulaError:
        if self.sees("{"):
            return FormulaError("Group with round brackets: `x^(a + b)`.", self.next.place)
        if self.sees("<", ">") and self.tokens[self.position - 1].text == "=":
            return FormulaError(f"Write `{self.next.text}=`.", self.next.place)
        if self.position == 0 and self.next.kind == "end":
            return FormulaError("The formula is empty.", self.next.place)
        where = "at the end" if self.next.kind == "end" else f"before `{self.next.text}`"
        return FormulaError(f"A number, a name or a bracket is missing {where}.", self.next.place)

    def unexpected(self) -> FormulaError:
        token, before = self.next, self.tokens[self.position - 1]
        function = FUNCTIONS.get(_SPELLINGS.get(before.text, before.text))
        if function and function.layout in _BARE_LAYOUTS and token.kind != "sign":
            reason = f"A function needs brackets: write `{before.text}({token.text})`."
        elif token.kind in ("name", "number") or self.sees("(", "["):
            reason = f"An operator is missing. To multiply, write `{before.text}*{token.text}`."
        elif self.sees(*_CLOSING.values()):
            reason = f"This `{token.text}` closes nothing."
        elif self.sees(":=", "in"):
            reason = f"`{token.text}` belongs in a given line, one statement a line."
        elif self.sees(","):
            reason = "A comma does not belong here. Decimals are written with a point: `0.5`."
        else:
            reason = f"`{token.text}` does not belong here."
        return FormulaError(reason, token.place)


def _names(items: tuple[Node, ...]) -> Node:
    if len(items) == 1:
        return items[0]
    for item in items:
        if not isinstance(item, Name | Index):
            raise FormulaError(
                "Commas list names only, as in `0 < p, q < 1`. Give each condition its own line.",
                item.place,
            )
    return Names(items)
