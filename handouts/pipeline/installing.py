"""Moves a finished build into the output folder, and loses nothing that the user put there."""

from __future__ import annotations

from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import replace
from itertools import count
from pathlib import Path

from ..errors import Faults, Location
from . import fingerprints
from .manifest import FOLDERS, MANIFEST, SOLUTIONS, Manifest, Record
from .staging import Staged, Staging
from .swapping import swap

EDITED = "edited"  # apart from the students' folders, since an edit may add an answer


def install(
    before: Manifest,
    records: dict[str, Record],
    staged: Staged,
    staging: Staging,
    say: Callable[[str], None],
) -> Manifest:
    """Puts the staged files in place, and removes those of ours that no record lists any more."""
    out = before.out
    if before.damaged:
        files = (file for folder in FOLDERS for file in (out / folder).rglob("*") if file.is_file())
        before = replace(before, strays=sorted(file.relative_to(out).as_posix() for file in files))
    wanted = {path for record in records.values() for path in record.files}
    stale = sorted(before.written.keys() - wanted)
    found = {path: fingerprints.of_file(out / path) for path in (*stale, *staged)}
    # On a disk that ignores case, removing Quiz.tex removes quiz.tex.
    leaving = {path.casefold() for path in stale}
    changed = {p: d for p, d in staged.items() if found[p] != d or p.casefold() in leaving}
    doomed = {path: found[path] for path in (*stale, *changed)}
    copies = _protect(before, doomed, changed, staging, say)

    written = {path: digests for path, digests in before.written.items() if path in wanted}
    written |= {path: [digest] for path, digest in staged.items()}
    after = Manifest(out, records, written, [path for path in before.strays if path not in written])
    changes = dict.fromkeys(stale) | changed | copies
    # Keys arrive first and leave last, so that no paper is ever without its key.
    ordered = sorted(changes.items(), key=lambda change: not change[0].startswith(SOLUTIONS))
    swap(out, ordered, staging.read, after.content())
    _forget_unused_pictures(staging, wanted)
    return after


def _protect(
    before: Manifest,
    doomed: dict[str, str | None],
    replaced: Collection[str],
    staging: Staging,
    say: Callable[[str], None],
) -> Staged:
    """Given the digests of the files about to go: refuses for the user's, copies edited ones."""
    out = before.out
    # On a disk that ignores case, Quiz.tex is still there when the sheet has become quiz.md.
    ours = {path.casefold(): digests for path, digests in before.written.items()}
    faults = Faults()
    advice = "Move it, or choose another --out."
    if not before.records:
        advice += f" If it is an earlier build's, copied without its {MANIFEST}, delete it."
    for path in replaced:
        # A damaged manifest cannot say what we wrote, so those files are saved and not refused.
        is_foreign = doomed[path] and path.casefold() not in ours and path not in before.strays
        if is_foreign or (out / path).is_dir():
            faults.add(
                Location(out / path), f"No build wrote this, so it is not replaced. {advice}"
            )
    faults.raise_any()
    if before.damaged:
        say(f"{out / MANIFEST} was damaged, so files from earlier builds may be left over.")
    copies: Staged = {}
    for path, digest in doomed.items():
        if digest and digest not in ours.get(path.casefold(), []):
            copy = _unused(Path(EDITED, path), out, copies)
            why = "has been edited" if path.casefold() in ours else "may have been edited"
            fate = "replacing" if path in replaced else "removing"
            say(f"{out / path} {why}. Saving your copy as {out / copy} before {fate} it.")
            copies[copy] = staging.keep((out / path).read_bytes())
    return copies


def _unused(path: Path, out: Path, taken: Collection[str]) -> str:
    numbered = (path.with_stem(f"{path.stem}-{n}") if n > 1 else path for n in count(1))
    names = (candidate.as_posix() for candidate in numbered)
    return next(name for name in names if name not in taken and not (out / name).exists())


def _forget_unused_pictures(staging: Staging, wanted: set[str]) -> None:
    used = {Path(path).name.partition(".")[0] for path in wanted}
    for drawn in staging.pictures.glob("*"):
        if drawn.name.partition(".")[0] not in used:
            with suppress(OSError):  # the build has succeeded by now
                drawn.unlink()
