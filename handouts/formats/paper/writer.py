"""The walk over a document's blocks. All the markup is in the macros of a language's template."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from string import ascii_uppercase
from typing import Any

from derivations.formula.errors import FormulaError
from derivations.formula.printing import SPEECH

from ... import document as model
from ...errors import Fault, InputError
from ...templating import placing_errors
from ..dialect import dialect_of, notation_error
from ..marks import MARKS
from .chains import UNBROKEN_ROWS, Row, lay_out
from .heights import LINE, block_height
from .inline import InlineWriter
from .language import Language, template
from .page import TALLEST_SPACE_MILLIMETRES, Area, captions, points, text_area
from .tables import column_widths, is_snug, listing_lines, page_sized

_INDENT = 2.0
_MAX_LINES_KEPT = 8  # a longer paragraph would leave too much of a page empty
_ASIDES = {"hint": "Hint", "solution": "Solution", "marking": "Marking"}

Following = tuple[model.Block | model.Problem, ...]


class Writer(InlineWriter):
    def __init__(self, document: model.Document, language: Language) -> None:
        super().__init__(language, dialect_of(document.settings))
        self.document = document
        self.pictures: dict[str, bytes] = {}
        self.faults: list[Fault] = []

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Load the macros, and report at the end all that could not be written."""
        self._check_notation()
        with placing_errors(self.document.settings.templates):
            self.macros = template(self.document.settings, self.language.blocks).module
            yield
        if self.faults:
            raise InputError(*dict.fromkeys(self.faults))

    def render(self, name: str, **values: Any) -> bytes:
        plain = captions(self.document)
        page = template(self.document.settings, name).render(
            document=self.document,
            settings=self.document.settings,
            words={key: self.text(text) for key, text in plain.items()},
            metadata_title=self.literal(plain["full_title"]),
            **values,
        )
        return page.encode()

    def sheet(self, name: str) -> bytes:
        with self.writing():
            area = text_area(self.document.settings)
            body = [self.blocks(self.document.introduction, area)]
            body += [self.problem(problem, area) for problem in self.document.problems]
            return self.render(name, body="\n\n".join(filter(None, body)))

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
        match block, rest:
            case (_, [model.Space(), *_]) | (model.Aside("hint", _), [model.Aside(), *_]):
                return True
            case model.Chain(_, lines), [model.Paragraph()]:
                return len(lines) <= UNBROKEN_ROWS
            case model.Paragraph(), [model.Paragraph(), model.Table(), *_]:
                return block_height(block, area.width, self.dialect) <= LINE
            case model.Paragraph() | model.Conditions(), [following, *_]:
                is_brief = block_height(block, area.width, self.dialect) <= _MAX_LINES_KEPT * LINE
                return is_brief and not isinstance(following, model.Paragraph)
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
            case model.Display(content):
                return macros.display(self.displayed(content, area.width))
            case model.Conditions(lines):
                items = [self.displayed(model.Formula(line), area.width - 1) for line in lines]
                return macros.conditions(lead, items, f"{area.width - 1:.1f}")
            case model.Listing(code):
                return macros.listing(map(self.language.literal, listing_lines(code, area.width)))
            case model.Items(items, start):
                inner = area.indented(_INDENT)
                return macros.items([self.blocks(item, inner) for item in items], start)
            case model.Table():
                return "\n\n".join(
                    self.table(t, area) for t in page_sized(block, area, self.dialect)
                )
            case model.Picture():
                return self.picture(block, area)
            case model.Chain():
                return self.chain(block, area)
            case model.Choices():
                return self.choices(block, area)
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
        widths = column_widths(table, area.width, self.dialect)
        areas = [Area(width or area.width, area.height) for width in widths]
        header = list(map(self.prose, table.header, areas))
        rows = [list(map(self.cell, row, areas)) for row in table.rows]
        if table.is_to_fill_in:
            rows = [[cell or self.macros.blank_cell() for cell in row] for row in rows]
        columns = [(a, w and f"{w:.1f}") for a, w in zip(table.alignment, widths, strict=True)]
        return self.macros.table(
            columns, header if any(header) else [], rows, is_snug(table, area, self.dialect)
        )

    def picture(self, picture: model.Picture, area: Area, tallest: float = 0) -> str:
        available = list(picture.files)
        suffix = next(suffix for suffix in self.language.picture_suffixes if suffix in available)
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
        layout = lay_out(chain, area.width, self.dialect)
        reason_area = Area(layout.reasons * area.width, area.height)
        rows = [
            self._row(row, reason_area, marked)
            | {"number": chain.numbered and first_number + offset, "step": step and step + offset}
            for offset, row in enumerate(layout.rows)
        ]
        start = self.lines(layout.start, layout.start_room, chain.boxed and not rows)
        return self.macros.chain(start, layout.start_alone, f"{layout.reasons:.2f}", rows, step)

    def _row(self, row: Row, reason_area: Area, marked: int) -> dict[str, Any]:
        reason = self.prose(row.line.reason, reason_area)
        if row.line.status in MARKS:
            step = marked if row.line.status == "refuted" else 0
            reason = f"{reason} {self.macros.mark(MARKS[row.line.status], step)}".strip()
        return {
            "relation": self.language.table.signs[row.line.relation],
            "relation_alt": self.literal(SPEECH.signs[row.line.relation]),
            "formula": row.formula and self.lines(row.formula, row.room, row.boxed),
            "snug": row.snug,
            "reason": reason,
            "reason_below": row.reason_below,
            "may_end_page": row.may_end_page,
        }

    def _check_notation(self) -> None:
        for name, latex in self.dialect.notation.items():
            try:
                self.language.table.from_latex(latex)
            except FormulaError as error:
                raise notation_error(name, latex, error) from None
