"""What the checker found, counted and put into words."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from ..wording import counted

if TYPE_CHECKING:
    from ..errors import Fault
    from ..sheet import CheckedStep


@dataclass(frozen=True)
class Doubt:
    """A step that is not proved, or a warning, whose words stand in for the claim."""

    file: str
    line: int
    status: str
    claim: str
    message: str

    def __str__(self) -> str:
        heading = f"{self.file}:{self.line}: {self.status}: {self.claim}"
        return f"{heading}\n    {self.message}" if self.status == "refuted" else heading


@dataclass
class Tally:
    """Counts of steps by status, and the first doubt of each status on each line."""

    counts: Counter[str] = field(default_factory=Counter)
    doubts: list[Doubt] = field(default_factory=list)
    warnings: list[Doubt] = field(default_factory=list)  # these never stop a build

    @classmethod
    def of(cls, steps: Iterable[CheckedStep], warnings: Iterable[Fault] = ()) -> Tally:
        """A step or a warning that several papers share counts once."""
        distinct = {(str(step.file), step.line, step.claim, step.status): step for step in steps}
        doubts: dict[tuple[str, int, str], Doubt] = {}
        for (file, line, claim, status), step in distinct.items():
            if status != "proved":
                doubt = Doubt(file, line, status, claim, step.message)
                doubts.setdefault((file, line, status), doubt)
        counts = Counter(step.status for step in distinct.values())
        placed = {
            (str(w.location.file), w.location.line or 0, w.message) for w in warnings if w.location
        }
        return cls(
            Counter[str](counts),
            [doubts[place] for place in sorted(doubts)],
            [Doubt(file, line, "warning", words, "") for file, line, words in sorted(placed)],
        )

    def __add__(self, other: Tally) -> Tally:
        return Tally(
            self.counts + other.counts, self.doubts + other.doubts, self.warnings + other.warnings
        )

    def passes(self, strict: bool) -> bool:
        return not (self.doubts if strict else self.counts["refuted"])

    def __str__(self) -> str:
        return "\n".join([*map(str, self.warnings), self._of_steps()])

    def _of_steps(self) -> str:
        total = self.counts.total()
        if not total:
            return "There are no steps to prove."
        others = sorted(self.counts.keys() - {"proved"})
        rest = "".join(f", {self.counts[status]:,} {status}" for status in others)
        heading = f"{self.counts['proved']:,} of {counted(total, 'step')} proved{rest}"
        return "\n  ".join([heading + (":" if self.doubts else "."), *map(str, self.doubts)])


class NotProved(Exception):
    """A step is refuted, or under `--strict` is anything but proved."""

    def __init__(self, tally: Tally) -> None:
        super().__init__(tally)
        self.tally = tally
