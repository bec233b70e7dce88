"""A whole class's table of answers, with a row for each paper."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterator, Sequence
from fractions import Fraction
from string import ascii_uppercase

from derivations.engine import places, significant_text, to_text

from ..document import Chain, Choices, Document, Problem, flattened

Row = list[tuple[str, str]]  # each cell with its heading

_NUMBER = re.compile(r"-?\d+(\.\d+)?")
_FORMULA_SIGNS = ("=", "+", "-", "@", "\t", "\r")


def row(key: Document) -> Row:
    """Whose paper it is, then the answer to each problem and part that has one."""
    return owner(key) + [cell for problem in key.problems for cell in _answers(problem, "")]


def owner(key: Document) -> Row:
    cells = [("paper", key.name)]
    if key.recipient and key.recipient.variant:
        cells.append(("variant", key.recipient.variant))
    elif key.recipient:
        cells += [("name", key.recipient.name), ("id", key.recipient.student_id)]
    return cells


def as_csv(rows: Sequence[Row]) -> bytes:
    """CSV with the byte-order mark that Excel needs to read it as UTF-8."""
    text = io.StringIO()
    headings = list(dict.fromkeys(heading for cells in rows for heading, _ in cells))
    writer = csv.DictWriter(text, headings)
    writer.writeheader()
    writer.writerows({heading: _inert(cell) for heading, cell in cells} for cells in rows)
    return text.getvalue().encode("utf-8-sig")


def _answers(problem: Problem, parent: str) -> Iterator[tuple[str, str]]:
    label = parent + problem.label
    if problem.label and (answer := answer_text(problem)):
        yield label, answer
    for part in problem.parts:
        yield from _answers(part, label)


def answer_text(problem: Problem) -> str:
    choices = [block for block in flattened(problem.blocks) if isinstance(block, Choices)]
    if choices:
        return "; ".join(map(_right_letters, choices))
    chains = [block for block in flattened(problem.blocks) if isinstance(block, Chain)]
    if planted := [n for c in chains for n, s in enumerate(c.lines, 1) if s.status == "refuted"]:
        return "; ".join(f"line {number}" for number in planted)
    if problem.answer is None:
        return ""
    value = problem.answer.value
    if value is None:
        return to_text(problem.answer.formula)
    if places(value) < 0:  # dozens of trailing zeros would pass for exact
        return significant_text(Fraction(value), len(value.as_tuple().digits))
    return f"{value:f}"


def _right_letters(choices: Choices) -> str:
    return " ".join(
        ascii_uppercase[k] for k, option in enumerate(choices.options) if option.correct
    )


def _inert(cell: str) -> str:
    """An apostrophe keeps a spreadsheet from running text as a formula."""
    return f"'{cell}" if cell.startswith(_FORMULA_SIGNS) and not _NUMBER.fullmatch(cell) else cell
