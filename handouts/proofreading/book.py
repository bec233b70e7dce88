"""Many files of notes, read a few at a time on every core."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from pathlib import Path

from derivations import FormulaError
from derivations.engine import Node, parse_given
from derivations.engine.tex import Macro

from ..errors import Complaint, Fault, Faults
from ..phrases import counted
from ..pipeline.workers import Workers, progress
from . import report
from .passage import SKIP, Remark, read
from .sources import Piece, Reader, files_in

DISPLAYS_AT_A_TIME = 80  # after so many, the next file or section is read without the ones before
_JOBS_AT_A_TIME = 96
_REASONS_SHOWN = 8


@dataclass(frozen=True)
class Part:
    remarks: list[Remark]
    faults: list[Fault]
    displays: int
    html: str


@dataclass
class Book:
    """Its parts are given as they are done, so nothing grows with the number of files."""

    paths: Sequence[Path]
    given: Iterable[str] = ()
    has_report: bool = False
    is_command: bool = False  # so it uses every core, and shows how far it is
    faults: Faults = field(default_factory=Faults)
    statuses: Counter[str] = field(default_factory=Counter)
    reasons: Counter[str] = field(default_factory=Counter)
    displays: int = 0

    def __post_init__(self) -> None:
        try:
            self._given = [parse_given(line) for line in self.given]
        except FormulaError as error:
            raise Complaint(f"A given line cannot be read. {error}") from None
        self._files = files_in(self.paths)
        if not self._files:
            raise Complaint("There are no .tex, .md, .qmd, .Rmd or .ipynb files there.")
        self._reader = Reader(self.faults)

    def parts(self, shows_progress: bool = False) -> Iterator[Part]:
        jobs, told = self._jobs(), 0
        label = "Proofreading" if shows_progress else None
        with (
            Workers(self.is_command, False) as workers,
            progress(label, len(self._files)) as advance,
        ):
            while batch := list(islice(jobs, _JOBS_AT_A_TIME)):
                for (_, files), part in zip(
                    batch, workers.results([job for job, _ in batch]), strict=True
                ):
                    assert isinstance(part, Part)
                    self._count(part)
                    yield part
                    for _ in range(min(files, len(self._files)) - told):
                        advance()
                        told += 1

    def _jobs(self) -> Iterator[tuple[partial[Part], int]]:
        """Each with the number of files that are done once it is."""
        reader = self._reader
        for path in (each for each in self._files if each.resolve() not in reader.done):
            for pieces, macros in _stretches(reader.pieces(path)):
                if self.has_report or any(piece.kind in ("display", "comment") for piece in pieces):
                    yield (
                        partial(_part, pieces, macros, self._given, self.has_report),
                        len(reader.done),
                    )

    def _count(self, part: Part) -> None:
        self.faults += part.faults
        self.displays += part.displays
        self.statuses.update(remark.status for remark in part.remarks)
        self.reasons.update(_kind_of(remark.reason) for remark in part.remarks if remark.reason)

    def __str__(self) -> str:
        counts, files = self.statuses, counted(len(self._reader.done), "file")
        wrong = counted(counts["refuted"], "wrong step") if counts["refuted"] else "No wrong step"
        lines = [
            f"{wrong} found in {counted(self.displays, 'display')} of {files}. "
            + ", ".join(f"{counts[x]:,} {x}" for x in ("proved", "tested", "skipped"))
            + "."
        ]
        common = self.reasons.most_common(_REASONS_SHOWN)
        if rest := self.reasons.total() - sum(count for _, count in common):
            common.append(("other reasons, which --json and --report give", rest))
        lines += ["A skipped step is not checked, and may be wrong:"] if common else []
        return "\n".join([*lines, *(f"{count:>7,}  {reason}" for reason, count in common)])


def _kind_of(reason: str) -> str:
    return "its notation is not read" if "`" in reason or "read" in reason.split() else reason


def _stretches(pieces: Iterable[Piece]) -> Iterator[tuple[list[Piece], dict[str, Macro]]]:
    """Each with the macros that were defined before it."""
    stretch: list[Piece] = []
    macros: dict[str, Macro] = {}
    displays = 0
    for piece in pieces:
        is_a_break = stretch and (piece.kind == "heading" or piece.file != stretch[-1].file)
        if is_a_break and displays >= DISPLAYS_AT_A_TIME:
            yield stretch, macros
            macros = macros | {each.text: each.macro for each in stretch if each.macro}
            stretch = [each for each in stretch if each.kind == "comment" and each.text != SKIP]
            displays = 0
        stretch.append(piece)
        displays += piece.kind == "display"
    yield stretch, macros


def _part(
    pieces: list[Piece], macros: dict[str, Macro], given: list[Node], has_report: bool
) -> Part:
    found = read(pieces, macros, given)
    html = report.part(pieces, macros, found.remarks) if has_report else ""
    remarks = [remark for each in found.remarks.values() for remark in each]
    return Part(remarks, found.faults, sum(x.kind == "display" for x in pieces), html)
