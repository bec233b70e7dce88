"""Builds what is out of date; or, for `check`, goes as far without touching the output."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from ..errors import refusal
from . import extras, fingerprints, freshness, leftovers, replacements
from .checked_sheets import CheckedSheet, check_all
from .installing import install
from .jobs import Plan
from .manifest import Manifest, Record
from .request import Request, Source
from .staging import Staged, Staging, staging_in, temporary_staging
from .tally import NotProved, Tally
from .workers import Workers


def rebuild(
    request: Request,
    stale: Sequence[Source],
    known: Tally,
    start: float,
    say: Callable[[str], None],
) -> tuple[Manifest, Tally]:
    """`known` is the tally of the other sheets, and `start` is when the build began."""
    with Workers() as workers:
        sheets = check_all(stale, request, workers)
        tally = sum((sheet.tally() for sheet in sheets), known)
        if not tally.passes(request.strict):
            raise NotProved(tally)
        # The workers stop here, so that none is still writing when the staging folder goes.
        with staging_in(request.out, say) as staging, workers:
            # Read again: another build may have finished while this one was proving.
            before = Manifest.read(request.out)
            pruned = leftovers.of_lost_sheets(request, before) if request.prune else {}
            kept = {name: record for name, record in before.records.items() if name not in pruned}
            manifest = replace(before, records=kept)
            plans = _plans(request, sheets, manifest, staging)
            # The figures go last: they are many small jobs, which keep every core busy to the end.
            plans += extras.figure_plans(manifest, staging) if request.sources[0].is_lecture else []
            records, staged = _render(plans, request, sheets, staging, workers)
            for sheet in sheets:
                if fingerprints.changed_since(start, sheet.inputs):
                    records[sheet.name] = records[sheet.name].distrusted()
            _refuse_shared_files(kept | records, request.out)
            after = install(before, kept | records, staged, staging, say)
    for name, record in pruned.items():
        say(leftovers.receipt(name, record, after))
    for notice in replacements.notices(request, before, after):
        say(notice)
    return after, tally


def rehearse(request: Request, quietly: bool) -> tuple[list[CheckedSheet], Tally]:
    """Raises what a build into an empty folder would, but leaves the tally to the caller."""
    empty = Manifest(request.out)
    freshness.refuse_shared_names(request.sources, empty)
    with temporary_staging() as staging, Workers() as workers:
        workers.shows_progress = not quietly
        sheets = check_all(request.sources, request, workers)
        tally = sum((sheet.tally() for sheet in sheets), Tally())
        if tally.passes(request.strict):
            plans = _plans(request, sheets, empty, staging)
            records, _ = _render(plans, request, sheets, staging, workers)
            _refuse_shared_files(records, request.out)
    return sheets, tally


def _plans(
    request: Request, sheets: Sequence[CheckedSheet], manifest: Manifest, staging: Staging
) -> list[Plan]:
    plans = [sheet.plan(request, manifest, staging) for sheet in sheets]
    planned = replace(manifest, records=manifest.records | {p.name: p.record for p in plans})
    first = request.sources[0]
    settings = (sheets[0] if sheets and sheets[0].source == first else first.read()).settings
    return [*extras.index_plans(planned, settings, staging), *plans]


def _render(
    plans: Sequence[Plan],
    request: Request,
    sheets: Sequence[CheckedSheet],
    staging: Staging,
    workers: Workers,
) -> tuple[dict[str, Record], Staged]:
    """Each plan's record, with its files and the engines that were used; and all the files."""
    workers.may_share = not any(sheet.drafts[0].solutions.is_heavy for sheet in sheets)
    exams = {sheet.name: sheet for sheet in sheets if request.is_exam}
    records, staged = {}, Staged()
    for plan, results in zip(plans, workers.run("Writing", [p.jobs for p in plans]), strict=True):
        made = dict(item for result in results for item in result.files.items())
        if plan.name in exams:
            made |= exams[plan.name].class_files(made, staging)
        engines = sorted({result.engine for result in results} - {"none"})
        files = sorted({*plan.record.files, *made})
        records[plan.name] = replace(plan.record, engines=engines, files=files)
        staged |= made
    return records, staged


def _refuse_shared_files(records: dict[str, Record], out: Path) -> None:
    """As between quiz.md's slides and quiz-slides.md. Only pictures and assets may be shared."""
    owners: dict[str, str] = {}
    for name, record in records.items():
        for path in (path for path in record.files if path.count("/") == 1):
            if (other := owners.setdefault(path.casefold(), name)) != name:
                message = f"Both `{other}` and `{name}` would write this file. Rename one of them."
                raise refusal(out / path, message)
