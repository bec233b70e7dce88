"""`table values`: any of the sheet's formulas, at each value of one name or of two."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

from derivations.engine import (
    Call,
    Membership,
    Name,
    Node,
    Range,
    Relation,
    Set,
    Statement,
    from_python,
    literal,
    names_in,
    parse,
    parse_given,
    substitute,
    to_text,
)

from ..document import Blocks, Formula, Prose, Table
from ..errors import Complaint, Location
from ..settings import read_decimals
from .markup import Fence, as_prose
from .prose import Phrase, fill_phrase, read_reason
from .scope import Scope
from .values import MAX_EXAMPLES

MAX_COLUMNS = 12

Place = Mapping[str, Node]  # the values of the names that a table runs over


@dataclass(frozen=True)
class _Column:
    formula: Node
    heading: Phrase
    is_given: bool  # so it is filled in even where the table is blank
    location: Location


@dataclass(frozen=True)
class ValueTable:
    columns: tuple[_Column, ...]
    over: tuple[Membership, ...]
    decimals: int | None
    blank: bool

    @classmethod
    def read(cls, fence: Fence) -> Self:
        entries = fence.listed(["of", "show", "over", "decimals"], ["of", "show", "over"])
        columns, over, decimals = [], [], None
        for key, (text, location) in (
            (k, each) for k, listed in entries.items() for each in listed
        ):
            source, _, heading = (part.strip() for part in text.partition("#"))
            with fence.faults.catching(location):
                if key == "decimals":
                    decimals = read_decimals(source)
                elif key == "over":
                    over.append(_read_values(source, location))
                elif isinstance(formula := parse(source, location.line), Statement):
                    raise Complaint("A column is a formula, with no relation.")
                else:
                    words = read_reason(heading, location)
                    columns.append(_Column(formula, words, key == "show", location))
        if "of" not in entries:
            raise Complaint("Say what the table holds, as in `of: w[t]` and `over: t in 0..3`.")
        if over[2:] or (over[1:] and columns[1:]):
            raise Complaint("A table runs over one name, or over two with a single `of`.")
        if len(columns) > MAX_COLUMNS:
            raise Complaint(f"A table has at most {MAX_COLUMNS} columns of values.")
        columns.sort(key=lambda column: column.location.line or 0)
        return cls((*columns,), (*over,), decimals, "blank" in fence.options)

    def fill(self, scope: Scope) -> Blocks:
        names = [to_text(line.members[0]) for line in self.over]
        down, *across = [_values(line.domain, scope) for line in self.over] or [[]]
        if across:
            (column,), (u, v) = self.columns, names
            if len(across[0]) > MAX_COLUMNS:
                raise Complaint(f"A table has at most {MAX_COLUMNS} columns of values.")
            header = [self._heading(column, scope), *(_equal(v, y, scope) for y in across[0])]
            stubs = [_equal(u, x, scope) for x in down]
            cells = self._cells(column, [{u: x, v: y} for y in across[0] for x in down], scope)
            body = [stubs, *(cells[k : k + len(down)] for k in range(0, len(cells), len(down)))]
        else:
            places: list[Place] = [{names[0]: x} for x in down] or [{}]
            header = [*(_printed(Name(name), scope) for name in names)]
            header += [self._heading(column, scope) for column in self.columns]
            body = [[_printed(x, scope) for x in down]] if names else []
            body += [self._cells(column, places, scope) for column in self.columns]
        rows = tuple(zip(*body, strict=True))
        is_blank = self.blank and scope.for_students
        return (Table(tuple(header), rows, tuple("center" for _ in header), is_blank),)

    def _heading(self, column: _Column, scope: Scope) -> Prose:
        return fill_phrase(column.heading, scope) or _printed(column.formula, scope)

    def _cells(self, column: _Column, places: Sequence[Place], scope: Scope) -> list[Prose]:
        """If one value has to be rounded, they all are."""
        is_asked = self.blank and not column.is_given
        if is_asked and scope.for_students:
            return [() for _ in places]
        formulas = [_at(column.formula, place) for place in places]
        is_exact = self.decimals is None and all(map(scope.is_short, formulas))
        decimals = None if is_exact else scope.decimals(self.decimals)
        cells = []
        for formula, place in zip(formulas, places, strict=True):
            (value,) = scope.for_print(scope.value(formula, decimals))
            scope.prints(formula, decimals, key_only=is_asked or scope.in_solution)
            if is_asked or scope.in_solution:
                is_typed = place.keys() <= names_in(column.formula)
                name = substitute(column.formula, place) if is_typed else formula
                scope.findings.results.append((scope.for_print(name)[0], value))
            cells.append(as_prose([value]))
        return cells


def _read_values(text: str, location: Location) -> Membership:
    match parse_given(text, location.line):
        case Membership([Name()], Range() | Set()) as line:
            return line
    raise Complaint("Write a name and its values: `over: t in 0..3`, or `over: p in {0.1, 0.5}`.")


def _values(source: Node, scope: Scope) -> list[Node]:
    if isinstance(source, Set):
        values = [scope.value(x) if names_in(x) - {"pi"} else x for x in source.items]
    else:
        first, last = (literal(scope.value(end)) for end in source.children())
        if first is None or last is None or first % 1 or last % 1 or last < first:
            raise Complaint(f"`{to_text(source)}` must run from a whole number up to another.")
        values = list(map(from_python, range(int(first), int(last) + 1)[: MAX_EXAMPLES + 1]))
    if len(values) > MAX_EXAMPLES:
        raise Complaint(f"A table has at most {MAX_EXAMPLES} rows.")
    return values


def _at(formula: Node, place: Place) -> Node:
    """`Subs` reaches a name that only a definition uses."""
    for name, value in place.items():
        formula = Call("Subs", (formula, Name(name), value), place=formula.place)
    return formula


def _printed(formula: Node, scope: Scope) -> Prose:
    return (Formula(*scope.for_print(formula)),)


def _equal(name: str, value: Node, scope: Scope) -> Prose:
    return _printed(Relation((Name(name), value), ("=",)), scope)
