"""What a check or a build found, and how that is put into words."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from ..formats import Files
from ..wording import counted

_FATAL = ("refuted", "disputed")


@dataclass(frozen=True)
class Finding:
    """A step and its verdict; or a warning, which has the status `warning` and no claim."""

    file: str
    line: int
    claim: str
    status: str
    counterexample: dict[str, str] | None = field(default=None, hash=False)
    message: str = ""  # of a warning, or of a step that is not proved
    audit: str | None = None
    paper: str | None = None  # for variants or students: one that has the step

    @property
    def _label(self) -> str:
        return "disputed" if self.audit == "disputed" else self.status

    def __str__(self) -> str:
        heading = f"{self.file}:{self.line}: {self._label}: {self.claim or self.message}"
        return f"{heading}\n    {self.message}" if self._label in _FATAL else heading


@dataclass(frozen=True, repr=False)
class Findings:
    """True if the command would exit with 0. It iterates over the steps and prints as a summary."""

    steps: list[Finding]
    warnings: list[Finding]  # these never stop a build
    notices: list[str]  # how a class list was read, and what became of earlier files
    strict: bool

    def __bool__(self) -> bool:
        return not (self._doubts() if self.strict else self._fatal())

    def __iter__(self) -> Iterator[Finding]:
        return iter(self.steps)

    def __repr__(self) -> str:
        return "\n".join([*map(str, self.warnings), self._of_steps(), *self._of_audits()])

    def _doubts(self) -> list[Finding]:
        """Of the steps that are not proved, the first of each kind on each line."""
        files: dict[str, int] = {}
        doubts: dict[tuple[int, int, str], Finding] = {}
        for step in self.steps:
            if step.status != "proved":
                order = files.setdefault(step.file, len(files))
                doubts.setdefault((order, step.line, step._label), step)
        return [doubts[place] for place in sorted(doubts)]

    def _fatal(self) -> str | None:
        labels = {step._label for step in self.steps}
        return next((label for label in _FATAL if label in labels), None)

    def _of_steps(self) -> str:
        if not self.steps:
            return "There are no steps to prove."
        counts = Counter(step.status for step in self.steps)
        heading = f"{counts.pop('proved', 0):,} of {counted(len(self.steps), 'step')} proved"
        heading += "".join(f", {counts[status]:,} {status}" for status in sorted(counts))
        return "\n  ".join([heading + (":" if counts else "."), *map(str, self._doubts())])

    def _of_audits(self) -> Iterator[str]:
        if audits := Counter(s.audit for s in self.steps if s.audit and s.status != "assumed"):
            yield (
                f"SymPy confirmed {audits['symbolic']:,} symbolically, {audits['numeric']:,} "
                f"numerically and {audits['none']:,} not at all"
                + (f", and disputed {audits['disputed']:,}." if audits["disputed"] else ".")
            )


@dataclass(frozen=True, repr=False)
class Build(Findings):
    """The findings of a build, and what it made. One that is false has made nothing."""

    # If it was built in memory: the files of each output folder, by their paths in that folder.
    students: Files = field(default_factory=dict)  # safe to publish whole
    papers: Files = field(default_factory=dict)  # each for one student
    solutions: Files = field(default_factory=dict)
    figures: Files = field(default_factory=dict)  # the lecture's
    outcome: str = ""  # what was built and where, in words

    def __repr__(self) -> str:
        reason = f"A step is {self._fatal()}" if self._fatal() else "--strict needs proofs"
        outcome = self.outcome if self else f"{reason}, so nothing was written."
        return f"{super().__repr__()}\n{outcome}"
