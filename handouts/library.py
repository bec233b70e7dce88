"""`build` and `check`, and the two courses that they and the commands of those names take."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

from .errors import Complaint, as_input_errors
from .formats import Files
from .pipeline import fingerprints, notices, output
from .pipeline.findings import Finding, Tally
from .pipeline.manifest import Manifest
from .pipeline.request import (
    DEFAULT_SEED,
    AnyPath,
    EngineChoice,
    Request,
    Sheets,
    Source,
    read_paths,
)


@dataclass(frozen=True, repr=False)
class Result:
    """True if the command would exit with 0. It prints as what the command would say."""

    steps: list[Finding]
    notices: list[str]  # the warnings, how a class list was read, what became of earlier files
    _passes: bool
    _words: str
    # Of a build in memory: the files of each output folder, by their paths in that folder.
    students: Files = field(default_factory=dict)  # safe to publish whole
    papers: Files = field(default_factory=dict)  # each for one student
    solutions: Files = field(default_factory=dict)

    def __bool__(self) -> bool:
        return self._passes

    def __repr__(self) -> str:
        return self._words


def build(
    sheets: Sheets = None,
    *,
    engine: EngineChoice = "auto",
    format: str | Iterable[str] | None = None,
    variants: int | None = None,
    students: AnyPath | None = None,
    seed: str | int = DEFAULT_SEED,
    strict: bool = False,
    audit: bool = False,
    out: AnyPath | None = None,
    prune: bool = False,
    course: bool = False,
) -> Result:
    """Prove sheets and build them: in memory, or into the folder `out`.

    `sheets` is a path, several paths, or a mapping of paths to the texts that stand in for those
    files. With none, the lecture is built. The options are the command's flags.

    The result is false if a step does not pass, and bad input raises `InputError`. Either way,
    the earlier output stays as it was.
    """
    with as_input_errors():
        if prune and out is None:
            raise Complaint("`prune` removes files from a folder. Name it with `out`.")
        request = Request(
            sheets,
            engine,
            format,
            variants,
            students,
            seed,
            strict,
            audit,
            out,
            prune,
            course=course,
        )
        files: Files = {}
        tally, outcome = in_memory(request, files.update) if out is None else in_folder(request)
    result = _result(request, tally, outcome)
    for path in sorted(files):
        folder, _, name = path.partition("/")
        getattr(result, folder)[name] = files[path]
    return result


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
    course: bool = False,
) -> Result:
    """Do all that `build` does with the same options, but keep no file."""
    with as_input_errors():
        request = Request(
            sheets, engine, format, variants, students, seed, strict, audit, course=course
        )
        tally, _ = in_memory(request)
    return _result(request, tally)


def proofread(paths: AnyPath | Iterable[AnyPath], *, given: str | Iterable[str] = ()) -> Result:
    """Check every step of some notes: files, or folders of them.

    The result is false if a step is refuted. A file that cannot be read is among its `notices`.
    """
    from .proofreading.book import Book

    with as_input_errors():
        lines = given.splitlines() if isinstance(given, str) else given
        book = Book(read_paths(paths), lines)
        steps: list[Finding] = [remark for part in book.parts() for remark in part.remarks]
    findings = [str(step) for step in steps if step.status == "refuted"]
    told = [*map(str, (*book.faults, *book.faults.warnings))]
    return Result(steps, told, not findings, "\n".join([*told, *findings, str(book)]))


def _result(request: Request, tally: Tally, *outcome: str) -> Result:
    told = [*request.notices, *map(str, tally.warnings)]
    words = "\n".join([*request.notices, str(tally), *outcome])
    return Result(tally.steps, told, not tally.objection(request.strict), words)


def in_memory(
    request: Request, keep: Callable[[Files], None] = lambda files: None
) -> tuple[Tally, str]:
    """As a build into an empty folder, but `keep` is given the files. Says what came of it."""
    from tempfile import TemporaryDirectory

    from .pipeline.jobs import Work

    manifest = Manifest(request.out)
    manifest.refuse_shared_names(request.sources)
    with TemporaryDirectory(prefix="handouts-") as pictures, Work(request) as work:
        tally = work.prove(request.sources)
        if not tally.objection(request.strict):
            manifest.records = work.write(manifest, keep, Path(pictures))
    return tally, notices.outcome(request, tally, manifest)


def in_folder(request: Request, may_skip: bool = False) -> tuple[Tally, str]:
    """Proves and writes the sheets, and only then touches the output. Says what came of it."""
    start = time.time()
    manifest = output.settled_manifest(request)
    manifest.refuse_shared_names(request.sources)
    current = [s for s in request.sources if may_skip and manifest.has_current(s, request)]
    stale = [source for source in request.sources if source not in current]
    tally = sum(map(manifest.tally, current), Tally())
    must_prune = request.prune and notices.lost_sheets(request, manifest)
    if stale or must_prune or not manifest.has_shared_files(request):
        tally, manifest = _rebuild(request, stale, tally, start)
    outcome = notices.outcome(request, tally, manifest, unchanged=len(current))
    if tally.objection(request.strict):
        return tally, outcome
    for name, record in notices.lost_sheets(request, manifest).items():
        request.say(notices.reminder(name, record, manifest))
    return tally, f"{outcome}\n{notices.whereabouts(request, manifest)}"


def _rebuild(
    request: Request, stale: list[Source], known: Tally, start: float
) -> tuple[Tally, Manifest]:
    """`known` is the tally of the other sheets, and `start` is when the build began."""
    # Imported here, so that a build with nothing to do loads no parser, prover or writer.
    from .pipeline.jobs import Work

    with Work(request) as work:
        tally = known + work.prove(stale)
        if tally.objection(request.strict):
            return tally, Manifest(request.out)
        # The workers stop here, so that none is still drawing when another build takes its turn.
        with output.staging_for(request) as staging, work:
            # Read again: another build may have finished while this one was proving.
            before = Manifest.read(request.out)
            pruned = notices.lost_sheets(request, before) if request.prune else {}
            kept = replace(
                before, records={n: r for n, r in before.records.items() if n not in pruned}
            )
            records = work.write(kept, staging.add, staging.pictures, request.is_lecture)
            for sheet in work.sheets:
                if fingerprints.changed_since(start, sheet.inputs):
                    records[sheet.source.key] = records[sheet.source.key].distrusted()
            after = output.install(before, records, staging, request.say)
    for name, record in pruned.items():
        request.say(notices.receipt(name, record, after))
    for notice in notices.replacements(request, before, after):
        request.say(notice)
    return tally, after
