"""A sequence, unrolled from its starts as far as a formula reads it."""

from __future__ import annotations

from collections.abc import Callable, Collection

from .arrays import Unreadable, Value, entries
from .expressions import UNDEFINED

MAX_STEPS = 400


class Unrolling:
    """It runs either way. On the side where the rule reads a term that lies further out than the
    one which it defines, there are none."""

    def __init__(self, starts: Collection[int], step: Callable[[int], Value]) -> None:
        self._step = step
        self._reached = {-1: min(starts), 1: max(starts)}
        self._terms: dict[int, Value] = {}
        self._busy: set[int] = set()

    def term(self, place: int) -> Value:
        """One that is not a start."""
        way = 1 if place > self._reached[1] else -1
        if (steps := way * (place - self._reached[way])) > MAX_STEPS:
            raise Unreadable
        if steps > 0 and way not in self._busy:
            self._busy.add(way)
            try:
                for _ in range(steps):
                    self._extend(way)
            finally:
                self._busy.remove(way)
        return self._terms.get(place, UNDEFINED)

    def _extend(self, way: int) -> None:
        place = self._reached[way] + way
        entries(term := self._step(place))  # They are read now, while this side is busy.
        self._terms[place], self._reached[way] = term, place
