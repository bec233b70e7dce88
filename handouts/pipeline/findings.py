"""What the checker found, counted and put into words."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

from ..errors import Fault
from ..phrases import counted

_FATAL = ("refuted", "disputed")


@dataclass(frozen=True)
class Finding:
    """A step of a sheet, and its verdict."""

    file: str
    line: int
    claim: str
    status: str
    message: str = ""  # why, if it is not proved
    counterexample: dict[str, str] | None = field(default=None, hash=False)
    audit: str | None = None
    paper: str | None = None  # for variants or students: one that has the step

    def __str__(self) -> str:
        heading = f"{self.file}:{self.line}: {self.status}: {self.claim}"
        return f"{heading}\n    {self.message}" if self.status in _FATAL else heading


@dataclass(frozen=True)
class Tally:
    """Counts of steps by status, and the first doubt of each status on each line."""

    counts: Counter[str] = field(default_factory=Counter)
    doubts: list[Finding] = field(default_factory=list)
    warnings: list[Finding] = field(default_factory=list)  # their words stand in for the claim
    steps: list[Finding] = field(default_factory=list)  # none for a sheet that was up to date

    @classmethod
    def of(cls, steps: list[Finding], warnings: Iterable[Fault]) -> Tally:
        """A warning that several papers share is told once."""
        doubts: dict[tuple[str, int, str], Finding] = {}
        for step in (step for step in steps if step.status != "proved"):
            doubt = replace(step, status="disputed") if step.audit == "disputed" else step
            doubts.setdefault((doubt.file, doubt.line, doubt.status), doubt)
        told = dict.fromkeys(warnings)
        placed = {(str(w.location.file), w.location.line or 0, w.words) for w in told if w.location}
        return cls(
            Counter(step.status for step in steps),
            [doubts[place] for place in sorted(doubts)],
            [Finding(*warning, "warning") for warning in sorted(placed)],
            steps,
        )

    def __add__(self, other: Tally) -> Tally:
        return Tally(**{name: own + getattr(other, name) for name, own in vars(self).items()})

    def objection(self, strict: bool) -> str:
        """Why no file may be written; nothing if every step passes."""
        for status in _FATAL:
            if any(doubt.status == status for doubt in self.doubts):
                return f"A step is {status}"
        return "--strict needs proofs" if strict and self.doubts else ""

    def __str__(self) -> str:
        return "\n".join([*map(str, self.warnings), self._of_steps(), *self._of_audits()])

    def _of_steps(self) -> str:
        if not (total := self.counts.total()):
            return "There are no steps to prove."
        others = sorted(self.counts.keys() - {"proved"})
        heading = f"{self.counts['proved']:,} of {counted(total, 'step')} proved"
        heading += "".join(f", {self.counts[status]:,} {status}" for status in others)
        return "\n  ".join([heading + (":" if others else "."), *map(str, self.doubts)])

    def _of_audits(self) -> Iterator[str]:
        if audits := Counter(s.audit for s in self.steps if s.audit and s.status != "assumed"):
            yield (
                f"SymPy confirmed {audits['symbolic']:,} symbolically, {audits['numeric']:,} "
                f"numerically and {audits['none']:,} not at all"
                + (f", and disputed {audits['disputed']:,}." if audits["disputed"] else ".")
            )
