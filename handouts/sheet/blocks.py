"""Markdown's blocks, read into the pieces of a passage."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any

from markdown_it.tree import SyntaxTreeNode

from derivations.formula.parser import parse_given
from derivations.formula.tree import Node

from ..document import (
    Block,
    Blocks,
    Conditions,
    Display,
    Formula,
    Items,
    Listing,
    Paragraph,
    Table,
    Tex,
    Text,
)
from ..errors import Complaint, Faults, Location, unknown
from .choices import MAX_OPTIONS, Choice, MultipleChoice
from .computed_tables import read_computed_table
from .data import read_data
from .derive import read_derive
from .draws import read_draw
from .illustrations import read_figure, read_image
from .library import from_library, library_name
from .model import Passage, Piece, Ready
from .options import Fence, flag
from .prose import DisplayedTex, Phrase, fill_phrase, phrase_of, read_phrase, read_tex
from .roles import Role, as_drawn
from .scene import Scene

OWN_BLOCKS = ("given", "draw", "derive", "data", "table", "figure")
LANGUAGES = (
    *("text", "txt", "python", "py", "pycon", "r", "julia", "matlab", "c", "cpp", "java", "sql"),
    *("javascript", "bash", "sh", "console", "csv", "json", "yaml", "toml", "latex", "markdown"),
)
_TICK_BOX = re.compile(r"\[\s*([xX×✓✔*]?)\s*\](?![(\[])\s*")

Placed = list[tuple[Piece, Location]]


@dataclass(frozen=True)
class Wording:
    phrase: Phrase
    may_display: bool

    def fill(self, scene: Scene) -> Blocks:
        blocks: list[Block] = []
        for _, run in groupby(self.phrase, lambda item: isinstance(item, DisplayedTex)):
            match phrase := tuple(run), fill_phrase(phrase, scene):
                case (DisplayedTex(), *_), prose:
                    blocks += [Display(tex) for tex in prose if isinstance(tex, Tex)]
                case (Role(),), (Formula() as formula,) if self.may_display:
                    blocks.append(Display(formula))
                case _, prose if any(item != Text(" ") for item in prose):
                    blocks.append(Paragraph(prose))
        return tuple(blocks)


@dataclass(frozen=True)
class ShownGiven:
    lines: tuple[Node, ...]

    def fill(self, scene: Scene) -> Blocks:
        return (Conditions(scene.for_print(*(as_drawn(line, scene) for line in self.lines))),)


@dataclass(frozen=True)
class List:
    items: list[Placed]
    start: int | None

    def fill(self, scene: Scene) -> Blocks:
        return (Items(tuple(map(scene.fill, self.items)), self.start),)


@dataclass(frozen=True)
class Grid:
    rows: list[list[Phrase]]
    alignment: tuple[Any, ...]

    def fill(self, scene: Scene) -> Blocks:
        header, *rows = (tuple(fill_phrase(cell, scene) for cell in row) for row in self.rows)
        return (Table(header, tuple(rows), self.alignment),)


@dataclass(frozen=True)
class BlockReader:
    passage: Passage
    faults: Faults
    find: Callable[[str], Path]  # a file that the sheet names

    def read(self, nodes: Iterable[SyntaxTreeNode]) -> Placed:
        """A piece with a fault is left out, so the rest can still be tried."""
        placed: Placed = []
        for node in nodes:
            if node.type == "blockquote":
                placed += self.read(node.children)
                continue
            faults_before, location = len(self.faults), self._at(node)
            with self.faults.catching(location):
                piece = self._piece(node, location)
                if piece and (len(self.faults) == faults_before or isinstance(piece, Wording)):
                    placed.append((piece, location))
        return placed

    def _at(self, node: SyntaxTreeNode) -> Location:
        return Location(self.passage.location.file, node.map[0] + 1 if node.map else None)

    def _piece(self, node: SyntaxTreeNode, location: Location) -> Piece | None:
        match node.type:
            case "paragraph":
                inline = node.children[0]
                if inline.children and inline.children[0].type == "image":
                    return read_image(inline, location, self.faults, self.find)
                if _TICK_BOX.match(inline.content) or re.search(
                    r"(?<![\w)\]])\[[xX]\](\s|$)", _unquoted(inline)
                ):
                    raise Complaint("Students would see this tick. Start each option with `- [ ]`.")
                return Wording(read_phrase(inline, location, self.faults), not node.level)
            case "bullet_list" | "ordered_list":
                return self._list(node)
            case "table":
                return self._grid(node)
            case "math_block":
                return Ready(Display(read_tex(node.content, location)))
            case "fence":
                return self._fenced(node, location)
            case "code_block":
                return _listing(node.content)
            case "heading":
                raise Complaint("A heading cannot be part of a list or a quotation. Unindent it.")
        return None

    def _list(self, node: SyntaxTreeNode) -> Piece:
        if not any(_TICK_BOX.match(_opening_text(item)) for item in node.children):
            start = int(node.attrs.get("start", 1)) if node.type == "ordered_list" else None
            return List([self.read(item.children) for item in node.children], start)
        choices = []
        for item in node.children:
            text, location = _opening_text(item), self._at(item)
            box = _TICK_BOX.match(text)
            if not box or len(item.children) > 1 or box.end() == len(text):
                raise Complaint(
                    f"The option on line {location.line} must be `- [ ] one paragraph`."
                )
            phrase = phrase_of(text[box.end() :], location, self.faults)
            choices.append(Choice(phrase, bool(box[1]), location))
        if not any(choice.is_right for choice in choices):
            raise Complaint("No option is right. Tick one: `- [x]`.")
        if not 2 <= len(choices) <= MAX_OPTIONS:
            raise Complaint(f"A multiple choice has from 2 to {MAX_OPTIONS} options.")
        return MultipleChoice(tuple(choices))

    def _grid(self, node: SyntaxTreeNode) -> Piece:
        rows = [row for group in node.children for row in group.children]
        cells = [
            [read_phrase(cell.children[0], self._at(row), self.faults) for cell in row.children]
            for row in rows
        ]
        styles = (str(cell.attrs.get("style", "left")) for cell in rows[0].children)
        return Grid(cells, tuple(style.removeprefix("text-align:") for style in styles))

    def _fenced(self, node: SyntaxTreeNode, location: Location) -> Piece | None:
        kind, _, arguments = " ".join(node.info.split()).partition(" ")
        kind = kind.strip("{}")
        fence = Fence(arguments, node.content, location, self.faults)
        was_incomplete, faults_before = self.passage.incomplete, len(self.faults)
        self.passage.incomplete = True
        assert node.map
        has_no_end = node.map[1] - node.map[0] < len(node.content.splitlines()) + 2
        if has_no_end or re.search(rf"(?m)^\s*{node.markup}\w", node.content):
            raise Complaint(f"This block is never closed. End it with {node.markup}.")
        if kind and kind not in (*OWN_BLOCKS, "math") and kind.lower() not in LANGUAGES:
            raise Complaint(unknown("block", kind, (*OWN_BLOCKS, "python", "text")))
        if kind in ("given", "draw", "data"):
            piece = self._declared(kind, fence)
            self.passage.incomplete = was_incomplete or len(self.faults) > faults_before
            return piece
        self.passage.incomplete = was_incomplete
        match kind:
            case "derive":
                return read_derive(fence, self.passage.is_secret)
            case "table":
                return read_computed_table(fence)
            case "figure":
                return read_figure(fence)
            case "math":
                return Ready(Display(read_tex(node.content, location)))
        return _listing(node.content)

    def _declared(self, kind: str, fence: Fence) -> Piece | None:
        """Adds a `given`, `draw` or `data` block to the passage."""
        passage = self.passage
        if kind != "given" and passage.kind != "question":
            raise Complaint(
                f"A `{kind}` block belongs to the question. Move it above this heading."
            )
        if kind == "data":
            if passage.data:
                raise Complaint("There is a `data` block here already. Start a part for this one.")
            passage.data = read_data(fence, self.find)
        elif kind == "draw":
            fence.options({})
            passage.draws += _statements(fence, read_draw)
        else:
            options = fence.options({"show": flag, "from": library_name})
            theirs = from_library(options["from"]).given.lines if "from" in options else ()
            lines = (*theirs, *_statements(fence, parse_given))
            passage.given += lines
            return ShownGiven(lines) if "show" in options and lines else None
        return None


def _statements(fence: Fence, read: Callable[[str, int | None], Node]) -> list[Node]:
    statements = []
    for text, location in fence.lines():
        with fence.faults.catching(location):
            statements.append(read(text.partition("#")[0], location.line))
    return statements


def _listing(code: str) -> Piece:
    if re.search(r"(?m)^\s*((```|~~~)(derive|given|draw)|~?= *@\w+|[-*] \[[xX]\])", code):
        raise Complaint(
            "This would be printed as it is. Unindent it, or name its block, as in ```derive."
        )
    return Ready(Listing(code.rstrip("\n")))


def _opening_text(item: SyntaxTreeNode) -> str:
    starts_with_text = item.children and item.children[0].type == "paragraph"
    return item.children[0].children[0].content if starts_with_text else ""


def _unquoted(inline: SyntaxTreeNode) -> str:
    return " ".join(node.content for node in inline.children if node.type == "text")
