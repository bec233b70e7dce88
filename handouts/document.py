"""The document model: one variant of a sheet, with every number computed and every step checked.

Writers see nothing else. A student's document holds no solution, so no writer can print one.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Literal

from derivations import FormulaError
from derivations.engine import IMPLICATIONS, Node, has_partials, to_text

from .errors import Location
from .settings import Settings


@dataclass(frozen=True)
class Text:
    """Plain text: every character stands for itself."""

    text: str
    location: Location | None = field(default=None, compare=False)


@dataclass(frozen=True)
class Code:
    text: str


@dataclass(frozen=True)
class Styled:
    style: Literal["emphasis", "strong"]
    content: Prose


@dataclass(frozen=True)
class Link:
    address: str
    content: Prose


@dataclass(frozen=True)
class LineBreak:
    pass


@dataclass(frozen=True)
class Formula:
    """Mathematics printed from a formula tree."""

    tree: Node


@dataclass(frozen=True)
class Tex:
    """The author's `$LaTeX$`, printed and not checked."""

    source: str
    location: Location | None = field(default=None, compare=False)


Inline = Text | Code | Styled | Link | LineBreak | Formula | Tex
Prose = tuple[Inline, ...]


def as_letters(prose: Prose) -> str:
    """With σ(z) for its mathematics, where none can be set: in a list of files, or a table."""
    from markupsafe import Markup

    from derivations.engine.tex import to_mathml

    def letters(latex: str) -> str:
        with suppress(FormulaError):  # pdflatex sets some LaTeX that the parser cannot read
            mathml = to_mathml(latex)
            if not re.search("<m(sup|subsup|frac|sqrt|root|table|over|under)", mathml):
                return "".join(filter(str.isprintable, Markup(mathml).striptags()))
        return latex  # a power or a fraction would read wrongly on one line

    return plain_text(prose, print_tex=letters)


def plain_text(
    prose: Prose,
    print_formula: Callable[[Node], str] = to_text,
    print_tex: Callable[[str], str] = str,
) -> str:
    """Without emphasis, links and line breaks."""
    words = []
    for inline in prose:
        match inline:
            case Text(text) | Code(text):
                words.append(text)
            case Tex(source):
                words.append(print_tex(source))
            case Styled(_, content) | Link(_, content):
                words.append(plain_text(content, print_formula, print_tex))
            case Formula(tree):
                words.append(print_formula(tree))
            case LineBreak():
                words.append(" ")
    return "".join(words)


@dataclass(frozen=True)
class Paragraph:
    content: Prose


@dataclass(frozen=True)
class Display:
    """Mathematics on a line of its own."""

    content: Formula | Tex


@dataclass(frozen=True)
class Equation(Display):
    """A display that prose can refer to."""

    number: str


@dataclass(frozen=True)
class Conditions:
    """The `given` lines that the reader is shown."""

    lines: tuple[Node, ...]


@dataclass(frozen=True)
class Listing:
    code: str


@dataclass(frozen=True)
class Items:
    """A list, numbered from `start` or else bulleted."""

    items: tuple[Blocks, ...]
    start: int | None = None


@dataclass(frozen=True)
class Table:
    header: tuple[Prose, ...]
    rows: tuple[tuple[Prose, ...], ...]
    alignment: tuple[Literal["left", "center", "right"], ...]
    is_blank: bool = False

    @property
    def is_to_fill_in(self) -> bool:
        """Whether so many cells are empty that they must be there to write in."""
        cells = [cell for row in self.rows for cell in row[1:]]
        return self.is_blank or 3 * cells.count(()) > len(cells)


@dataclass(frozen=True)
class OperatingPoint:
    """The counts when every score from `threshold` up is called positive."""

    threshold: str  # as printed; "∞" where nothing is positive
    tp: int
    fp: int
    fn: int
    tn: int


@dataclass(frozen=True)
class Histogram:
    """How many cases of each class score between each edge and the next."""

    ticks: Sequence[float]
    edges: Sequence[float]
    positives: Sequence[int]
    negatives: Sequence[int]


@dataclass(frozen=True)
class Picture:
    """A figure or the author's image.

    `files` maps a suffix to the bytes: "pdf", "svg" and "png" for a figure (each may be drawn
    only when asked for), "png" or "jpg" for an image. `name` is a safe file stem that differs
    whenever the content does. `width` is a share of the line; None is the natural size.
    """

    name: str
    files: Mapping[str, bytes] = field(repr=False, compare=False)
    alt: str
    caption: Prose = ()
    width: float | None = None
    sweep: tuple[OperatingPoint, ...] = ()  # for a web page's slider; highest threshold first
    first_stop: int | None = None  # where in `sweep` the slider starts; None is the middle
    # If the figure marks a threshold, the slider stands in for it, and so needs what else it shows.
    histogram: Histogram | None = field(default=None, compare=False)
    area: str = ""  # under the ROC curve
    is_drawn: bool = False  # by us, and so with labels of a known size
    seam: float | None = None  # the share of its width at which two panels part


