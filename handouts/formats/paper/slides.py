"""A sheet as slides, in Beamer or Typst: a problem at a time, its solution a step at a time."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from ... import document as model
from ...document import Document, Inline, Prose, Text
from .. import Files
from .languages import WRITERS
from .layout import BETWEEN_BLOCKS, LINE, SLIDE, block_height, listing_lines, page_sized
from .writer import Writer

_SMALLEST_PICTURE = 12
_SQUEEZE = 2.8  # a slide shrinks by this much rather than leave its last words alone on the next


def files(document: Document, language: str = "latex") -> Files:
    return Deck(WRITERS[language](document)).files()


@dataclass
class Slide:
    label: str
    title: str
    beyond_lecture: bool
    continued: bool = False
    blocks: list[str] = field(default_factory=list)
    steps: int = 1
    room: float = SLIDE.height

    def squeeze(self, height: float) -> None:
        if self.room < height <= self.room + _SQUEEZE:
            self.room = height


class Deck:
    def __init__(self, writer: Writer) -> None:
        self.writer = writer
        self.dialect = writer.dialect
        self.slides: list[Slide] = []
        self.lead = ""  # a label waiting for the next block

    def files(self) -> Files:
        document = self.writer.document
        with self.writer.writing():
            if document.introduction:
                title = self.writer.prose(document.heading, SLIDE) or self.writer.text(
                    document.title
                )
                self.slides.append(Slide("", title, False))
                self._add_all(document.introduction, False)
            for problem in document.problems:
                self._problem(problem)
            source = self.writer.render(
                f"slides/slides.{self.writer.suffix}.j2", slides=self.slides
            )
            return self.writer.files(f"{document.name}-slides", source)

    def _problem(self, problem: model.Problem) -> None:
        title = self.writer.prose(problem.title, SLIDE)
        self.slides.append(Slide(problem.label, title, problem.beyond_lecture))
        self._add_all(problem.body, False)
        for position, part in enumerate(problem.parts):
            if position:
                self._turn(continued=False)
            self.lead = self.writer.part_lead(part, SLIDE, hanging=False)
            self._add_all(part.blocks, False)

    def _turn(self, continued: bool = True) -> None:
        last = self.slides[-1]
        self.slides.append(Slide(last.label, last.title, last.beyond_lecture, continued))

    def _add_all(self, blocks: model.Blocks, stepwise: bool) -> None:
        for block, following in zip(blocks, [*blocks[1:], None], strict=False):
            if following and self._introduces(block, following):
                self._make_room(self._height(block) + BETWEEN_BLOCKS + self._opening(following))
            if isinstance(block, model.Paragraph) and isinstance(following, model.Picture | None):
                self.slides[-1].squeeze(self._height(block) + self._lead_height())
            self._add(block, stepwise)
        if self.lead:
            self._add(model.Paragraph(()), stepwise)

    def _introduces(self, block: model.Block, following: model.Block) -> bool:
        if isinstance(block, model.Paragraph):  # but a first paragraph stays with its question
            return not self.lead and isinstance(following, model.Chain | model.Display)
        return isinstance(block, model.Conditions)

    def _add(self, block: model.Block, stepwise: bool) -> None:
        match block:
            case model.Space() | model.Aside("marking", _):
                pass
            case model.Aside(_, blocks):
                self.lead += self.writer.aside_lead(block)
                self._add_all(blocks, True)
            case model.Chain():
                # In a key, a numbered chain with no error is one whose gaps have been filled.
                filled_in = block.numbered and self.writer.document.has_solutions
                whole = replace(block, boxed=block.has_box)
                self._chain(whole, stepwise or (filled_in and not _has_error(block)))
            case model.Picture():
                caption = self._height(model.Paragraph(block.caption))
                self._make_room(_SMALLEST_PICTURE + caption)
                step = self._next_step(stepwise)
                room = self.slides[-1].room - caption - BETWEEN_BLOCKS - self._lead_height()
                self._put(self.writer.picture(block, SLIDE, max(room, 5)), room + caption, step)
            case model.Choices(options):
                self._make_room(self._height(block))
                step = self._next_step(stepwise)
                marked = self._answer_step() if any(option.correct for option in options) else 0
                self._put(self.writer.choices(block, SLIDE, marked), self._height(block), step)
            case _:
                for piece in self._pieces(block):
                    self._make_room(self._height(piece))
                    lead = self._take_lead() if _takes_lead(piece) else ""
                    text = self.writer.block(piece, SLIDE, lead)
                    self._put(text, self._height(piece), self._next_step(stepwise))

    def _chain(self, chain: model.Chain, stepwise: bool, first_number: int = 1) -> None:
        """As many lines as fit. The next slide starts again from the last of them."""
        count = len(chain.lines)
        self._make_room(self._opening(chain))
        room = self.slides[-1].room - self._lead_height()
        cuts = [n for n in range(1, count) if chain.lines[n - 1].formula] + [count]
        fitting = cuts[0]
        for cut in cuts[1:]:
            if self._height(_first(chain, cut)) > room:
                break
            fitting = cut
        shown = _first(chain, fitting)
        step = self._next_step(stepwise)
        self.slides[-1].steps += max(fitting - 1, 0) if stepwise else 0
        marked = self._answer_step() if _has_error(shown) else 0
        text = self.writer.chain(shown, SLIDE, first_number, step, marked)
        self._put(text, self._height(shown), 0, lead_step=step)
        if fitting < count:
            self._turn()
            start = chain.lines[fitting - 1].formula
            assert start
            rest = replace(chain, start=start, lines=chain.lines[fitting:])
            self._chain(rest, stepwise, first_number + fitting)

    def _opening(self, block: model.Block) -> float:
        """The room needed to begin: a derivation is cut only if it would fill most of a slide."""
        whole = self._height(block)
        if isinstance(block, model.Chain) and whole > 0.8 * SLIDE.height:
            return self._height(_first(block, 2))
        return whole

    def _make_room(self, height: float) -> None:
        slide = self.slides[-1]
        if slide.blocks and height + self._lead_height() > slide.room:
            self._turn()

    def _next_step(self, stepwise: bool) -> int:
        """The overlay on which the next thing appears, or 0 if it is there from the start."""
        slide = self.slides[-1]
        if stepwise and (slide.blocks or not slide.continued):
            slide.steps += 1
        return slide.steps if stepwise else 0

    def _answer_step(self) -> int:
        self.slides[-1].steps += 1
        return self.slides[-1].steps

    def _put(self, text: str, height: float, step: int, lead_step: int = 0) -> None:
        macros, slide = self.writer.macros, self.slides[-1]
        slide.room -= height + BETWEEN_BLOCKS + self._lead_height()
        if self.lead:
            slide.blocks.append(
                macros.reveal(macros.paragraph(self._take_lead()), step or lead_step)
            )
        slide.blocks.append(macros.reveal(text, step))

    def _take_lead(self) -> str:
        lead, self.lead = self.lead, ""
        return lead

    def _lead_height(self) -> float:
        return LINE + BETWEEN_BLOCKS if self.lead else 0

    def _pieces(self, block: model.Block) -> Sequence[model.Block]:
        """A block that is higher than a slide, in pieces that are not."""
        if self._height(block) <= SLIDE.height:
            return [block]
        match block:
            case model.Table():
                return page_sized(block, SLIDE, self.dialect)
            case model.Items(items, start):
                numbers = range(len(items))
                return [
                    model.Items((items[n],), None if start is None else start + n) for n in numbers
                ]
            case model.Paragraph(content):
                first, second = _halves(content)
                if first and second:
                    return [
                        p for half in (first, second) for p in self._pieces(model.Paragraph(half))
                    ]
            case model.Listing(code):
                lines = listing_lines(code, SLIDE.width)
                return [
                    model.Listing("\n".join(lines[n : n + 14])) for n in range(0, len(lines), 14)
                ]
        return [block]

    def _height(self, block: model.Block) -> float:
        return block_height(block, SLIDE.width, self.dialect)


def _takes_lead(block: model.Block) -> bool:
    return isinstance(block, model.Paragraph | model.Conditions)


def _has_error(chain: model.Chain) -> bool:
    return any(line.status == "refuted" for line in chain.lines)


def _first(chain: model.Chain, count: int) -> model.Chain:
    return replace(
        chain, lines=chain.lines[:count], boxed=chain.boxed and count >= len(chain.lines)
    )


def _halves(prose: Prose) -> tuple[Prose, Prose]:
    """Cut at the end of its middle sentence. One sentence is not cut."""
    parts: list[Inline] = []
    for inline in prose:
        if isinstance(inline, Text):
            parts += (
                Text(text, inline.location) for text in re.split(r"(?<=[.?!])(?= )", inline.text)
            )
        else:
            parts.append(inline)
    ends = [
        n
        for n, p in enumerate(parts[:-1], 1)
        if isinstance(p, Text) and p.text.endswith((".", "?", "!"))
    ]
    cut = ends[len(ends) // 2] if ends else 0
    return tuple(parts[:cut]), tuple(parts[cut:])
