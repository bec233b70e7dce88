"""`build` and `check`: all that the commands of those names do, but for printing."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from .errors import Complaint, Fault, InputError, refusing_files
from .formats import Files
from .pipeline import fingerprints, notices, output
from .pipeline.findings import Build, Finding, Findings
from .pipeline.manifest import FOLDERS, Manifest
from .pipeline.request import (
    DEFAULT_OUT,
    DEFAULT_SEED,
    AnyPath,
    EngineChoice,
    Request,
    Say,
    Sheets,
    Source,
    find_sources,
    read_engine,
    read_formats,
    read_path,
)

# What each sheet's papers showed: its steps and warnings.
Found = dict[Source, list[Finding]]


def build(
    sheets: Sheets = None,
    *,
    out: AnyPath | None = None,
    engine: EngineChoice = "auto",
    format: str | Iterable[str] | None = None,
    variants: int | None = None,
    students: AnyPath | None = None,
    seed: str | int = DEFAULT_SEED,
    strict: bool = False,
    audit: bool = False,
    prune: bool = False,
    parallel: bool = False,
    progress: bool = False,
    notify: Say | None = None,
) -> Build:
    """Prove sheets and build them: in memory, or into the folder `out`.

    `sheets` is a path, several paths, or a mapping of paths to the texts that stand in for those
    files. With none, the lecture is built. The options up to `prune` are the command's flags.
    `parallel` uses a process for each core, so a script then needs its `__main__` guard.
    `progress` is shown on standard error, and `notify` is called with each notice as it comes.

    The result is false if a step does not pass, and bad input raises `InputError`. Either way,
    the earlier output stays as it was.
    """
    with _as_input_errors():
        if prune and out is None:
            raise Complaint("`prune` removes files from a folder. Name it with `out`.")
        folder = DEFAULT_OUT if out is None else read_path(out)
        wanted = read_engine(engine), read_formats(format), str(seed), strict, audit
        request = Request(find_sources(sheets), folder, *wanted, parallel, progress, notify, prune)
        request.address(variants, students)
        if out is not None:
            return _update_folder(request)
        files: Files = {}
        findings, manifest = _in_memory(request, files.update, with_figures=request.is_lecture)
        folders: dict[str, Any] = {folder: {} for folder in FOLDERS}
        for path in sorted(files):
            name, _, inside = path.partition("/")
            folders[name][inside] = files[path]
        return Build(**vars(findings) | folders, outcome=notices.summary(request, manifest))


def check(
    sheets: Sheets = None,
    *,
    engine: EngineChoice = "auto",
    format: str | Iterable[str] | None = None,
    variants: int | None = None,
    students: AnyPath | None = None,
    seed: str | int = DEFAULT_SEED,
    strict: bool = False,
    audit: bool = False,
    parallel: bool = False,
    progress: bool = False,
    notify: Say | None = None,
) -> Findings:
    """Do all that `build` does with the same options, but keep no file. It uses no cache."""
    with _as_input_errors():
        wanted = read_engine(engine), read_formats(format), str(seed), strict, audit
        request = Request(find_sources(sheets), DEFAULT_OUT, *wanted, parallel, progress, notify)
        request.address(variants, students)
        return _in_memory(request, lambda files: None, with_figures=False)[0]


@contextmanager
def _as_input_errors() -> Iterator[None]:
    try:
        with refusing_files():
            yield
    except Complaint as complaint:
        raise InputError(Fault(None, str(complaint))) from None


def _in_memory(
    request: Request, keep: Callable[[Files], None], with_figures: bool
) -> tuple[Findings, Manifest]:
    """As a build into an empty folder, but `keep` is given the files."""
    from tempfile import TemporaryDirectory

    from .pipeline import plans
    from .pipeline.workers import Workers

    manifest = Manifest(request.out)
    manifest.refuse_shared_names(request.sources)
    with Workers(request.parallel, request.progress) as workers:
        sheets = plans.prove(request.sources, request, workers)
        if findings := _findings(request, {sheet.source: sheet.findings() for sheet in sheets}):
            with TemporaryDirectory(prefix="handouts-") as drawn, workers:
                manifest.records = plans.write(
                    sheets, request, manifest, workers, keep, Path(drawn), with_figures
                )
    return findings, manifest


def _update_folder(request: Request) -> Build:
    """Skips what is current, proves and writes the rest, and only then touches the output."""
    start = time.time()
    manifest = output.settled_manifest(request)
    manifest.refuse_shared_names(request.sources)
    # An audit leaves no trace in the output, so no earlier build can stand in for one.
    current = [s for s in request.sources if not request.audit and manifest.has_current(s, request)]
    found = {source: manifest.findings(source) for source in current}
    must_prune = request.prune and notices.lost_sheets(request, manifest)
    if len(current) < len(request.sources) or must_prune or not manifest.has_shared_files(request):
        found, manifest = _rebuild(request, found, start)
    if not (findings := _findings(request, found)):
        return Build(**vars(findings))
    for name, record in notices.lost_sheets(request, manifest).items():
        request.say(notices.reminder(name, record, manifest))
    told = notices.summary(request, manifest, len(current)), notices.whereabouts(request, manifest)
    return Build(**vars(findings), outcome="\n".join(told))


def _rebuild(request: Request, known: Found, start: float) -> tuple[Found, Manifest]:
    """Builds the sheets that are not `known`. `start` is when the build began."""
    # Imported here, so that a build with nothing to do loads no parser, prover or writer.
    from .pipeline import plans
    from .pipeline.workers import Workers

    with Workers(request.parallel, request.progress) as workers:
        sheets = plans.prove([s for s in request.sources if s not in known], request, workers)
        found = known | {sheet.source: sheet.findings() for sheet in sheets}
        if not _findings(request, found):
            return found, Manifest(request.out)
        # The workers stop here, so that none is still drawing when another build takes its turn.
        with output.staging_for(request) as staging, workers:
            # Read again: another build may have finished while this one was proving.
            before = Manifest.read(request.out)
            pruned = notices.lost_sheets(request, before) if request.prune else {}
            kept = replace(
                before, records={n: r for n, r in before.records.items() if n not in pruned}
            )
            records = plans.write(
                sheets, request, kept, workers, staging.add, staging.pictures, request.is_lecture
            )
            for sheet in sheets:
                if fingerprints.changed_since(start, sheet.inputs):
                    records[sheet.source.key] = records[sheet.source.key].distrusted()
            after = output.install(before, records, staging, request.say)
    for name, record in pruned.items():
        request.say(notices.receipt(name, record, after))
    for notice in notices.replacements(request, before, after):
        request.say(notice)
    return found, after


def _findings(request: Request, found: Found) -> Findings:
    every = [finding for source in request.sources for finding in found[source]]
    steps = [finding for finding in every if finding.status != "warning"]
    warnings = [finding for finding in every if finding.status == "warning"]
    return Findings(steps, warnings, request.notices, request.strict)
