"""A build: skip what is current, prove the rest, render it, and only then touch the output."""

from __future__ import annotations

import time
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path

from ..errors import refusal
from ..wording import counted
from . import fingerprints, freshness, leftovers
from .freshness import INDEXES, LECTURE_FIGURES, record_name
from .manifest import Manifest
from .request import Request, Source
from .staging import turn_in
from .swapping import SWAP
from .tally import NotProved, Tally

_ENGINE_NAMES = {"latex": "pdflatex", "typst": "Typst"}


@dataclass(frozen=True)
class Summary:
    tally: Tally
    engines: list[str]
    folders: list[Path]
    sheets: int
    papers: int  # of each sheet; 0 unless they are for variants or students
    unchanged: int

    def __str__(self) -> str:
        built = counted(self.sheets, "sheet")
        if self.papers:
            built += f", {counted(self.papers, 'paper')}{' each' if self.sheets > 1 else ''}"
        if self.unchanged:
            built += f" ({'all' if self.unchanged == self.sheets else self.unchanged} up to date)"
        engines = " and ".join(_ENGINE_NAMES[engine] for engine in self.engines)
        return "\n".join(
            [
                str(self.tally),
                f"Built {built}, " + (f"with PDFs by {engines}." if engines else "with no PDFs."),
                f"Files are in {', '.join(map(str, self.folders))}.",
            ]
        )


def build(request: Request, say: Callable[[str], None]) -> Summary:
    """Raises InputError or NotProved, and then leaves the earlier output as it was."""
    start = time.time()
    if request.out.exists() and not request.out.is_dir():
        raise refusal(request.out, "This is a file, not a folder. Choose another --out.")
    with turn_in(request.out, say) if (request.out / SWAP).exists() else nullcontext():
        manifest = Manifest.read(request.out)
    freshness.refuse_shared_names(request.sources, manifest)
    # An audit leaves no trace in the output, so no earlier build can stand in for one.
    stale = [
        s
        for s in request.sources
        if request.audit or not freshness.is_current(s, request, manifest)
    ]
    current = [manifest.record(record_name(s)) for s in request.sources if s not in stale]
    tally = sum(map(manifest.tally, current), Tally())
    must_prune = request.prune and leftovers.of_lost_sheets(request, manifest)
    if stale or must_prune or not _extras_are_intact(request.sources, manifest):
        # Imported here, so that a build with nothing to do loads no parser, prover or writer.
        from .rebuilding import rebuild

        manifest, tally = rebuild(request, stale, tally, start, say)
    elif not tally.passes(request.strict):
        raise NotProved(tally)
    for name, record in leftovers.of_lost_sheets(request, manifest).items():
        say(leftovers.reminder(name, record, manifest))
    return _summary(request, manifest, tally, unchanged=len(current))


def _extras_are_intact(sources: tuple[Source, ...], manifest: Manifest) -> bool:
    figures = manifest.is_current(LECTURE_FIGURES, fingerprints.of_program())
    key = manifest.record(INDEXES).key
    return (
        bool(key) and manifest.is_current(INDEXES, key) and (figures or not sources[0].is_lecture)
    )


def _summary(request: Request, manifest: Manifest, tally: Tally, unchanged: int) -> Summary:
    records = [manifest.record(record_name(source)) for source in request.sources]
    figures = manifest.record(LECTURE_FIGURES).files if request.sources[0].is_lecture else []
    folders = [folder for record in records for folder, _, _ in record.documents]
    folders += [path.partition("/")[0] for path in figures]
    return Summary(
        tally=tally,
        engines=sorted({engine for record in records for engine in record.engines}),
        folders=[request.out / folder for folder in dict.fromkeys(folders)],
        sheets=len(records),
        papers=len(request.papers) if request.is_exam else 0,
        unchanged=unchanged,
    )
