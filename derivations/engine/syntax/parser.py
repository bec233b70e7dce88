"""A precedence-climbing parser from text to the formula tree. Nothing here runs the text."""

from __future__ import annotations

from dataclasses import replace

from ..functions import FUNCTIONS, Layout
from .errors import FormulaError, Place
from .operators import OPERATORS, RELATIONS, Precedence
from .tokens import Token, tokenize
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


class _Parser:
    def __init__(self, text: str, line: int | None) -> None:
        self.tokens = tokenize(text, line)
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
