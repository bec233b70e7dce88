r"""LaTeX mathematics as a tree, read by TeX's own rules: `x^23` is x² and then 3.

The tree says what is grouped with what, and nothing of what it means. A command that `COMMANDS`
lacks is a `Symbol`, for whoever reads the tree to look up or refuse.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import accumulate

from ..syntax.errors import FormulaError, Place
from .commands import COMMANDS, SYMBOLS
from .strings import TOKEN

MAX_LENGTH = 20_000  # characters in one formula, with its macros expanded
MAX_NESTING = 40
TOO_DEEP = f"It is nested too deeply: the limit is {MAX_NESTING} levels."

_NEXT = re.compile(rf"\s*({TOKEN.pattern}|)", re.DOTALL)
_NUMBER = re.compile(r"[0-9]+(\.[0-9]+)?(?![\u0300-\u036f])")
_LENGTH = re.compile(r"[-+]?[0-9.]+( ?(em|ex|mu|pt|pc|bp|dd|cc|sp|mm|cm|in))?")
_ENDS = {"", "}", "&", "\\\\", r"\cr", r"\right", r"\end"}
_INFIXES = {name for name, usage in COMMANDS.items() if usage.signature.startswith("<")}


@dataclass(frozen=True)
class Node:
    place: Place = field(compare=False, repr=False, kw_only=True)


@dataclass(frozen=True)
class Symbol(Node):
    """A character, a number, `:=`, or a command that takes nothing."""

    token: str


@dataclass(frozen=True)
class Bracket(Node):
    r"""What follows `\left` or `\big`, as a character. For `.` it is empty."""

    character: str


@dataclass(frozen=True)
class Verbatim(Node):
    """A name, a length or a stretch of text, as it was typed."""

    text: str

    @property
    def words(self) -> str:
        """As text is printed: without its braces and backslashes."""
        if command := re.search(r"\\[A-Za-z]+", self.text):
            reason = f"`{command[0]}` cannot stand inside text. Move it outside."
            raise FormulaError(reason, self.place)
        words = re.sub(r"\\[ ,:;]|~", " ", re.sub(r"(?<!\\)(?:[{}]|\\!)", "", self.text))
        return re.sub(r"\\(.)", r"\1", re.sub(r"\s+", " ", words))


@dataclass(frozen=True)
class Row(Node):
    items: tuple[Node, ...]
    braced: bool = False


@dataclass(frozen=True)
class Text(Node):
    """Stretches of words, and the mathematics between them."""

    parts: tuple[Node, ...]


@dataclass(frozen=True)
class Command(Node):
    name: str
    arguments: tuple[Node, ...]
    option: Node | None = None  # in [ ]


@dataclass(frozen=True)
class Scripted(Node):
    base: Node
    scripts: tuple[tuple[str, Node], ...]  # each after its `^` or `_`, in the order typed
    primes: int = 0
    limits: bool | None = None  # by `\limits` or `\nolimits`


@dataclass(frozen=True)
class Fenced(Node):
    r"""From `\left` to `\right`."""

    opening: Bracket
    body: Row
    closing: Bracket


@dataclass(frozen=True)
class Table(Node):
    r"""An environment. Cells that `&` and `\\` separate outside any are a table with no name."""

    name: str
    rows: tuple[tuple[Row, ...], ...]
    rules: tuple[int, ...] = ()  # the rows with a rule above
    sides: str = ""  # of an array's columns, such as "lcr"
    bars: tuple[int, ...] = ()  # the columns with a rule before


@lru_cache(maxsize=4096)
def parse(latex: str) -> Row | Table:
    """Each node's `place`, and each error's, is a stretch of `latex`."""
    if len(latex) > MAX_LENGTH:
        raise FormulaError(f"It is longer than {MAX_LENGTH:,} characters.")
    return _Parser(latex, 0, len(latex)).whole()


class _Parser:
    """`token` is next, and begins at `start`. What has been read ends at `at`."""

    def __init__(self, source: str, start: int, end: int, nesting: int = 0) -> None:
        self.source, self.end, self.nesting = source, end, nesting
        self.move(start)

    def move(self, at: int) -> None:
        found = _NEXT.match(self.source, at, self.end)
        assert found
        self.at, self.start, self.token = at, found.start(1), found[1]

    def take(self, pattern: re.Pattern[str] | None = None) -> str:
        """The next token, or else what the pattern matches there."""
        found = pattern and pattern.match(self.source, self.start, self.end)
        taken = found[0] if found else self.token
        self.move(self.start + len(taken))
        return taken

    def skip(self, *wanted: str) -> bool:
        return self.token in wanted and bool(self.take())

    def expect(self, token: str) -> None:
        start = self.start
        if (found := self.take()) != token:
            reason = f"`{token}` is missing." if token else f"`{found}` is out of place."
            raise FormulaError(reason, self.since(start))

    def since(self, start: int) -> Place:
        return Place(self.source, start, max(start, self.at))

    def deeper(self, read: Callable[[], Node]) -> Node:
        if self.nesting > MAX_NESTING:
            raise FormulaError(TOO_DEEP, self.since(self.at))
        self.nesting += 1
        node = read()
        self.nesting -= 1
        return node

    def whole(self) -> Row | Table:
        return self.lines(self.start, closing="")

    def lines(self, start: int, closing: str) -> Row | Table:
        rows, rules = self.rows()
        self.expect(closing)
        if len(rows) == len(rows[0]) == 1:
            return Row(rows[0][0].items, bool(closing), place=self.since(start))
        return Table("", rows, rules, place=self.since(start))

    def rows(self) -> tuple[tuple[tuple[Row, ...], ...], tuple[int, ...]]:
        rows: list[list[Row]] = [[]]
        rules = []
        while True:
            while self.skip(r"\hline", r"\hdashline"):
                rules.append(len(rows) - 1)
            rows[-1].append(self.row())
            if self.skip("\\\\", r"\cr"):
                rows.append([])
                if self.source.startswith("[", self.at, self.end):  # the space of `\\[2pt]`
                    self.verbatim("]")
            elif not self.skip("&"):
                break
        if len(rows) > 1 and len(rows[-1]) == 1 and not rows[-1][0].items:
            rows.pop()
        return tuple(map(tuple, rows)), tuple(rules)

    def row(self, closing: str = "") -> Row:
        start, items = self.start, list[Node]()
        while (token := self.token) not in _ENDS and token != closing:
            if token in _INFIXES:
                before = Row(tuple(items), place=self.since(start))
                items = [self.deeper(lambda: self.command(self.take(), start, before))]  # noqa: B023
            else:
                items.append(self.scripted())
        return Row(tuple(items), place=self.since(start))

    def scripted(self) -> Node:
        start = self.start
        if self.token.isdigit():
            base: Node = Symbol(self.take(_NUMBER), place=self.since(start))
        elif self.token in ("^", "_", "'"):
            base = Row((), place=self.since(start))
        else:
            base = self.deeper(self.atom)
        scripts, primes, limits = dict[str, Node](), 0, None
        while (token := self.token) in ("^", "_", "'", r"\limits", r"\nolimits"):
            self.take()
            if token in scripts:
                reason = f"There are two `{token}` in a row. Group one with braces."
                raise FormulaError(reason, self.since(start))
            if token in "^_":
                scripts[token] = self.deeper(self.atom)
            elif token == "'":
                primes += 1
            else:
                limits = token == r"\limits"
        if not scripts and not primes and limits is None:
            return base
        return Scripted(base, tuple(scripts.items()), primes, limits, place=self.since(start))

    def atom(self) -> Node:
        """One token with its arguments, or one group in braces."""
        start, token = self.start, self.take()
        if token in _ENDS or token in "^_" or token in _INFIXES:
            where = f"before `{token}`" if token else "at the end"
            raise FormulaError(f"Something is missing {where}.", self.since(start))
        if token == "{":
            return self.lines(start, "}")
        if token == r"\begin":
            return self.environment(start)
        if token == r"\left":
            return self.fenced(start)
        while token == r"\not" and self.skip(r"\!", r"\,"):  # these only move the stroke
            pass
        if self.token in ("*", "=") and token + self.token in COMMANDS:
            token += self.take()
        if token in COMMANDS and COMMANDS[token].signature:
            return self.command(token, start)
        return Symbol(token, place=self.since(start))

    def command(self, name: str, start: int, *before: Node) -> Command:
        signature, option = COMMANDS[name].signature, None
        if signature.startswith("o") and self.skip("["):
            option = self.until("]")
        arguments = [self.argument(kind) for kind in signature.lstrip("<o")]
        return Command(name, (*before, *arguments), option, place=self.since(start))

    def argument(self, kind: str) -> Node:
        start = self.start
        match kind:
            case "m":  # a command and its braces are one level
                return self.atom() if self.token == "{" else self.deeper(self.atom)
            case "r":
                return self.row()
            case "u":
                return self.until(r"\of")
            case "d":
                return self.bracket()
            case "t":
                return self.text()
        typed = self.verbatim("}") if self.skip("{") else self.take(_LENGTH)
        return Verbatim(typed, place=self.since(start))

    def until(self, closing: str) -> Row:
        row = self.row(closing)
        self.expect(closing)
        return row

    def fenced(self, start: int) -> Fenced:
        opening, inside, items = self.bracket(), self.start, self.row().items
        while self.skip("\\\\"):  # TeX breaks no line here
            items += self.row().items
        body = Row(items, place=self.since(inside))
        self.expect(r"\right")
        return Fenced(opening, body, self.bracket(), place=self.since(start))

    def bracket(self) -> Bracket:
        start, is_braced = self.start, self.skip("{")
        token = "." if is_braced and self.token == "}" else self.take()
        character = {".": "", "<": "⟨", ">": "⟩"}.get(token, SYMBOLS.get(token, token))
        if not token or token in "{}" or character[1:]:
            raise FormulaError(r"A bracket is missing, such as `(` or `\{`.", self.since(start))
        if is_braced:
            self.expect("}")
        return Bracket(character, place=self.since(start))

    def verbatim(self, closing: str) -> str:
        start, depth = self.at, 0
        while (token := self.token) and (token != closing or depth > 0):
            depth += (self.take() == "{") - (token == "}")
        typed = self.source[start : self.start]
        self.expect(closing)
        return typed

    def text(self) -> Text:
        start, is_braced = self.start, self.skip("{")
        at, parts = start + is_braced, list[Node]()
        typed = self.verbatim("}") if is_braced else self.take()
        for position, part in enumerate(re.split(r"(?<!\\)\$", typed)):
            if position % 2:
                parts.append(_Parser(self.source, at, at + len(part), self.nesting).whole())
            elif part:
                parts.append(Verbatim(part, place=Place(self.source, at, at + len(part))))
            at += len(part) + 1
        return Text(tuple(parts), place=self.since(start))

    def name(self) -> str:
        self.expect("{")
        return self.verbatim("}")

    def columns(self) -> tuple[str, tuple[int, ...]]:
        """An array's sides and bars. One letter needs no braces, and MathJax needs none at all."""
        typed = self.take() if self.token in ("l", "c", "r") else ""
        if not typed and self.token == "{":
            typed = self.name()
        groups = re.sub(r".\{.*?\}|[^lcr|]", "", typed).split("|")
        return "".join(groups), tuple(accumulate(map(len, groups[:-1])))

    def environment(self, start: int) -> Table:
        name = self.name()
        sides, bars = self.columns() if name == "array" else ("", ())
        rows, rules = self.rows()
        for token in (r"\end", "{", *name, "}"):
            self.expect(token)
        return Table(name, rows, rules, sides, bars, place=self.since(start))
