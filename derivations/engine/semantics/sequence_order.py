"""Each term of a sequence must follow from terms before it, and the first ones from the starts."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter

from ..syntax.errors import FormulaError
from ..syntax.source import to_text
from ..syntax.tree import Definition
from .places import distance, linear, shifted
from .recurrences import bound_name
from .terms import Head, Term, substitute, written


@dataclass(frozen=True)
class Line:
    """A start or a rule, once it is read."""

    typed: Definition
    place: Term
    body: Term

    def uses(self, names: Sequence[str]) -> Iterator[tuple[str, list[int | None]]]:
        """Each term of these sequences, by its offset, or by those at the two ends of its sum."""
        parts = list(self.body.walk())
        ranges = {p.parts[1]: p.parts[2:] for p in parts if p.head in (Head.SUM, Head.PRODUCT)}
        for part in parts:
            if part.head == Head.ENTRY and part.name in map(bound_name, names):
                place, form = part.parts[0], linear(part.parts[0]) or {}
                ends = [place]
                if index := next((each for each in form if each in ranges), None):
                    ends = [substitute(place, {index.name: end}) for end in ranges[index]]
                    ends = ends if form[index] > 0 else ends[::-1]
                yield written(part.name), [distance(end, self.place) for end in ends]


def direction_of(rules: Mapping[str, Line]) -> int:
    """1 if the rules read earlier terms, -1 if they read later ones, and 0 if neither."""
    uses = (offsets for rule in rules.values() for _, offsets in rule.uses(list(rules)))
    offset = next((offset for offsets in uses for offset in offsets if offset), 0)
    return (offset < 0) - (offset > 0)


def used_in_same_step(
    direction: int, starts: Mapping[str, Sequence[Line]], rules: Mapping[str, Line]
) -> dict[str, set[str]]:
    """For each sequence, those whose term at the same place it needs. Refuses a wrong order."""
    same_step: dict[str, set[str]] = {name: set() for name in rules}
    for name, rule in rules.items():
        for line in (*starts[name], rule):
            for used, offsets in line.uses(list(rules)):
                nearest = offsets[-1 if direction > 0 else 0]
                if nearest is None or nearest * direction > 0:
                    raise FormulaError(
                        f"`{to_text(line.typed.target)}` must follow from terms of `{used}` a "
                        "fixed number of places before it, or all after it if it runs backwards.",
                        line.typed.place,
                    )
                same_step[name] |= set() if nearest else {used}
                if line is rule and len(offsets) == 1:
                    needed = shifted(starts[name][-1].place, direction + nearest)
                    _require_start(rule, needed, starts[used][0], direction)
    try:
        for name in TopologicalSorter(same_step).static_order():
            same_step[name] = same_step[name].union(*(same_step[n] for n in same_step[name]))
    except CycleError as cycle:
        raise circular([rules[name].typed for name in reversed(cycle.args[1])]) from None
    return same_step


def _require_start(rule: Line, needed: Term, first: Line, direction: int) -> None:
    if (distance(needed, first.place) or 0) * direction < 0:
        raise FormulaError(
            f"This rule reaches past the start, `{to_text(first.typed.target)}`. "
            "Give one more starting term.",
            rule.typed.place,
        )


def circular(lines: Sequence[Definition]) -> FormulaError:
    path = [to_text(line.target) for line in lines]
    message = f"`{path[0]}` is defined in terms of itself: {' -> '.join(path)}."
    return FormulaError(message, lines[0].place)
