"""The files of a whole class: the table of answers for marking, and one PDF for printing."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from string import ascii_uppercase

from derivations.engine import places, significant_text, to_text

from ..document import Chain, Choices, Document, Problem, flattened

Row = list[tuple[str, str]]  # each cell with its heading

_NUMBER = re.compile(r"-?\d+(\.\d+)?")
_FORMULA_SIGNS = ("=", "+", "-", "@", "\t", "\r")


def row(key: Document) -> Row:
    """Whose paper it is, then the answer to each problem and part that has one."""
    cells = [("paper", key.name)]
    if key.recipient and key.recipient.variant:
        cells.append(("variant", key.recipient.variant))
    elif key.recipient:
        cells += [("name", key.recipient.name), ("id", key.recipient.student_id)]
    return cells + [cell for problem in key.problems for cell in _answers(problem, "")]


def as_csv(rows: Sequence[Row]) -> bytes:
    """CSV with the byte-order mark that Excel needs to read it as UTF-8."""
    text = io.StringIO()
    headings = list(dict.fromkeys(heading for cells in rows for heading, _ in cells))
    writer = csv.DictWriter(text, headings)
    writer.writeheader()
    writer.writerows({heading: _inert(cell) for heading, cell in cells} for cells in rows)
    return text.getvalue().encode("utf-8-sig")


def bound(papers: Iterable[bytes]) -> bytes:
    """Each paper starts on a new leaf when printed on both sides, unless all are single pages."""
    from pypdf import PdfReader, PdfWriter

    readers = [PdfReader(io.BytesIO(paper)) for paper in papers]
    two_sided = any(len(reader.pages) > 1 for reader in readers)
    writer = PdfWriter()
    for reader in readers:
        for page in reader.pages:
            # Links and the reading order point into the paper's own file.
            writer.add_page(page, excluded_keys=("/Annots", "/StructParents"))
        if two_sided and len(reader.pages) % 2:
            writer.add_blank_page()
    joined = io.BytesIO()
    writer.write(joined)
    return joined.getvalue()


def _answers(problem: Problem, parent: str) -> Iterator[tuple[str, str]]:
    label = parent + problem.label
    if problem.label and (answer := _answer(problem)):
        yield label, answer
    for part in problem.parts:
        yield from _answers(part, label)


def _answer(problem: Problem) -> str:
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
