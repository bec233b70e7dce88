"""What the checker found, counted and put into words."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from ..wording import counted

if TYPE_CHECKING:
    from ..errors import Fault
    from ..sheet import CheckedStep

_FATAL = ("refuted", "disputed")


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
        return f"{heading}\n    {self.message}" if self.status in _FATAL else heading


@dataclass
class Tally:
    """Counts of steps by status, and the first doubt of each status on each line."""

    counts: Counter[str] = field(default_factory=Counter)
    doubts: list[Doubt] = field(default_factory=list)
    warnings: list[Doubt] = field(default_factory=list)  # these never stop a build
    audits: Counter[str] = field(default_factory=Counter)  # of proved and disputed steps

    @classmethod
    def of(cls, steps: Sequence[CheckedStep], warnings: Iterable[Fault] = ()) -> Tally:
        """A warning that several papers share is told once."""
        doubts: dict[tuple[str, int, str], Doubt] = {}
        for step in steps:
            if step.status != "proved":
                status = "disputed" if step.audit == "disputed" else step.status
                doubt = Doubt(str(step.file), step.line, status, step.claim, step.message)
                doubts.setdefault((doubt.file, doubt.line, doubt.status), doubt)
        placed = {
            (str(w.location.file), w.location.line or 0, w.message) for w in warnings if w.location
        }
        return cls(
            Counter(step.status for step in steps),
            [doubts[place] for place in sorted(doubts)],
            [Doubt(file, line, "warning", words, "") for file, line, words in sorted(placed)],
            Counter(step.audit for step in steps if step.audit and step.status != "assumed"),
        )

    def __add__(self, other: Tally) -> Tally:
        return Tally(
            self.counts + other.counts,
            self.doubts + other.doubts,
            self.warnings + other.warnings,
            self.audits + other.audits,
        )

    def passes(self, strict: bool) -> bool:
        return not (self.doubts if strict else self.fatal)

    @property
    def fatal(self) -> list[str]:
        """The statuses here that stop any build."""
        return [status for status in _FATAL if any(d.status == status for d in self.doubts)]

    def __str__(self) -> str:
        return "\n".join([*map(str, self.warnings), self._of_steps(), *self._of_audits()])

    def _of_audits(self) -> Iterator[str]:
        if self.audits:
            symbolic, numeric, none, disputed = (
                self.audits[kind] for kind in ("symbolic", "numeric", "none", "disputed")
            )
            yield (
                f"SymPy confirmed {symbolic:,} symbolically, {numeric:,} numerically and "
                f"{none:,} not at all" + (f", and disputed {disputed:,}." if disputed else ".")
            )

    def _of_steps(self) -> str:
        total = self.counts.total()
        if not total:
            return "There are no steps to prove."
        others = sorted(self.counts.keys() - {"proved"})
        rest = "".join(f", {self.counts[status]:,} {status}" for status in others)
        heading = f"{self.counts['proved']:,} of {counted(total, 'step')} proved{rest}"
        return "\n  ".join([heading + (":" if self.doubts else "."), *map(str, self.doubts)])


class NotProved(Exception):
    """A step is refuted or disputed, or under `--strict` is anything but proved."""

    def __init__(self, tally: Tally) -> None:
        super().__init__(tally)
        self.tally = tally

    def __str__(self) -> str:
        fatal = self.tally.fatal
        reason = f"A step is {fatal[0]}" if fatal else "--strict needs proofs"
        return f"{self.tally}\n{reason}, so nothing was written."
