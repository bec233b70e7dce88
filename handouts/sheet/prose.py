"""Markdown within a paragraph."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline
from markdown_it.tree import SyntaxTreeNode
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.myst_role import myst_role_plugin

from derivations.engine import Node

from ..document import Code, Display, Inline, LineBreak, Link, Prose, Styled, Tex, Text
from ..errors import Complaint, Faults, Location, unknown
from .markup import Role, read_condition
from .roles import ROLES
from .scope import Scope, Target

MARKDOWN = (
    MarkdownIt("commonmark", {"html": False, "typographer": True, "maxNesting": 40})
    .enable(["table", "smartquotes"])
    .disable("text_join")  # keeps an escaped `\{` apart from a typed one
    .use(myst_role_plugin)
    .use(
        dollarmath_plugin,
        allow_labels=False,
        allow_space=False,
        allow_digits=False,
        allow_blank_lines=False,
        double_inline=True,
    )
)
# In "$10 for ($x$)", the second `$` opens mathematics: it does not close "10 for (".
_PRICE = re.compile(r"\$(?=\d[^$\\]*\s[^\W\d_]{2}[^$\\]*\$[\w\\])")
_ROLE_NAMES = (*ROLES, "if", "eq")
_ANY_ROLE = rf"\{{({'|'.join(_ROLE_NAMES)})\}}"
# Some names are ordinary text too, as in "the set {numbers}", unless code follows.
_BROKEN_ROLE = re.compile(rf"(?!\{{(?:numbers|if|eq)\}}(?! *`)){_ANY_ROLE}")
# Text that was meant as Markdown, unlike the `p*q*r` or `w_1, w_2` of a reason.
_MARKED_UP = re.compile(r"`[^`]+`|(?<![\w)*^])(\*\*?|__?)(?=[^\s*_]).*?(?<=\S)\1(?![\w(])")
_TIMES = re.compile(r"`[^`]+`|\$[^$]+\$|(?P<sign>(?<=[\w)])\*(?=[\w(]))")
LABEL = re.compile(r"\{#([\w:.-]+)\}")


def _price(state: StateInline, silent: bool) -> bool:
    if not _PRICE.match(state.src, state.pos):
        return False
    state.pending += "" if silent else "$"
    state.pos += 1
    return True


def _labelled_display(state: StateBlock, first: int, end: int, silent: bool) -> bool:
    """`$$ ... $$ {#name}`, whose lines Markdown might otherwise take for a list."""
    lines: list[str] = []
    for number in range(first, end):
        lines.append(state.src[state.bMarks[number] + state.tShift[number] : state.eMarks[number]])
        if not (lines[0].startswith("$$") and lines[-1]):
            return False
        tex, closing, rest = "\n".join(lines)[2:].partition("$$")
        if closing:
            if (label := LABEL.fullmatch(rest.strip())) and not silent:
                token = state.push("math_block", "math", 0)
                token.content, token.info, token.map = tex, label[1], [first, number + 1]
                state.line = number + 1
            return bool(label)
    return False


MARKDOWN.inline.ruler.before("math_inline", "price", _price)
MARKDOWN.block.ruler.before("math_block", "labelled_display", _labelled_display)


@dataclass(frozen=True)
class Span:
    """Emphasis or a link, around text that may hold roles."""

    style: Literal["emphasis", "strong", "link"]
    content: Phrase
    target: Target | None = None


@dataclass(frozen=True)
class Alternatives:
    """{if}`a > b; rises; falls`: the words of the first condition that holds, or else the last."""

    cases: tuple[tuple[Node, Phrase], ...]
    otherwise: Phrase
    location: Location

    def fill(self, scope: Scope) -> Prose:
        for condition, words in self.cases:
            is_met = scope.meets(condition)
            scope.prints_whether(condition)
            if is_met:
                return fill_phrase(words, scope)
        return fill_phrase(self.otherwise, scope)


@dataclass(frozen=True)
class Reference:
    """{eq}`loss`: the number of the equation with that label."""

    label: str
    location: Location

    def fill(self, scope: Scope) -> Prose:
        own = {
            label: n for (file, label), n in scope.equations.items() if file == self.location.file
        }
        if self.label not in own:
            raise Complaint(unknown("equation", self.label, own))
        if not (own[self.label].isdecimal() or scope.in_solution):
            raise Complaint("This equation is in a solution, which students do not see.")
        return (Text(f"({own[self.label]})"),)


# The last is `$$...$$` within a paragraph.
Item = Inline | Role | Alternatives | Reference | Span | Display
Phrase = tuple[Item, ...]


def fill_phrase(phrase: Phrase, scope: Scope) -> Prose:
    prose: list[Inline] = []
    for item in phrase:
        match item:
            case Role() | Alternatives() | Reference():
                filled: Prose = (Code("?"),)  # for a preview
                with scope.outcome.faults.catching(item.location):
                    filled = item.fill(scope)
                prose += filled
            case Span("emphasis" | "strong" as style, content):
                prose.append(Styled(style, fill_phrase(content, scope)))
            case Span(_, content, target):
                assert target
                scope.outcome.links.append(replace(target, is_secret=scope.in_solution))
                prose.append(Link(target.address, fill_phrase(content, scope)))
            case Display(tex):
                prose.append(tex)
            case _:
                prose.append(item)
    return tuple(prose)


def phrase_of(text: str, location: Location, faults: Faults) -> Phrase:
    """One line of Markdown."""
    return read_phrase(SyntaxTreeNode(MARKDOWN.parseInline(text)).children[0], location, faults)


@lru_cache(maxsize=1024)
def read_reason(text: str, location: Location) -> Phrase:
    """Plain text that may hold `$LaTeX$`; or Markdown, if it has a role, code or emphasis."""
    if _MARKED_UP.search(re.sub(r"\$[^$]+\$", "$", text)):
        faults = Faults()
        protected = _TIMES.sub(lambda found: r"\*" if found["sign"] else found[0], text)
        phrase = phrase_of(protected, location, faults)
        faults.raise_any()
        return phrase
    parts = enumerate(re.split(r"(?<![\\\d])\$(?=\S)([^$]+)(?<=\S)\$(?!\d)", text))
    return tuple((Tex if i % 2 else Text)(part, location) for i, part in parts if part)


def read_tex(source: str, location: Location) -> Tex:
    if re.search(r"(?<![\d\\])(?<!\d )%", source):
        raise Complaint(
            "A `%` comment in LaTeX would be printed. Remove it, or write `\\%` for the sign."
        )
    if re.search(rf"{_ANY_ROLE}`", source):
        raise Complaint("A role is not computed between `$` signs. Write $n =$ {value}`n`.")
    return Tex(source.strip(), location)


def read_phrase(inline: SyntaxTreeNode, location: Location, faults: Faults) -> Phrase:
    return _PhraseReader(location, faults).read(inline.children)


@dataclass
class _PhraseReader:
    location: Location  # moves down with each line break
    faults: Faults

    def read(self, nodes: Iterable[SyntaxTreeNode]) -> Phrase:
        phrase: list[Item] = []
        for node in nodes:
            with self.faults.catching(self.location):
                phrase += self._items(node)
            ended = 1 if node.type.endswith("break") else node.token and node.content.count("\n")
            if ended:
                self.location = Location(self.location.file, (self.location.line or 0) + ended)
        return tuple(phrase)

    def _items(self, node: SyntaxTreeNode) -> Iterator[Item]:
        match node.type:
            case "text" | "text_special" if node.content:
                is_before_code = node.next_sibling and node.next_sibling.type == "code_inline"
                _refuse_broken_markup(node.content + ("`" if is_before_code else ""))
                yield Text(node.content, self.location)
            case "softbreak":
                yield Text(" ", self.location)
            case "hardbreak":
                yield LineBreak()
            case "code_inline":
                yield Code(node.content)
            case "math_inline":
                yield read_tex(node.content, self.location)
            case "math_inline_double":
                yield Display(read_tex(node.content, self.location))
            case "myst_role":
                yield self._role(node.meta["name"], node.content.strip())
            case "em" | "strong":
                yield Span("emphasis" if node.type == "em" else "strong", self.read(node.children))
            case "link":
                target = Target(str(node.attrs["href"]), self.location)
                yield Span("link", self.read(node.children), target)
            case "image":
                raise Complaint("An image needs a paragraph of its own. Put blank lines around it.")

    def _role(self, name: str, text: str) -> Item:
        if name == "if":
            return self._alternatives(text)
        if name == "eq":
            return Reference(text, self.location)
        if name not in ROLES:
            raise Complaint(unknown("role", name, _ROLE_NAMES))
        return ROLES[name].read(text, self.location)

    def _alternatives(self, text: str) -> Alternatives:
        parts = [part.strip() for part in re.split(r"(?<!\\);", text)]
        if len(parts) < 2:
            raise Complaint("Write a condition and then the words: {if}`a > b; rises; falls`.")
        otherwise = parts.pop() if len(parts) % 2 else ""
        cases = tuple(
            (read_condition(condition, self.location), phrase_of(words, self.location, self.faults))
            for condition, words in zip(parts[::2], parts[1::2], strict=True)
        )
        return Alternatives(cases, phrase_of(otherwise, self.location, self.faults), self.location)


def _refuse_broken_markup(text: str) -> None:
    if role := _BROKEN_ROLE.search(text):
        raise Complaint(f"Put the formula in backticks straight after the role: {role[0]}`x + 1`.")
    if "<!--" in text:
        raise Complaint("This comment would be printed. Move it to a line of its own.")
