"""How large the page is, how derivations and tables are laid out, and how high a block is."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from math import ceil, inf

from derivations.engine import LATEX

from ... import document as model
from ...document import Chain, Code, Formula, Line, Link, Prose, Styled, Table, Tex, Text
from ...settings import Settings
from .._notation import MARKS, Dialect
from .mathematics import Mathematics, mathematics
from .measure import text_width
from .text import tidied

TALLEST_SPACE_MILLIMETRES = 225  # a whole page of the shorter paper

_POINTS_PER_MILLIMETRE = 72 / 25.4
_PAPER_MILLIMETRES = {"a4": (210, 297), "letter": (215.9, 279.4)}
_CODE_WIDTH = 0.53

# Of a derivation. The templates use the same lengths.
_INDENT, _RELATION, _GAP, _BOX, _UNDER_START = 2.0, 1.4, 1.2, 0.8, 1.0
_BETWEEN_ROWS = 0.55
_SMALL = 0.9
_BLANK_WIDTH = 16
# Shares of the line.
_USUAL_REASONS, _NARROWEST_REASONS, _WIDEST_REASONS, _WIDEST_START = 0.38, 0.24, 0.55, 0.34
_TALL_ROW = 4.5  # as with a matrix of three rows

# Of a table.
_PADDING = 1.2
_NARROWEST_WRAPPED = 6
_RULES = 1.0
_BLANK = 3.5

LINE, BETWEEN_BLOCKS = 1.2, 0.6
_LABEL_WIDTH = 3
_PICTURE = 12


@dataclass(frozen=True)
class Area:
    """The room that there is for text."""

    width: float
    height: float

    def indented(self, by: float) -> Area:
        return Area(self.width - by, self.height)


SLIDE = Area(41, 19.4)  # 144 mm by 68 mm, at 10 pt


def text_area(settings: Settings) -> Area:
    """What the templates' margins of 25 mm leave."""
    width, height = _PAPER_MILLIMETRES[settings.paper]
    ems = _POINTS_PER_MILLIMETRE / settings.font_size
    return Area((width - 50) * ems, (height - 50) * ems)


def stacked_alone(prose: Prose, dialect: Dialect) -> Mathematics | None:
    """The formula, if the prose is nothing else and has a fraction other than the likes of 3/4."""
    match prose:
        case [Formula() | Tex() as alone]:
            maths = mathematics(alone, dialect)
            is_ratio = re.fullmatch(r"-?\d+/\d+", maths.inline(LATEX))
            return maths if r"\frac" in maths.lines(LATEX, inf)[0] and not is_ratio else None
    return None


def prose_width(prose: Prose, dialect: Dialect) -> float:
    """On one line."""
    width = 0.0
    for inline in prose:
        match inline:
            case Text(text):
                width += text_width(text)
            case Code(text):
                width += _CODE_WIDTH * len(text)
            case Styled(_, content) | Link(_, content):
                width += 1.1 * prose_width(content, dialect)
            case Formula() | Tex():
                width += mathematics(inline, dialect).width
    return width


@dataclass(frozen=True)
class Row:
    line: Line
    formula: Mathematics | None
    room: float  # for the formula
    boxed: bool
    reason_below: bool
    height: float

    @property
    def snug(self) -> bool:
        """Whether the formula might not fit. Having Typst measure every line is slow."""
        return self.formula is not None and self.formula.width > 0.6 * self.room


@dataclass(frozen=True)
class Layout:
    start: Mathematics
    start_room: float
    start_alone: bool  # on a line of its own
    reasons: float  # their column's share of the line
    rows: tuple[Row, ...]

    @property
    def height(self) -> float:
        start = self.start.height(self.start_room) + _BETWEEN_ROWS if self.start_alone else 0
        return start + sum(row.height + _BETWEEN_ROWS for row in self.rows)

    def may_end_page(self, count: int) -> bool:
        """After so many rows. Neither page gets one line alone, unless that is a tall one."""
        sides = (self.rows[:count], self.start_alone), (self.rows[count:], False)
        return all(
            len(rows) + has_start > 1 or any(row.height >= _TALL_ROW for row in rows)
            for rows, has_start in sides
        )


def lay_out(chain: Chain, width: float, dialect: Dialect) -> Layout:
    """One step a line, aligned at the relation, with reasons on the right."""
    partial = chain.has_partials
    start = mathematics(Formula(chain.start), dialect, partial)
    formulas = [
        mathematics(Formula(line.formula), dialect, partial) if line.formula else None
        for line in chain.lines
    ]
    widths = [formula.width + _BOX if formula else _BLANK_WIDTH for formula in formulas]
    reasons = [_reason_width(line, dialect) for line in chain.lines]

    column = _GAP + min(_NARROWEST_REASONS * width, max([1, *reasons]))
    needs = [w + (column if reason else 0) for w, reason in zip(widths, reasons, strict=True)]
    after_indent = width - _INDENT - _RELATION
    crowded = any(need > after_indent - start.width for need in needs)
    alone = (
        chain.is_solving
        or not needs
        or start.width > _WIDEST_START * width
        or (crowded and start.width > 5)
    )
    room = after_indent - (_UNDER_START if alone else start.width)

    beside = [w for w, r in zip(widths, reasons, strict=True) if r and w + column <= room]
    wanted = min(max([_USUAL_REASONS * width, *reasons]), _WIDEST_REASONS * width)
    reason_room = min(wanted, room - _GAP - max(beside, default=0))

    rows = []
    count = len(chain.lines)
    for number, (line, formula) in enumerate(zip(chain.lines, formulas, strict=True), 1):
        reason = reasons[number - 1]
        below = not reason or widths[number - 1] + column > room
        boxed = chain.has_box and number == count and formula is not None
        own_room = (room if below else room - _GAP - reason_room) - (_BOX if boxed else 0)
        height = (formula.height(own_room) if formula else 2.4) + (0.7 if boxed else 0)
        reason_height = 1.15 * ceil(1.05 * reason / reason_room)
        height = height + reason_height if below else max(height, height / 2 + reason_height - 0.6)
        rows.append(Row(line, formula, own_room, boxed, below, height))
    return Layout(start, width - _INDENT - _BOX, alone, reason_room / width, tuple(rows))


