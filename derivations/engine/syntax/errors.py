"""Errors that point at a spot in a formula."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches

_SHOWN_EITHER_SIDE = 60


@dataclass(frozen=True)
class Place:
    """The stretch `text[start:end]` of one line, and that line's number where it has one."""

    text: str
    start: int
    end: int
    line: int | None = None

    def pointer(self) -> str:
        """The line, with carets under the stretch."""
        skipped = max(0, self.start - _SHOWN_EITHER_SIDE)
        shown = self.text[skipped : self.start + _SHOWN_EITHER_SIDE].replace("\t", " ")
        width = max(1, min(self.end - self.start, _SHOWN_EITHER_SIDE))
        return f"    {shown}\n    {' ' * (self.start - skipped)}{'^' * width}"


class FormulaError(ValueError):
    """A formula or a `given` line that cannot be read."""

    def __init__(self, reason: str, place: Place | None = None) -> None:
        super().__init__(reason, place)
        self.reason = reason
        self.place = place

    def __str__(self) -> str:
        if self.place is None:
            return self.reason
        line = f"line {self.place.line}: " if self.place.line else ""
        return f"{line}{self.reason}\n{self.place.pointer()}"


class ShapeError(FormulaError):
    """Vectors or matrices that do not fit together."""


def did_you_mean(word: str, known: Iterable[str], likeness: float = 0.6) -> str:
    """' Did you mean `x`?' for the closest known word, or nothing."""
    by_lower_case = {name.lower(): name for name in known}
    close = get_close_matches(word.lower(), by_lower_case, n=1, cutoff=likeness)
    return f" Did you mean `{by_lower_case[close[0]]}`?" if close else ""
