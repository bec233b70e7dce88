"""Markdown within a paragraph."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.tree import SyntaxTreeNode
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.myst_role import myst_role_plugin

from ..document import Code, Display, Inline, LineBreak, Link, Prose, Styled, Tex, Text
from ..errors import Complaint, Faults, Location, unknown
from .markup import Role
from .roles import ROLES
from .scope import Scope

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
_BROKEN_ROLE = re.compile(rf"\{{({'|'.join(ROLES)})\}}")


def _price(state: StateInline, silent: bool) -> bool:
    if not _PRICE.match(state.src, state.pos):
        return False
    state.pending += "" if silent else "$"
    state.pos += 1
    return True


MARKDOWN.inline.ruler.before("math_inline", "price", _price)


@dataclass(frozen=True)
class Span:
    """Emphasis or a link, around text that may hold roles."""

    style: Literal["emphasis", "strong", "link"]
    content: Phrase
    address: str = ""


Item = Inline | Role | Span | Display  # the last is `$$...$$` within a paragraph
Phrase = tuple[Item, ...]


def fill_phrase(phrase: Phrase, scope: Scope) -> Prose:
    prose: list[Inline] = []
    for item in phrase:
        match item:
            case Role():
                with scope.outcome.faults.catching(item.location):
                    prose += item.fill(scope)
            case Span(style, content, address):
                inside = fill_phrase(content, scope)
                prose.append(Link(address, inside) if style == "link" else Styled(style, inside))
            case Display(tex):
                prose.append(tex)
            case _:
                prose.append(item)
    return tuple(prose)


def phrase_of(text: str, location: Location, faults: Faults) -> Phrase:
    """One line of Markdown."""
    return read_phrase(SyntaxTreeNode(MARKDOWN.parseInline(text)).children[0], location, faults)


@lru_cache(maxsize=1024)
def read_reason(text: str, location: Location) -> Prose:
    """A step's reason: plain text that may hold `$LaTeX$`."""
    parts = enumerate(re.split(r"(?<![\\\d])\$(?=\S)([^$]+)(?<=\S)\$(?!\d)", text))
    return tuple((Tex if i % 2 else Text)(part, location) for i, part in parts if part)


def read_tex(source: str, location: Location) -> Tex:
    if re.search(r"(?<![\d\\])(?<!\d )%", source):
        raise Complaint(
            "A `%` comment in LaTeX would be printed. Remove it, or write `\\%` for the sign."
        )
    if re.search(rf"{_BROKEN_ROLE.pattern}`", source):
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
                _refuse_broken_markup(node.content)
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
                if (name := node.meta["name"]) not in ROLES:
                    raise Complaint(unknown("role", name, ROLES))
                yield ROLES[name].read(node.content.strip(), self.location)
            case "em" | "strong":
                yield Span("emphasis" if node.type == "em" else "strong", self.read(node.children))
            case "link":
                yield Span("link", self.read(node.children), str(node.attrs["href"]))
            case "image":
                raise Complaint("An image needs a paragraph of its own. Put blank lines around it.")


def _refuse_broken_markup(text: str) -> None:
    if role := _BROKEN_ROLE.search(text):
        raise Complaint(f"Put the formula in backticks straight after the role: {role[0]}`x + 1`.")
    if "<!--" in text:
        raise Complaint("This comment would be printed. Move it to a line of its own.")
