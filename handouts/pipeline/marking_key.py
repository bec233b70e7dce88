"""A class's key in the order of marking: one question at a time, with a row for each paper."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

from derivations.engine import is_written_out, parse, to_text

from ..document import (
    Block,
    Document,
    Formula,
    Mistake,
    NamedValue,
    Paragraph,
    Problem,
    Prose,
    Styled,
    Table,
    Text,
    as_letters,
    plain_text,
)
from ..errors import Location
from ..phrases import points
from ..settings import Settings
from . import exam_files

_LETTERS_ACROSS = 84  # of a table in 10 pt type, with the gaps between its columns
_SUBTITLE = " (key by question)"
_GAP, _WIDEST = 3, 34
_ROWS_AT_A_TIME = 300  # which bounds the memory that an engine takes

Cell = tuple[str, str]  # a formula and its value, as they are typed, which takes little memory


@dataclass(frozen=True)
class Entry:
    """One paper's problem or part."""

    question: tuple[Location | None, str]  # the same on every paper, whatever its number there
    label: str
    title: Prose
    points: Decimal | None
    owner: exam_files.Row
    drawn: tuple[Cell, ...]
    results: tuple[Cell, ...]
    answer: str
    is_formula: bool  # whether the answer is one
    mistakes: tuple[tuple[Prose, str], ...]


def entries(key: Document) -> list[Entry]:
    def entry(problem: Problem, part: Problem) -> Entry:
        letter = "" if part is problem else part.label
        answer = exam_files.answer_text(part)
        formula = part.answer and part.answer.formula
        return Entry(
            (problem.source, letter),
            problem.label + letter,
            (*problem.title, Text(": "), *part.title) if letter and part.title else problem.title,
            part.points,
            exam_files.owner(key),
            _cells(part.working.drawn),
            _cells(part.working.results),
            answer,
            bool(formula and to_text(formula) == answer and not is_written_out(formula)),
            tuple((each.sentence, _wrong_value(each)) for each in part.working.mistakes),
        )

    return [
        entry(problem, part)
        for problem in key.problems
        for part in (problem, *problem.parts)
        if problem.label and (not part.parts or part.answer or part.working.results)
    ]


def _cells(values: Sequence[NamedValue]) -> tuple[Cell, ...]:
    return tuple((to_text(name), to_text(value)) for name, value in values)


def _wrong_value(mistake: Mistake) -> str:
    value = to_text(mistake.shown) if mistake.shown else "undefined"
    return f"{value} (right)" if mistake.is_right else value


def by_question(papers: Sequence[Sequence[Entry]]) -> list[list[Entry]]:
    """A bank's problem comes where it first stands on any paper."""
    questions: dict[object, list[Entry]] = {}
    first_place: dict[object, int] = {}
    for entry in (entry for paper in papers for entry in paper):
        questions.setdefault(entry.question, []).append(entry)
        number = int(entry.label.removesuffix(entry.question[1]))
        first_place[entry.question[0]] = min(number, first_place.get(entry.question[0], number))
    return sorted(questions.values(), key=lambda rows: first_place[rows[0].question[0]])


def as_csv(questions: Sequence[Sequence[Entry]]) -> bytes:
    def listed(cells: Sequence[Cell]) -> str:
        return "; ".join(f"{name} = {value}" for name, value in cells)

    return exam_files.as_csv(
        [
            [
                ("question", each.label),
                ("title", as_letters(each.title)),
                *each.owner,
                ("points", "" if each.points is None else f"{each.points.normalize():f}"),
                ("drawn", listed(each.drawn)),
                ("results", listed(each.results)),
                ("answer", each.answer),
                *(
                    cell
                    for n, (words, value) in enumerate(each.mistakes, 1)
                    for cell in ((f"mistake {n}", value), (f"feedback {n}", as_letters(words)))
                ),
            ]
            for rows in questions
            for each in rows
        ]
    )


