"""What a build for another seed or other people took away, and the command that brings it back."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from ..formats import ALWAYS_WRITTEN, DEFAULT_FORMATS
from ..invocation import command
from ..wording import counted, series
from .freshness import THE_LECTURE, record_name
from .manifest import PAPERS, SOLUTIONS, STUDENTS, Manifest, Record
from .request import DEFAULT_OUT, Request

_MOST_NAMES = 3


def notices(request: Request, before: Manifest, after: Manifest) -> Iterator[str]:
    """One for each earlier command whose work is gone. Editing a sheet calls for none."""
    lost: dict[tuple[str, ...], list[str]] = {}
    for name in map(record_name, request.sources):
        if _lost_documents(name, before, after):
            lost.setdefault(_flags(before.record(name), before), []).append(name)
    for flags, names in lost.items():
        yield from (_loss(name, before, after) for name in names)
        sources = [after.record(name).source for name in names]
        sheets = [after.locate(source) for source in sources if source != THE_LECTURE]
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
