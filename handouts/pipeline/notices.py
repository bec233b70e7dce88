"""What a build says of the files that it made, took away, or found left by a lost sheet."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path

from ..built_in import HOMES
from ..course import COURSE
from ..formats import ALWAYS_WRITTEN, DEFAULT_FORMATS
from ..phrases import command, counted, series
from .findings import Tally
from .manifest import FIGURES, PAPERS, SOLUTIONS, STUDENTS, Manifest, Record
from .request import DEFAULT_OUT, Request, find_sources

_MOST_NAMES = 3
_ENGINE_NAMES = {"latex": "pdflatex", "typst": "Typst"}


def outcome(request: Request, tally: Tally, manifest: Manifest, unchanged: int = 0) -> str:
    if objection := tally.objection(request.strict):
        return f"{objection}, so nothing was written."
    sheets = len(request.sources)
    built = counted(sheets, "sheet")
    if request.is_exam:
        built += f", {counted(len(request.papers), 'paper')}{' each' if sheets > 1 else ''}"
    if unchanged:
        built += f" ({'all' if unchanged == sheets else unchanged} up to date)"
    used = {engine for source in request.sources for engine in manifest.record(source.key).engines}
    engines = " and ".join(_ENGINE_NAMES[engine] for engine in sorted(used))
    return f"Built {built}, " + (f"with PDFs by {engines}." if engines else "with no PDFs.")


def whereabouts(request: Request, manifest: Manifest) -> str:
    records = [manifest.record(source.key) for source in request.sources]
    folders = [folder for record in records for folder, _, _ in record.documents]
    folders += [FIGURES] if request.is_lecture else []
    return f"Files are in {', '.join(str(request.out / f) for f in dict.fromkeys(folders))}."


def lost_sheets(request: Request, manifest: Manifest) -> dict[str, Record]:
    """Those renamed or deleted since they were built. One that is being built has only moved."""
    building = {source.key for source in request.sources}
    return {
        name: record
        for name, record in manifest.records.items()
        if name not in building and _is_lost(name, record, manifest)
    }


def reminder(name: str, record: Record, manifest: Manifest) -> str:
    return (
        f"{_sheet(name, record, manifest)} has been renamed, moved or deleted, but its files are "
        f"still in {_folders(record, manifest)}. To remove them, add --prune to this command."
    )


def receipt(name: str, record: Record, manifest: Manifest) -> str:
    files = counted(sum(path not in manifest.written for path in record.files), "file")
    return f"Removed {files} of {_sheet(name, record, manifest)} from {_folders(record, manifest)}."


def _is_lost(name: str, record: Record, manifest: Manifest) -> bool:
    if record.source in HOMES:
        return all(name != source.key for source in find_sources(None, course=True))
    # A sheet that was given as text never had a file, and is not among its own inputs.
    return record.source in record.inputs and not os.path.exists(manifest.locate(record.source))


def _sheet(name: str, record: Record, manifest: Manifest) -> str:
    if record.source in HOMES:
        return f"{record.source.capitalize()}'s `{name}`"
    return str(manifest.locate(record.source))


def _folders(record: Record, manifest: Manifest) -> str:
    folders = dict.fromkeys(manifest.out / folder for folder, _, _ in record.documents)
    return series(list(folders), len(folders))


def replacements(request: Request, before: Manifest, after: Manifest) -> Iterator[str]:
    """One for each earlier command whose work is gone. Editing a sheet calls for none."""
    lost: dict[tuple[str, ...], list[str]] = {}
    for name in (source.key for source in request.sources):
        if _lost_documents(name, before, after):
            lost.setdefault(_flags(before.record(name), before), []).append(name)
    for flags, names in lost.items():
        yield from (_loss(name, before, after) for name in names)
        sources = [after.record(name).source for name in names]
        sheets = [after.locate(source) for source in sources if source not in HOMES]
        flags = (*["--course"] * any(HOMES.get(x) == COURSE for x in sources), *flags)
        condition = _condition(before.record(names[0]), before)
        yield f"To get them back, {condition}:\n    {command(*sheets, *flags)}"


def _lost_documents(name: str, before: Manifest, after: Manifest) -> list[str]:
    """The names of those whose key is gone, or is different for a different request."""
    old, new = before.record(name), after.record(name)

    def differs(file: str) -> bool:
        path = f"{SOLUTIONS}/{file}"
        return before.written.get(path) != after.written.get(path)

    keys = _names(old, SOLUTIONS)
    if old.seed is None:  # then only the table of answers can show that the papers are others
        return keys if differs(f"{Path(old.source).stem}-answers.csv") else []
    if (old.seed, old.papers) == (new.seed, new.papers):
        return []
    return [key for key in keys if differs(f"{key}.tex")]


def _loss(name: str, before: Manifest, after: Manifest) -> str:
    old, new, out = before.record(name), after.record(name), after.out
    lost = _lost_documents(name, before, after)
    kept = {*_names(new, SOLUTIONS)}
    fate = "Removed" if kept.isdisjoint(lost) else "Replaced"
    if not _names(old, PAPERS):
        return f"{fate} {lost[0]} in {out / STUDENTS}, and its key."
    keys = "their keys" if len(lost) > 1 else "its key"
    loss = f"{fate} {counted(len(lost), 'paper')} in {out / PAPERS}, and {keys}: "
    loss += f"{series(lost, _MOST_NAMES)}."
    for public in _names(new, STUDENTS):
        loss += (
            f"\nWith no --students or --variants, {public} is now in {out / STUDENTS}. "
            "If it is still an exam, do not publish that folder."
        )
    return loss


def _condition(record: Record, manifest: Manifest) -> str:
    if record.seed is None:
        return "fill in what that build did not record (the default seed is 0), and run"
    class_list = f" and {manifest.locate(record.class_list)}" if record.class_list else ""
    return f"run this with the sheet{class_list} as {'they were' if class_list else 'it was'} then"


def _flags(record: Record, manifest: Manifest) -> tuple[str, ...]:
    flags = []
    if record.class_list:
        flags += ["--students", str(manifest.locate(record.class_list))]
    elif count := len(_names(record, PAPERS)):
        is_numbered = record.documents[0][2].endswith(": variant 1")
        flags += ["--variants", str(count)] if is_numbered else ["--students", "CLASS.csv"]
    seed = "SEED" if record.seed is None else record.seed
    flags += [f"--seed={seed}"] if seed.startswith("-") else ["--seed", seed]
    if {*record.formats} != {*ALWAYS_WRITTEN, *DEFAULT_FORMATS}:
        flags += ["--format", ",".join(record.formats)]
    if record.wanted_engine != "auto":
        flags += ["--engine", record.wanted_engine]
    if manifest.out != DEFAULT_OUT:
        flags += ["--out", str(manifest.out)]
    return tuple(flags)


def _names(record: Record, wanted: str) -> list[str]:
    return [name for folder, name, _ in record.documents if folder == wanted]
