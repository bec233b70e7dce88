"""From text to the formula tree, by climbing precedences. Nothing here runs the text."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from ..functions import FUNCTIONS, Layout
from .errors import FormulaError, Place
from .operators import CONNECTIVES, IMPLICATIONS, OPERATORS, RELATIONS, Precedence
from .tokens import Token, tokens_of
from .tree import (
    Binary,
    Call,
    Conditional,
    Definition,
    Distributed,
    ForAll,
    Index,
    Logic,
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
    Statement,
    Transpose,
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
    return parser.whole(parser.statement())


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
        self.tokens = tokens_of(text, line)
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
        is_compound = any(token.text in (*CONNECTIVES, *IMPLICATIONS) for token in self.tokens)
        if len(items) == 1 and self.skip(":="):
            body = self.joined() if is_compound else self.formula()
            return Definition(items[0], body, place=self.since(first))
        if self.skip("~"):
            return Distributed(items, self.formula(), place=self.since(first))
        match items:
            case [Call("independent") as statement] if self.next.kind == "end":
                return statement
        if self.skip("in"):
            line = Membership(items, self.domain(), place=self.since(first))
        elif is_compound and len(items) == 1:
            self.position = 0
            line = self.statement()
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

    def listed(self, item: Callable[[], Node] | None = None) -> tuple[Node, ...]:
        item = item or self.formula
        items = [item()]
        while self.skip(","):
            items.append(item())
        return tuple(items)

    def statement(self) -> Node:
        """Or a formula, where there is no relation."""
        return self.chain(IMPLICATIONS, self.joined)

    def joined(self, word: str = "or") -> Node:
        first = self.next
        operand = partial(self.joined, "and") if word == "or" else self.denied
        operands = [operand()]
        while self.next.text == word:  # a name elsewhere, but no name may stand here
            self.take()
            operands.append(operand())
        if len(operands) == 1:
            return operands[0]
        return Logic(word, require_statements(word, operands), place=self.since(first))

    def denied(self) -> Node:
        first, denials = self.next, 0
        while self.next.text == "not":
            after = self.tokens[self.position + 1]
            if after.kind not in ("name", "number") and after.text not in ("(", "-"):
                break
            denials += bool(self.take())
        node = self.chain(RELATIONS, self.formula)
        for _ in range(denials):
            node = Logic("not", require_statements("not", [node]), place=self.since(first))
        return node

    def chain(self, signs: tuple[str, ...], operand: Callable[[], Node]) -> Node:
        first = self.next
        operands, operators = [operand()], []
        while self.sees(*signs):
            operators.append(self.take().text)
            operands.append(operand())
        if not operators:
            return operands[0]
        if signs == IMPLICATIONS:
            require_statements(operators[0], operands)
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
        while self.sees("[", ".T"):
            if isinstance(node, Number):
                raise self.unexpected()
            if self.skip(".T"):
                node = Transpose(node, place=self.since(first))
            else:
                node = Index(node, self.enclosed(bar=node == Name("E")), place=self.since(first))
        return node

    def primary(self) -> Node:
        first = self.next
        if self.sees("(", "["):
            opens_rows = first.text == self.tokens[self.position + 1].text == "["
            items = self.enclosed()
            if len(items) == 1 and opens_rows and isinstance(items[0], Tuple):
                return Transpose(items[0], place=self.since(first))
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
        primes = self.take().text if self.next.kind == "primes" else ""
        if self.sees("("):
            function = _SPELLINGS.get(first.text, first.text) + primes
            return Call(function, self.enclosed(bar=function != "KL"), place=self.since(first))
        return Name(first.text, place=first.place)

    def enclosed(self, *, bar: bool = False) -> tuple[Node, ...]:
        opening, first = self.take(), self.next
        items = self.listed(self.statement)
        if bar and self.skip("|"):
            items = (Conditional(items, self.listed(self.statement), place=self.since(first)),)
        if self.skip(_CLOSING[opening.text]):
            return items
        if self.next.kind == "end":
            raise FormulaError(f"This `{opening.text}` is never closed.", opening.place)
        if self.sees(*_CLOSING.values()):
            reason = f"`{opening.text}` is closed by `{self.next.text}`."
            raise FormulaError(f"{reason} Write `{_CLOSING[opening.text]}`.", self.next.place)
        raise self.unexpected()

    def missing_formula(self) -> FormulaError:
        if self.sees("|"):
            return self.unexpected()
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
        elif self.sees("|"):
            reason = "`|` is for `P(A | B)`. Write `Abs(x)`, `norm(x)` or `KL(P, Q)` for others."
        elif self.sees(":=", "in", "~"):
            reason = f"`{token.text}` belongs in a given line, one statement a line."
        elif self.sees(","):
            reason = "A comma does not belong here. Decimals are written with a point: `0.5`."
        else:
            reason = f"`{token.text}` does not belong here."
        return FormulaError(reason, token.place)


def require_statements(sign: str, operands: list[Node]) -> tuple[Node, ...]:
    for operand in operands:
        may_be_an_event = sign in CONNECTIVES and isinstance(operand, Name)
        if not isinstance(operand, Statement) and not may_be_an_event:
            advice = ' For "at least", write `>=`.' if sign == "=>" else ""
            reason = f"`{sign}` needs a relation here, such as `x = 1`.{advice}"
            raise FormulaError(reason, operand.place)
    return tuple(operands)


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
