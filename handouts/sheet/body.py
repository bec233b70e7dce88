"""What stands under a heading: Markdown's blocks, read into the pieces of a passage."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from markdown_it.tree import SyntaxTreeNode

from .. import pictures
from ..document import (
    Block,
    Blocks,
    Display,
    Equation,
    Formula,
    Items,
    Listing,
    Paragraph,
    Picture,
    Table,
    Tex,
    Text,
)
from ..errors import Complaint, Faults, Location, unknown
from .answers import MAX_OPTIONS, Choice, fill_choices
from .blocks import BLOCKS
from .markup import Fence, FencedBlock, Role, flag, read_condition, read_options, read_width
from .prose import LABEL, Phrase, fill_phrase, phrase_of, read_phrase, read_tex
from .scope import Passage, Piece, Placed, Scope

LANGUAGES = (
    *("text", "txt", "python", "py", "pycon", "r", "julia", "matlab", "c", "cpp", "java", "sql"),
    *("javascript", "bash", "sh", "console", "csv", "json", "yaml", "toml", "latex", "markdown"),
)
NEVER_CLOSED = "This block is never closed."
_NOT_PUBLIC = "|".join(name for name, kind in BLOCKS.items() if not kind.is_public)
_TICK_BOX = re.compile(r"\[\s*([xX×✓✔*]?)\s*\](?![(\[])\s*")
# A condition may hold subscripts. "[if needed]" compares nothing, and is text.
_SUBSCRIPT = r"\[(?:[^][]|\[[^][]*\])*\]"
_CONDITION_BOX = re.compile(
    rf"\[\s*[Ii]f\b(?=(?:[^][]|{_SUBSCRIPT})*[<>=≤≥≠])((?:[^][]|{_SUBSCRIPT})*)\](?![(\[])\s*"
)
_ALWAYS_BOX = re.compile(r"\[\s*always\s*\]\s*")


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
                is_prose = node.type == "paragraph" and not _is_image(node)
                if piece and (len(self.faults) == faults_before or is_prose):
                    placed.append((piece, location))
        return placed

    def _at(self, node: SyntaxTreeNode) -> Location:
        return Location(self.passage.location.file, node.map[0] + 1 if node.map else None)

    def _piece(self, node: SyntaxTreeNode, location: Location) -> Piece | None:
        match node.type:
            case "paragraph" if _is_image(node):
                return self._image(node.children[0], location)
            case "paragraph":
                inline = node.children[0]
                if _TICK_BOX.match(inline.content) or re.search(
                    r"(?<![\w)\]])\[[xX]\](\s|$)", _unquoted(inline)
                ):
                    raise Complaint("Students would see this tick. Start each option with `- [ ]`.")
                if _CONDITION_BOX.match(inline.content):
                    advice = "If it is an option, start each with `- `."
                    self.faults.warn(location, f"Students will see this condition. {advice}")
                phrase = read_phrase(inline, location, self.faults)
                return partial(_fill_paragraph, self._labelled(phrase, location), not node.level)
            case "bullet_list" | "ordered_list":
                return self._list(node)
            case "table":
                return self._grid(node)
            case "math_block":
                tex = read_tex(node.content, location)
                if node.info:
                    return self._numbered(tex, node.info, location).fill
                return partial(_unchanging, Display(tex))
            case "fence":
                return self._fenced(node, location)
            case "code_block":
                return _listing(node.content)
            case "heading":
                raise Complaint("A heading cannot be part of a list or a quotation. Unindent it.")
        return None

    def _labelled(self, phrase: Phrase, location: Location) -> list[Any]:
        """The phrase, in which a role or `$$...$$` that a label follows is an equation."""
        items: list[Any] = []
        for item in phrase:
            before = items[-1] if items else None
            label = LABEL.match(item.text.lstrip()) if isinstance(item, Text) else None
            if label and isinstance(before, Role | Display):
                content = before.content if isinstance(before, Display) else before
                items[-1] = self._numbered(content, label[1], location)
                item = Text(label.string[label.end() :], location)
            items.append(item)
        return items

    def _numbered(self, content: Role | Formula | Tex, label: str, location: Location) -> _Numbered:
        self.passage.labels.append((label, location))
        return _Numbered(content, label, location)

    def _list(self, node: SyntaxTreeNode) -> Piece:
        openings = list(map(_opening_text, node.children))
        if not any(_TICK_BOX.match(text) or _CONDITION_BOX.match(text) for text in openings):
            start = int(node.attrs.get("start", 1)) if node.type == "ordered_list" else None
            return partial(_fill_list, [self.read(item.children) for item in node.children], start)
        choices = list(map(self._choice, node.children))
        if not any(choice.is_right or choice.condition for choice in choices):
            raise Complaint("No option is right. Tick one: `- [x]`.")
        if not 2 <= len(choices) <= MAX_OPTIONS:
            raise Complaint(f"A multiple choice has from 2 to {MAX_OPTIONS} options.")
        return partial(fill_choices, choices)

    def _choice(self, item: SyntaxTreeNode) -> Choice:
        text, location = _opening_text(item), self._at(item)
        box = _TICK_BOX.match(text) or _CONDITION_BOX.match(text) or _ALWAYS_BOX.match(text)
        if not box or len(item.children) > 1 or box.end() == len(text):
            raise Complaint(f"The option on line {location.line} must be `- [ ] one paragraph`.")
        phrase = phrase_of(text[box.end() :], location, self.faults)
        if box.re is _CONDITION_BOX:
            return Choice(phrase, False, location, read_condition(box[1], location))
        if box.re is _ALWAYS_BOX:
            return Choice(phrase, True, location, is_vouched_for=True)
        return Choice(phrase, bool(box[1]), location)

    def _grid(self, node: SyntaxTreeNode) -> Piece:
        rows = rows_of(node)
        cells = [
            [read_phrase(cell.children[0], self._at(row), self.faults) for cell in row.children]
            for row in rows
        ]
        styles = (str(cell.attrs.get("style", "left")) for cell in rows[0].children)
        return partial(
            _fill_table, cells, tuple(style.removeprefix("text-align:") for style in styles)
        )

    def _image(self, inline: SyntaxTreeNode, location: Location) -> Piece:
        image, *rest = inline.children
        after = "".join(node.content for node in rest).strip()
        if not re.fullmatch(r"(\{[^{}]*\})?", after) or any(node.type != "text" for node in rest):
            raise Complaint("An image needs a paragraph of its own. Put blank lines around it.")
        options = read_options(after, {"width": read_width}, location, self.faults)
        alt = "".join(
            " " if node.type == "softbreak" else node.content
            for node in image.walk(include_self=False)
            if not node.children
        )
        if not alt.strip():
            raise Complaint(
                "Describe the image for those who cannot see it: `![A plot of ...](...)`."
            )
        file = self.find(unquote(str(image.attrs["src"])))
        picture = pictures.image(file, " ".join(alt.split()))
        caption = phrase_of(str(image.attrs.get("title", "")), location, self.faults)
        return partial(_fill_image, replace(picture, width=options.get("width")), caption)

    def _fenced(self, node: SyntaxTreeNode, location: Location) -> Piece | None:
        name, arguments = opening_of(node)
        kind = BLOCKS.get(name)
        was_incomplete, faults_before = self.passage.incomplete, len(self.faults)
        self.passage.incomplete = True  # until the block is read, or known to declare no names
        assert node.map
        has_no_end = node.map[1] - node.map[0] < len(node.content.splitlines()) + 2
        if has_no_end or re.search(rf"(?m)^\s*{node.markup}\w", node.content):
            raise Complaint(f"{NEVER_CLOSED} End it with {node.markup}.")
        if not kind and name not in ("", "math") and name.lower() not in LANGUAGES:
            raise Complaint(unknown("block", name, (*BLOCKS, "python", "text")))
        self.passage.incomplete = was_incomplete or bool(kind and kind.declares_names)
        if name == "math":
            return partial(_unchanging, Display(read_tex(node.content, location)))
        if not kind:
            return _listing(node.content)
        piece = self._block(kind, arguments, node.content, location)
        if len(self.faults) == faults_before:
            self.passage.incomplete = was_incomplete
        return piece

    def _block(
        self, kind: type[FencedBlock], arguments: str, content: str, location: Location
    ) -> Piece | None:
        passage, faults = self.passage, self.faults
        if kind.is_for_questions and passage.kind != "question":
            raise Complaint(
                f"A `{kind.name}` block belongs to the question. Move it above this heading."
            )
        if not (kind.is_public or kind.declares_names or kind.shown_by or passage.is_secret):
            raise Complaint(f"Students would see this {kind.noun}. Put `### Marking` above it.")
        must_be_shown = not (kind.is_public or kind.declares_names)
        subject, arguments = _subject(kind, arguments)
        readers = {**kind.options, "show": flag} if must_be_shown else kind.options
        options = read_options(arguments, readers, location, faults)
        may_print = passage.is_secret or kind.is_public or options.keys() & kind.shown_by
        if must_be_shown and not may_print:
            faults.add(
                location,
                f"Students would see this {kind.noun}. Put `### Solution` above it, "
                f"or write `{f'{kind.name} {subject}'.strip()} show` if they are meant to.",
            )
        fence = Fence(subject, arguments, options, content, location, passage, faults, self.find)
        block = kind.read(fence)
        return block.fill if block and may_print else None


def opening_of(fence: SyntaxTreeNode) -> tuple[str, str]:
    """The name after the backticks, and the words after it."""
    name, _, arguments = " ".join(fence.info.split()).partition(" ")
    return name.strip("{}"), arguments


def _subject(kind: type[FencedBlock], arguments: str) -> tuple[str, str]:
    """As `roc` in `table roc blank`, and the options after it."""
    if not (known := kind.subjects()):
        return "", arguments
    subject, _, options = arguments.partition(" ")
    if not subject:
        raise Complaint(f"Say which {kind.name} you want, as in `{kind.name} {next(iter(known))}`.")
    if subject not in known:
        raise Complaint(unknown(kind.name, subject, known))
    return subject, options


def rows_of(table: SyntaxTreeNode) -> list[SyntaxTreeNode]:
    return [row for group in table.children for row in group.children]


@dataclass(frozen=True)
class _Numbered:
    content: Role | Formula | Tex
    label: str
    location: Location

    def fill(self, scope: Scope) -> Blocks:
        match self.content.fill(scope) if isinstance(self.content, Role) else (self.content,):
            case (Formula() | Tex() as content,):
                return (Equation(content, scope.equations[self.location.file, self.label]),)
        raise Complaint("A label numbers one formula. Remove it.")


def _fill_paragraph(phrase: list[Any], may_display: bool, scope: Scope) -> Blocks:
    blocks: list[Block] = []
    for is_displayed, run in groupby(phrase, lambda item: isinstance(item, Display | _Numbered)):
        if is_displayed:
            for item in run:
                blocks += item.fill(scope) if isinstance(item, _Numbered) else [item]
            continue
        match items := tuple(run), fill_phrase(items, scope):
            case (Role(),), (Formula() as formula,) if may_display:
                blocks.append(Display(formula))
            case _, prose if any(item not in (Text(" "), Text("")) for item in prose):
                blocks.append(Paragraph(prose))
    return tuple(blocks)


def _fill_list(items: list[Placed], start: int | None, scope: Scope) -> Blocks:
    return (Items(tuple(map(scope.fill, items)), start),)


def _fill_table(cells: list[list[Phrase]], alignment: tuple[Any, ...], scope: Scope) -> Blocks:
    header, *rows = (tuple(fill_phrase(cell, scope) for cell in row) for row in cells)
    return (Table(header, tuple(rows), alignment),)


def _fill_image(picture: Picture, caption: Phrase, scope: Scope) -> Blocks:
    return (replace(picture, caption=fill_phrase(caption, scope)),)


def _unchanging(block: Block, scope: Scope) -> Blocks:
    return (block,)


def _listing(code: str) -> Piece:
    if re.search(rf"(?m)^\s*((```|~~~)({_NOT_PUBLIC})|~?= *@\w+|[-*] \[[xX]\])", code):
        raise Complaint(
            "This would be printed as it is. Unindent it, or name its block, as in ```derive."
        )
    return partial(_unchanging, Listing(code.rstrip("\n")))


def _is_image(paragraph: SyntaxTreeNode) -> bool:
    return any(first.type == "image" for first in paragraph.children[0].children[:1])


def _opening_text(item: SyntaxTreeNode) -> str:
    starts_with_text = item.children and item.children[0].type == "paragraph"
    return item.children[0].children[0].content if starts_with_text else ""


def _unquoted(inline: SyntaxTreeNode) -> str:
    return " ".join(node.content for node in inline.children if node.type == "text")