@dataclass(frozen=True)
class Line:
    """One step of a chain. A step that students fill in has no formula."""

    relation: str
    formula: Node | None
    reason: Prose = ()
    # Writers mark every status but "proved". "refuted" is the planted error, in a key.
    status: Literal["proved", "tested", "undecided", "assumed", "refuted"] = "proved"
    location: Location | None = field(default=None, compare=False, repr=False)


@dataclass(frozen=True)
class Chain:
    """A derivation: `start`, then one step a line, aligned at the relation."""

    start: Node
    lines: tuple[Line, ...]
    boxed: bool = True
    numbered: bool = False

    @property
    def end(self) -> Node:
        return (self.lines[-1].formula if self.lines else None) or self.start

    @property
    def has_partials(self) -> bool:
        return has_partials(self.start)

    @property
    def is_solving(self) -> bool:
        """Whether its lines are whole equations, which read best one under another."""
        return any(line.relation in IMPLICATIONS for line in self.lines)

    @property
    def has_box(self) -> bool:
        """After an inequality, a box around the last line would pass it off as the value."""
        return self.boxed and all(line.relation in ("=", "~=", "<=>") for line in self.lines)


@dataclass(frozen=True)
class Option:
    content: Prose
    correct: bool = False  # never set in a student's document
    feedback: Prose = ()  # for a student who has chosen it


@dataclass(frozen=True)
class Choices:
    """A multiple choice, lettered from A."""

    options: tuple[Option, ...]


@dataclass(frozen=True)
class Space:
    """Room for an answer, on paper."""

    millimetres: float


AsideKind = Literal["hint", "solution", "marking"]


@dataclass(frozen=True)
class Aside:
    """Blocks set off under a label. Students see hints only."""

    kind: AsideKind
    blocks: Blocks


@dataclass(frozen=True)
class Anchor:
    """In a preview: where to say what is wrong with the lines from `location` on."""

    location: Location


Block = (
    Anchor
    | Paragraph
    | Display
    | Conditions
    | Listing
    | Items
    | Table
    | Picture
    | Chain
    | Choices
    | Space
    | Aside
)
Blocks = tuple[Block, ...]


def flattened(blocks: Blocks) -> Iterator[Block]:
    """The blocks, with those inside each list in its place."""
    for block in blocks:
        if isinstance(block, Items):
            for item in block.items:
                yield from flattened(item)
        else:
            yield block


@dataclass(frozen=True)
class Answer:
    """The last line of the last derivation; where that is a number, also its decimal value.

    `decimals` is what students may be told to round to. A small value has more, by the rule of
    `decimal_text`, so the value's own digits would give its size away.
    """

    formula: Node
    value: Decimal | None = None
    tolerance: Decimal = Decimal(0)
    decimals: int | None = None


@dataclass(frozen=True)
class Mistake:
    """A wrong answer that the author expects, and what they would tell the student."""

    sentence: Prose
    shown: Node | None  # its value, rounded like the answer; None if it is undefined
    is_right: bool = False  # by chance, on this paper
    answer: Answer | None = None  # as it would be entered, if it and the right answer are numbers
    option: Prose = ()  # the one that has its value


NamedValue = tuple[Node, Node]


@dataclass(frozen=True)
class Working:
    """What a marker needs to follow one paper's answer."""

    drawn: tuple[NamedValue, ...] = ()
    results: tuple[NamedValue, ...] = ()  # on the way to the answer
    mistakes: tuple[Mistake, ...] = ()


@dataclass(frozen=True)
class Problem:
    """A problem, or a part of one. Its blocks come before its parts."""

    label: str  # "3" or "b"; empty for a section that asks nothing, as on a formula sheet
    title: Prose
    blocks: Blocks
    parts: tuple[Problem, ...] = ()
    points: Decimal | None = None  # with parts, their total
    beyond_lecture: bool = False
    new_page: bool = False
    answer: Answer | None = None  # never set in a student's document
    graded_as: Literal["number", "essay"] | None = None  # in an LMS; None goes by its wording
    working: Working = field(default=Working(), repr=False)  # empty in a student's document
    source: Location | None = field(default=None, compare=False, repr=False)  # of its heading
    chosen_by: Location | None = None  # the heading that chose it from a bank for this paper
    # In a key: how students see each block that it ticks or fills in, by the block's position.
    as_asked: Mapping[int, Block] = field(default_factory=dict, compare=False, repr=False)

    @property
    def body(self) -> Blocks:
        """Its blocks as they are laid out: where nothing is asked, nothing is called a solution."""
        if self.label:
            return self.blocks
        return tuple(
            inner
            for block in self.blocks
            for inner in (
                block.blocks if isinstance(block, Aside) and block.kind == "solution" else (block,)
            )
        )


@dataclass(frozen=True)
class Recipient:
    """Whose paper this is: a variant's number, or a student."""

    variant: str
    name: str = ""
    student_id: str = ""


@dataclass(frozen=True)
class Document:
    name: str  # the stem of its files
    title: str
    settings: Settings
    introduction: Blocks
    problems: tuple[Problem, ...]
    has_solutions: bool
    recipient: Recipient | None = None
    heading: Prose = ()  # the title as it is set, if it holds mathematics; `title` is in words
    introduction_as_asked: Mapping[int, Block] = field(  # as for a problem
        default_factory=dict, compare=False, repr=False
    )