def as_documents(questions: Sequence[Sequence[Entry]], key: Document) -> Iterator[Document]:
    """Parts of one PDF, with the title and the settings of a paper's key."""
    settings: Settings = replace(key.settings, font_size=10)
    problems: list[Problem] = []
    name, title, rows = f"{key.name}-marking", f"{key.title}{_SUBTITLE}", 0
    heading = key.heading and (*key.heading, Text(_SUBTITLE))
    for number, question in enumerate(questions, 1):
        for start in range(0, len(question), _ROWS_AT_A_TIME):
            problems.append(_problem(question[start : start + _ROWS_AT_A_TIME]))
            rows += sum(
                len(block.rows) for block in problems[-1].blocks if isinstance(block, Table)
            )
            is_last = number == len(questions) and start + _ROWS_AT_A_TIME >= len(question)
            if is_last or rows >= _ROWS_AT_A_TIME * 0.7:
                yield Document(name, title, settings, (), (*problems,), True, heading=heading)
                problems, rows = [], 0


def _problem(rows: Sequence[Entry]) -> Problem:
    first, labels = rows[0], sorted({row.label for row in rows}, key=lambda x: (len(x), x))
    label, columns = " or ".join(labels), list(_columns(rows))
    if labels[1:]:
        columns.insert(0, _Column((Text("Question"),), [row.label for row in rows]))
    owners = [_owner(row) for row in rows]
    if rows[1:] and all(len({*column.cells}) == 1 for column in columns):
        owners = ["Every paper"]
    notes = [
        Paragraph((Styled("emphasis", (Text(f"Mistake {number}: "),)), *words))
        for number, (words, _) in enumerate(first.mistakes, 1)
    ]
    tables: list[Block] = [*_tables(_Column((Text(f"Paper (for {label})"),), owners), columns)]
    blocks = (*notes, *(tables or [Paragraph((Text("See the solution in any paper's key."),))]))
    worth = () if first.points is None else (Text(f" ({points(first.points)})"),)
    return Problem(label, (*first.title, *worth), blocks)


@dataclass(frozen=True)
class _Column:
    heading: Prose
    cells: list[str]
    is_formula: bool = False

    @property
    def letters(self) -> int:
        return _GAP + min(
            _WIDEST, max(len(plain_text(self.heading)) * 2 // 3, *map(len, self.cells))
        )

    def printed(self, row: int) -> Prose:
        if self.is_formula and self.cells[row]:
            return (Formula(parse(self.cells[row])),)
        # As text, since an engine takes far longer over thousands of formulas.
        return (Text(self.cells[row].replace("-", "−") or "–"),)


def _columns(rows: Sequence[Entry]) -> Iterator[_Column]:
    named: dict[tuple[str, int], list[str]] = {}
    for position, row in enumerate(rows):
        seen: Counter[str] = Counter()
        for name, value in (*row.drawn, *row.results):
            seen[name] += 1
            named.setdefault((name, seen[name]), [""] * len(rows))[position] = value
    yield from (_Column((Formula(parse(name)),), cells) for (name, _), cells in named.items())
    if any(row.answer for row in rows):
        is_formula = all(row.is_formula for row in rows)
        yield _Column((Styled("strong", (Text("Answer"),)),), [r.answer for r in rows], is_formula)
    for number in range(len(rows[0].mistakes)):
        yield _Column((Text(f"Mistake {number + 1}"),), [row.mistakes[number][1] for row in rows])


def _tables(owners: _Column, columns: Sequence[_Column]) -> Iterator[Table]:
    """As many as it takes to fit the columns across the page."""
    groups: list[list[_Column]] = []
    for column in columns:
        if not groups or sum(x.letters for x in (owners, *groups[-1], column)) > _LETTERS_ACROSS:
            groups.append([])
        groups[-1].append(column)
    for group in groups:
        rows = (
            ((Text(owner),), *(column.printed(row) for column in group))
            for row, owner in enumerate(owners.cells)
        )
        header = (owners.heading, *(column.heading for column in group))
        yield Table(
            header, tuple(rows), tuple("right" if n else "left" for n in range(len(header)))
        )


def _owner(entry: Entry) -> str:
    return " · ".join(value for heading, value in entry.owner if value and heading != "paper")
