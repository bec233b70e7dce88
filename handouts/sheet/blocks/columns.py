"""The `columns` block: vectors and matrices from the columns of a file."""

from __future__ import annotations

import math
import re
from typing import TYPE_CHECKING

from derivations.engine import MAX_ENTRIES_SHOWN, Definition, Name, Node, Tuple, from_python, parse

from ...errors import Complaint, Fault, InputError, refusal, unknown
from ..markup import Entry, Fence, FencedBlock

if TYPE_CHECKING:
    from pathlib import Path

    from derivations.scores import Integers

    from ...evaluation.columns import Column

MAX_MEGABYTES = 5
_SUMMARY = re.compile(r"(?i)(grand )?totals?:?|sum:?|mean:?|average:?")


class ColumnsBlock(FencedBlock):
    name = "columns"
    holds_prose = False
    declares_names = True

    @classmethod
    def read(cls, fence: Fence) -> None:
        from ...evaluation.columns import read_columns
        from ...inputs.tables import read_table

        entries = fence.entries([line.partition(":")[0].strip() for line, _ in fence.lines()])
        if "file" not in entries or not entries.keys() - {"file", "rows"}:
            raise Complaint("Name a file and then its columns: `file: homes.csv` and `x: Area`.")
        path = fence.find(entries.pop("file")[0])
        numbers, columns = read_columns(table := read_table(path, MAX_MEGABYTES))
        last, cells = [*table.rows()][-1]
        if "rows" not in entries and any(map(_SUMMARY.fullmatch, cells)):
            advice = f"Remove it, or write `rows: 1..{len(numbers) - 1}`."
            raise refusal(path, f"Row {last} seems to sum up the others. {advice}", last)
        rows = _rows(entries.pop("rows", None), len(numbers))
        for name, (text, location) in entries.items():
            with fence.faults.catching(location):
                if not isinstance(target := parse(name, location.line), Name):
                    raise Complaint("A column's vector has a plain name, as in `x: Area`.")
                vectors = [_vector(each, rows, numbers, path) for each in _named(text, columns)]
                body = tuple(map(Tuple, zip(*vectors, strict=True))) if vectors[1:] else vectors[0]
                fence.passage.given.append(Definition(target, Tuple(body), place=target.place))


def _rows(entry: Entry | None, count: int) -> range:
    """Positions from 0."""
    rows = range(count)
    if entry:
        ends = re.fullmatch(r"([1-9]\d{0,8}) *\.\. *(\d{1,9})", entry[0])
        if not ends or int(ends[2]) > count:
            raise InputError(Fault(entry[1], f"Write rows as `1..8`. The file has {count:,}."))
        rows = range(int(ends[1]) - 1, int(ends[2]))
    if not 2 <= len(rows) <= MAX_ENTRIES_SHOWN:
        raise Complaint(
            f"A vector has from 2 to {MAX_ENTRIES_SHOWN} entries, not {len(rows):,}. "
            "Choose some rows, as in `rows: 1..8`."
        )
    return rows


def _named(text: str, columns: list[Column]) -> list[Column]:
    """One column, or several with commas between them."""
    known = {each.name.casefold(): each for each in columns} | {x.name: x for x in columns}
    names = [text] if text.casefold() in known else [each.strip() for each in text.split(",")]
    for name in names:
        if name.casefold() not in known:
            raise Complaint(unknown("column", name, [each.name for each in columns][:20]))
    return [known.get(name) or known[name.casefold()] for name in names]


def _vector(column: Column, rows: range, numbers: Integers, path: Path) -> tuple[Node, ...]:
    if faults := column.faults_of_commas(path):
        raise InputError(*faults)
    for row in (numbers[k] for k in rows if math.isnan(column.values[k])):
        message = f'Row {row}, column "{column.name}" has no number. Fill it in, or use `rows:`.'
        raise refusal(path, message, int(row))
    values = map(float, column.values[rows.start : rows.stop])
    return tuple(from_python(int(v) if v.is_integer() and abs(v) < 1e15 else v) for v in values)
