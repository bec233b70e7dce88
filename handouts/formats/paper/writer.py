"""The walk over a document's blocks. All the markup is in the macros of a language's template."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from decimal import Decimal
from math import inf
from string import ascii_uppercase
from types import SimpleNamespace
from typing import Any

from jinja2 import Template

from derivations.engine import SPEECH, Notation

from ... import document as model
from ...errors import Fault, InputError
from ...jinja import environment, macros_of, placing_errors
from ...phrases import points
from ...settings import Settings
from .. import Files
from .._notation import MARKS, dialect_of
from . import layout
from .layout import TALLEST_SPACE_MILLIMETRES, Area, text_area
from .mathematics import Mathematics, mathematics
from .text import breakable, curled, tidied

_INDENT = 2.0
_MAX_LINES_KEPT = 8  # a longer paragraph would leave too much of a page empty
_MAX_CLOSING_LINES = 2  # more can start a page without the derivation that they follow
_MAX_STEPS_ASKED_WHOLE = 6  # students may have to write in them
_ASIDES = {"hint": "Hint", "solution": "Solution", "marking": "Marking"}
_FULL_STOP, _MARK_OF_CORRECT, _EQUATION_NUMBER = 0.6, 5.0, 2.5

# Braces, and the # and % beside them, belong to the languages themselves.
_SYNTAX = {
    "block_start_string": "<%",
    "block_end_string": "%>",
    "variable_start_string": "<<",
    "variable_end_string": ">>",
    "comment_start_string": "<%#",
    "comment_end_string": "#%>",
}

Following = tuple[model.Block | model.Problem, ...]


def template(settings: Settings, name: str) -> Template:
    return environment(settings.templates, **_SYNTAX).get_template(name)


class Writer:
    """A subclass says what sets its language apart, beyond the templates."""

    folder: str  # of its templates
    suffix: str
    signs: Notation
    picture_suffixes: tuple[str, ...]  # best first
    escaped: Callable[[str], str]  # plain text as markup
    quoted: Callable[[str], str]  # plain text as the argument that code and alt text take
    address: Callable[[str], str]
    macros: Any  # those of its template of blocks

    def __init__(self, document: model.Document) -> None:
        self.dialect = dialect_of(document.settings)
        self.document = document
        self.pictures: dict[str, bytes] = {}
        self.faults: list[Fault] = []

    def vetted(self, source: str) -> str:
        """Mathematics as the engine may be given it."""
        return source

    def files(self, name: str, source: bytes) -> Files:
        """The source, and then what it uses."""
        return {f"{name}.{self.suffix}": source, **self.pictures}

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Load the macros, and report at the end all that could not be written."""
        self.dialect.notation_by(self.signs.from_latex)
        with placing_errors(self.document.settings.templates):
            name = f"{self.folder}/blocks.{self.suffix}.j2"
            self.macros = SimpleNamespace(
                **macros_of([name], self.document.settings.templates, **_SYNTAX)
            )
            yield
        if self.faults:
            raise InputError(*dict.fromkeys(self.faults))

    def render(self, name: str, **values: Any) -> bytes:
        plain = captions(self.document)
        page = template(self.document.settings, name).render(
            document=self.document,
            settings=self.document.settings,
            words={key: self.text(text) for key, text in plain.items()} | self._titles(),
            metadata_title=self.literal(plain["full_title"]),
            **values,
        )
        return page.encode()

    def _titles(self) -> dict[str, str]:
        """Those of the words that change if the title holds mathematics."""
        if not self.document.heading:
            return {}
        title = self.prose(self.document.heading, Area(inf, inf))
        return {
            "title": title,
            "head_right": title + self.text(" · Solutions" * self.document.has_solutions),
        }

    def sheet(self) -> Files:
        with self.writing():
            area = text_area(self.document.settings)
            body = [self.blocks(self.document.introduction, area)]
            body += [self.problem(problem, area) for problem in self.document.problems]
            name = f"{self.folder}/sheet.{self.suffix}.j2"
            source = self.render(name, body="\n\n".join(filter(None, body)))
            return self.files(self.document.name, source)

    def problem(self, problem: model.Problem, area: Area) -> str:
        heading = self.macros.heading(
            problem.label,
            self.prose(problem.title, area),
            points(problem.points),
            problem.beyond_lecture,
            problem.new_page,
        )
        sections = [heading, self.blocks(problem.body, area, then=problem.parts[:1])]
        for part in problem.parts:
            body = self.blocks(part.blocks, area.indented(_INDENT), self.part_lead(part, area))
            sections.append(self.macros.part(body, part.new_page))
        return "\n\n".join(filter(None, sections))

    def part_lead(self, part: model.Problem, area: Area, hanging: bool = True) -> str:
        title, worth = self.prose(part.title, area), points(part.points)
        return self.macros.part_lead(part.label, title, worth, part.beyond_lecture, hanging)

    def aside_lead(self, aside: model.Aside) -> str:
        return self.macros.aside_lead(aside.kind, _ASIDES[aside.kind])

    def blocks(
        self, blocks: model.Blocks, area: Area, lead: str = "", then: tuple[model.Problem, ...] = ()
    ) -> str:
        """`lead` is a label that runs into the first line, and `then` is the part that follows."""
        written = []
        for after, block in enumerate(blocks, 1):
            if lead and not isinstance(block, model.Paragraph | model.Conditions | model.Aside):
                written.append(self.macros.kept(self.macros.paragraph(lead)))
                lead = ""
            text, lead = self.block(block, area, lead), ""
            is_kept = self._belongs_with(block, (*blocks[after:], *then), area)
            written.append(self.macros.kept(text) if is_kept else text)
        return "\n\n".join(written) or (lead and self.macros.paragraph(lead))

    def _belongs_with(self, block: model.Block, rest: Following, area: Area) -> bool:
        """Whether a page should not end between a block and the rest."""

        def lines(of: model.Block) -> float:
            return layout.block_height(of, area.width, self.dialect) / layout.LINE

        match block, rest:
            case (_, [model.Space(), *_]) | (model.Aside("hint", _), [model.Aside(), *_]):
                return True
            case model.Chain(), [model.Paragraph() as closing]:
                return lines(closing) <= _MAX_CLOSING_LINES
            case model.Paragraph(content), [model.Picture(), *_] if self.document.has_solutions:
                return lines(block) <= 1 or model.plain_text(content).endswith(":")
            case model.Paragraph(), [model.Paragraph(), model.Table(), *_]:
                return lines(block) <= 1
            case model.Paragraph() | model.Conditions(), [following, *_]:
                is_prose = isinstance(block, model.Paragraph) and isinstance(following, type(block))
                return lines(block) <= _MAX_LINES_KEPT and not is_prose
        return False

    def block(self, block: model.Block, area: Area, lead: str = "") -> str:
        try:
            return self._block(block, area, lead)
        except InputError as error:
            self.faults += error.faults
            return ""

    def _block(self, block: model.Block, area: Area, lead: str) -> str:
        macros = self.macros
        match block:
            case model.Paragraph(content):
                return macros.paragraph(lead + self.prose(content, area))
            case model.Equation(content, number):
                room = area.width - 2 * _EQUATION_NUMBER
                return macros.equation(self.displayed(content, room), number, f"{room:.1f}")
            case model.Display(content):
                return macros.display(self.displayed(content, area.width))
            case model.Conditions(lines):
                items = [self.displayed(model.Formula(line), area.width - 1) for line in lines]
                return macros.conditions(lead, items, f"{area.width - 1:.1f}")
            case model.Listing(code):
                return macros.listing(map(self.quoted, layout.listing_lines(code, area.width)))
            case model.Items(items, start):
                inner = area.indented(_INDENT)
                return macros.items([self.blocks(item, inner) for item in items], start)
            case model.Table():
                return "\n\n".join(
                    self.table(t, area) for t in layout.page_sized(block, area, self.dialect)
                )
            case model.Picture():
                return self.picture(block, area)
            case model.Chain():
                return self.chain(block, area)
            case model.Choices():
                return self.choices(block, area)
            case model.Anchor():
                return ""
            case model.Space(millimetres):
                return macros.space(f"{min(millimetres, TALLEST_SPACE_MILLIMETRES):.1f}")
            case model.Aside(_, blocks):
                return self.blocks(blocks, area, lead + self.aside_lead(block))

    def choices(self, choices: model.Choices, area: Area, step: int = 0) -> str:
        """`step` is the overlay of a slide on which the right ones are marked."""
        options = [
            (letter, self.option(option.content, area.indented(2.1 * _INDENT)), option.correct)
            for letter, option in zip(ascii_uppercase, choices.options, strict=False)
        ]
        return self.macros.choices(options, step)

    def table(self, table: model.Table, area: Area) -> str:
        widths = layout.column_widths(table, area.width, self.dialect)
        areas = [Area(width or area.width, area.height) for width in widths]
        header = list(map(self.prose, table.header, areas))
        rows = [list(map(self.cell, row, areas)) for row in table.rows]
        if table.is_to_fill_in:
            rows = [[cell or self.macros.blank_cell() for cell in row] for row in rows]
        columns = [(a, w and f"{w:.1f}") for a, w in zip(table.alignment, widths, strict=True)]
        return self.macros.table(
            columns, header if any(header) else [], rows, layout.is_snug(table, area, self.dialect)
        )

    def picture(self, picture: model.Picture, area: Area, tallest: float = 0) -> str:
        available = list(picture.files)
        suffix = next(suffix for suffix in self.picture_suffixes if suffix in available)
        path = f"figures/{picture.name}.{suffix}"
        self.pictures[path] = picture.files[suffix]
        return self.macros.picture(
            path,
            self.literal(picture.alt or "A figure"),
            self.prose(picture.caption, area),
            picture.width and f"{min(picture.width, 1):.3g}",
            f"{tallest or 0.75 * area.height:.1f}",
        )

    def chain(
        self, chain: model.Chain, area: Area, first_number: int = 1, step: int = 0, marked: int = 0
    ) -> str:
        """On a slide, the first line appears on overlay `step` and the error's mark on `marked`."""
        laid = layout.lay_out(chain, area.width, self.dialect)
        reason_area = Area(laid.reasons * area.width, area.height)
        may_break = self.document.has_solutions or len(laid.rows) > _MAX_STEPS_ASKED_WHOLE
        rows = [
            self._row(row, reason_area, marked)
            | {"number": chain.numbered and first_number + offset, "step": step and step + offset}
            | {"may_end_page": may_break and laid.may_end_page(offset + 1)}
            for offset, row in enumerate(laid.rows)
        ]
        start = self.lines(laid.start, laid.start_room, chain.boxed and not rows)
        return self.macros.chain(start, laid.start_alone, f"{laid.reasons:.2f}", rows, step)

    def _row(self, row: layout.Row, reason_area: Area, marked: int) -> dict[str, Any]:
        reason = self.prose(row.line.reason, reason_area)
        if row.line.status in MARKS:
            step = marked if row.line.status == "refuted" else 0
            reason = f"{reason} {self.macros.mark(MARKS[row.line.status], step)}".strip()
        return {
            "relation": self.signs.signs[row.line.relation],
            "relation_alt": self.literal(SPEECH.signs[row.line.relation]),
            "formula": row.formula and self.lines(row.formula, row.room, row.boxed),
            "snug": row.snug,
            "reason": reason,
            "reason_below": row.reason_below,
        }

    def displayed(self, content: model.Formula | model.Tex, room: float) -> str:
        return self.lines(mathematics(content, self.dialect), room)

    def lines(self, maths: Mathematics, room: float, boxed: bool = False) -> str:
        lines = map(self.vetted, maths.lines(self.signs, room))
        return self.macros.lines(list(lines), self.literal(maths.alt), boxed)

    def prose(self, prose: model.Prose, area: Area) -> str:
        return "".join(self._inline(inline, area) for inline in prose)

    def _inline(self, inline: model.Inline, area: Area) -> str:
        match inline:
            case model.Text(text):
                return self.text(text)
            case model.Code(text):
                return self.macros.code(self.quoted(breakable(tidied(text))))
            case model.Styled(style, content):
                return getattr(self.macros, style)(self.prose(content, area))
            case model.Link(address, content):
                shown = self.prose(content, area)
                return self.macros.link(self.address(address), shown) if address else shown
            case model.LineBreak():
                return self.macros.line_break()
        maths = mathematics(inline, self.dialect)
        if maths.width > 0.8 * area.width:
            return self._wide(maths, area.width - _FULL_STOP)
        source = self.vetted(maths.inline(self.signs))
        return self.macros.formula(source, self.literal(maths.alt)) if source else ""

    def _wide(self, maths: Mathematics, room: float) -> str:
        return self.macros.wide_formula(self.lines(maths, room), f"{room:.1f}")

    def text(self, text: str) -> str:
        return self.escaped(breakable(curled(tidied(text))))

    def literal(self, text: str) -> str:
        return self.quoted(tidied(text))

    def cell(self, content: model.Prose, area: Area) -> str:
        if maths := layout.stacked_alone(content, self.dialect):
            return self.macros.tall_cell(self._wide(maths, area.width))
        return self.prose(content, area)

    def option(self, content: model.Prose, area: Area) -> str:
        match content:
            case [model.Formula() | model.Tex() as alone]:
                return self._wide(mathematics(alone, self.dialect), area.width - _MARK_OF_CORRECT)
        return self.prose(content, area)


def captions(document: model.Document) -> dict[str, str]:
    """The plain text of the header, the footer and the title block."""
    settings, recipient = document.settings, document.recipient
    name, student_id = (recipient.name, recipient.student_id) if recipient else ("", "")
    variant = f"Variant {recipient.variant}" if recipient and recipient.variant else ""
    owner = _joined(name, student_id) or variant
    scored = [problem.points for problem in document.problems if problem.points is not None]
    edition = "Solutions" if document.has_solutions else ""
    return {
        "title": document.title,
        "edition": edition,
        "full_title": _joined(document.title, edition) or document.name,
        "course": _joined(settings.course, settings.term),
        "total": points(sum(scored, Decimal(0))) if scored else "",
        "name": name,
        "student_id": student_id,
        "owner": owner,
        "head_left": _shortened(_joined(settings.course, settings.term)),
        "head_right": _joined(_shortened(document.title), edition),
        "foot_left": _shortened(owner),
    }


def _joined(*parts: str) -> str:
    return " · ".join(filter(None, parts))


def _shortened(text: str, most: int = 48) -> str:
    return text if len(text) <= most else text[: most - 1].rstrip() + "…"