def _reason_width(line: Line, dialect: Dialect) -> float:
    mark = f" [{MARKS[line.status]}]" if line.status in MARKS else ""
    return _SMALL * 1.04 * (prose_width(line.reason, dialect) + 1.15 * text_width(mark))


def column_widths(table: Table, width: float, dialect: Dialect) -> list[float | None]:
    """None where a column keeps its natural width. The widest ones share what is left, and wrap."""
    natural = _natural_widths(table, dialect)
    left = width - _PADDING * len(natural)
    for position, narrowest in enumerate(sorted(natural)):
        share = max(left / (len(natural) - position), _NARROWEST_WRAPPED)
        if narrowest > share:
            return [share if column > share else None for column in natural]
        left -= narrowest
    return [None] * len(natural)


def is_snug(table: Table, area: Area, dialect: Dialect) -> bool:
    """Whether it might not fit. Having Typst measure every table is slow."""
    least = _BLANK if table.is_to_fill_in else 0
    width = sum(_PADDING + max(least, column) for column in _natural_widths(table, dialect))
    is_plain = all(isinstance(each, Text) for row in table.rows for cell in row for each in cell)
    row_height = 1.5 if is_plain and not table.is_to_fill_in else 3
    return width > 0.85 * area.width or row_height * len(table.rows) > area.height


def _natural_widths(table: Table, dialect: Dialect) -> list[float]:
    return [
        1.04 * max(prose_width(cell, dialect) for cell in column)
        for column in zip(*filter(None, (table.header, *table.rows)), strict=True)
    ]


def _table_height(table: Table, width: float, dialect: Dialect) -> float:
    widths = column_widths(table, width, dialect)
    return _RULES + sum(_row_height(row, widths, dialect) for row in (table.header, *table.rows))


def page_sized(table: Table, area: Area, dialect: Dialect) -> list[Table]:
    """The table in stretches that each fit on a page, each under the header."""
    widths = column_widths(table, area.width, dialect)
    room = 0.9 * area.height - _RULES - _row_height(table.header, widths, dialect)
    stretches: list[list[tuple[Prose, ...]]] = [[]]
    used = 0.0
    for row in table.rows:
        height = _row_height(row, widths, dialect)
        if used and used + height > room:
            stretches.append([])
            used = 0
        stretches[-1].append(row)
        used += height
    return [replace(table, rows=tuple(rows)) for rows in stretches]


def _row_height(row: tuple[Prose, ...], widths: list[float | None], dialect: Dialect) -> float:
    lines = [
        ceil(1.1 * prose_width(cell, dialect) / width)
        for cell, width in zip(row, widths, strict=False)
        if width
    ]
    stacked = any(stacked_alone(cell, dialect) for cell in row)
    return 0.3 + 1.2 * max([2 if stacked else 1, *lines])


def listing_lines(code: str, width: float) -> list[str]:
    columns = max(20, int((width - 1.5) / _CODE_WIDTH))
    lines = [tidied(line.replace(" ", "\u00a0")) for line in code.expandtabs(4).splitlines()]
    return [line[at : at + columns] for line in lines for at in range(0, len(line) or 1, columns)]


def block_height(block: model.Block, width: float, dialect: Dialect) -> float:
    """Near enough to decide how much goes on a slide."""
    match block:
        case model.Paragraph(content):
            length = _LABEL_WIDTH + prose_width(content, dialect) if content else 0
            return LINE * (ceil(length / width) + content.count(model.LineBreak()))
        case model.Display(content):
            return mathematics(content, dialect).height(width)
        case model.Conditions(lines):
            items = [mathematics(Formula(line), dialect) for line in lines]
            length = 2 * _LABEL_WIDTH + sum(item.width + 1 for item in items)
            return ceil(length / width) * max((item.height(width) for item in items), default=0)
        case model.Listing(code):
            return LINE * len(listing_lines(code, width))
        case model.Items(items):
            return sum(0.3 + block_height(b, width - 2, dialect) for item in items for b in item)
        case model.Choices(options):
            items_of = tuple((model.Paragraph(option.content),) for option in options)
            return block_height(model.Items(items_of), width - 2, dialect)
        case Table():
            return _table_height(block, width, dialect)
        case Chain():
            return lay_out(block, width, dialect).height
        case model.Aside(_, blocks):
            return sum(BETWEEN_BLOCKS + block_height(b, width, dialect) for b in blocks)
        case model.Picture():
            return _PICTURE
        case model.Space() | model.Anchor():
            return 0
