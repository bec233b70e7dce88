"""The output folder, which loses nothing of the user's and never holds parts of two builds.

Files wait in a staging folder until the whole build has succeeded. No disk can replace many files
in one step. So every old file is set aside before the first new one arrives, and the new manifest
comes last. Until it has, the swap can be undone: at once if a move fails, and by the next build
after a kill or a power cut.
"""

from __future__ import annotations

import errno
import json
import os
import shutil
from collections.abc import Callable, Collection, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path

from ..errors import Faults, Location, refusal
from ..formats import Files
from ..phrases import unwritable
from . import fingerprints, interrupts
from .manifest import FOLDERS, MANIFEST, SOLUTIONS, Manifest, Record
from .request import Request, Say

CACHE = ".handouts-cache"
SWAP = ".handouts-swap"  # apart from the cache, which the user may delete
EDITED = "edited"  # apart from the students' folders, since an edit may add an answer

Changes = list[tuple[str, str | None]]  # each path, and its new digest or None to remove it

_JOURNAL = "journal"
_FLUSHES_AT_ONCE = 16  # a disk commits many together in about the time of one
_INCOMPLETE = "Some files are missing until the next build, but none are of different builds."


@dataclass(frozen=True)
class Staging:
    """Holds each content once, named by its digest."""

    folder: Path
    pictures: Path  # figures drawn by this or an earlier build
    digests: dict[str, str] = field(default_factory=dict)  # by path in the output folder

    def add(self, files: Files) -> None:
        self.digests.update({path: self.keep(content) for path, content in files.items()})

    def keep(self, content: bytes) -> str:
        digest = fingerprints.of_bytes(content)
        if not (self.folder / digest).exists():
            (self.folder / digest).write_bytes(content)
        return digest

    def read(self, digest: str) -> bytes:
        return (self.folder / digest).read_bytes()


def settled_manifest(request: Request) -> Manifest:
    """The output folder's manifest, once any swap there has been finished or undone."""
    if request.out.exists() and not request.out.is_dir():
        raise refusal(request.out, "This is a file, not a folder. Choose another --out.")
    with _turn_in(request.out, request.say) if (request.out / SWAP).exists() else nullcontext():
        return Manifest.read(request.out)


@contextmanager
def staging_for(request: Request) -> Iterator[Staging]:
    """An empty staging folder. Another build into the same output waits until this one is done."""
    cache = request.out / CACHE
    with _turn_in(request.out, request.say):
        staging = Staging(cache / "staging", cache / f"figures-{request.program[:16]}")
        for leftover in {staging.folder, *cache.glob("figures-*")} - {staging.pictures}:
            shutil.rmtree(leftover, ignore_errors=True)
        staging.folder.mkdir()
        try:
            yield staging
        finally:
            shutil.rmtree(staging.folder, ignore_errors=True)


def install(before: Manifest, records: dict[str, Record], staging: Staging, say: Say) -> Manifest:
    """Puts the staged files in place, and removes those of ours that no record lists any more."""
    out, staged = before.out, staging.digests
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
    _swap(out, ordered, staging.read, after.content())
    _forget_unused_pictures(staging, wanted)
    return after


@contextmanager
def _turn_in(out: Path, say: Say) -> Iterator[None]:
    """Waits for any other build into `out`, and clears up after one that was killed."""
    from filelock import FileLock

    (out / CACHE).mkdir(parents=True, exist_ok=True)
    with FileLock(out / CACHE / "lock"):
        if _undo(out):
            say(f"The last build into {out} was cut short. The files from before it are back.")
        yield


def _protect(
    before: Manifest,
    doomed: dict[str, str | None],
    replaced: Collection[str],
    staging: Staging,
    say: Say,
) -> dict[str, str]:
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
    copies: dict[str, str] = {}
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


def _swap(out: Path, changes: Changes, read: Callable[[str], bytes], manifest: bytes) -> None:
    """Files arrive in the order given, and leave in reverse. `read` gives a digest's content."""
    aside = out / SWAP
    try:
        with _blaming(out):
            _prepare(aside, changes, read, manifest)
        interrupts.postpone()
        for n, (path, _) in reversed(list(enumerate(changes))):
            with _blaming(out / path):
                if (out / path).is_file():
                    _move(out / path, aside / f"old-{n}")
        _flush(_folders(out, changes))
        for n, (path, digest) in enumerate(changes):
            with _blaming(out / path):
                if digest:
                    _move(aside / f"new-{n}", out / path)
        _flush(_folders(out, changes))
        with _blaming(out / MANIFEST):
            _move(aside / MANIFEST, out / MANIFEST)
    except BaseException:
        _undo(out)
        raise
    _tidy(out, changes)


def _undo(out: Path) -> bool:
    """Puts back what an unfinished swap replaced, and says if there was one. Can be repeated."""
    aside = out / SWAP
    if not (aside / MANIFEST).exists():
        shutil.rmtree(aside, ignore_errors=True)
        return False
    changes: Changes = json.loads((aside / _JOURNAL).read_text())
    for path, digest in reversed(changes):
        with _blaming(out / path, _INCOMPLETE):
            if digest and fingerprints.of_file(out / path) == digest:
                (out / path).unlink()
    _flush(_folders(out, changes))
    for n, (path, _) in enumerate(changes):
        with _blaming(out / path, _INCOMPLETE):
            if os.path.lexists(aside / f"old-{n}") and not (out / path).exists():
                _move(aside / f"old-{n}", out / path)
    _flush(_folders(out, changes))
    (aside / MANIFEST).unlink()
    _tidy(out, changes)
    return True


def _prepare(aside: Path, changes: Changes, read: Callable[[str], bytes], manifest: bytes) -> None:
    """Does all that needs room on the disk, so that only renaming is left."""
    aside.mkdir()
    for n, (_, digest) in enumerate(changes):
        if digest:
            (aside / f"new-{n}").write_bytes(read(digest))
    (aside / _JOURNAL).write_text(json.dumps(changes))
    _flush([*aside.iterdir(), aside])
    (aside / MANIFEST).write_bytes(manifest)  # while this is here, there is something to undo
    _flush([aside / MANIFEST, aside, aside.parent])


@contextmanager
def _blaming(path: Path, outcome: str = "Nothing was written.") -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise refusal(path, f"{unwritable(error)} {outcome}") from None


def _move(source: Path, target: Path) -> None:
    """`target` appears whole or not at all."""
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        source.replace(target)
    except OSError as error:
        if error.errno != errno.EXDEV:  # a folder of the output may be a link to another disk
            raise
        partial = target.with_name(".handouts-partial")
        try:
            shutil.copy(source, partial)
            _flush([partial])
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)
        source.unlink()


def _flush(paths: Iterable[Path]) -> None:
    """Waits for the disk, which may otherwise store what follows first."""
    with ThreadPoolExecutor(_FLUSHES_AT_ONCE) as threads:
        list(threads.map(_flush_one, paths))


def _flush_one(path: Path) -> None:
    with nullcontext() if path.is_file() else suppress(OSError):  # not all systems flush folders
        descriptor = os.open(path, os.O_RDONLY if os.name == "posix" else os.O_RDWR)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def _folders(out: Path, changes: Changes) -> list[Path]:
    """Those that the swap touches, each before its parent."""
    paths = [f"{SWAP}/{MANIFEST}", *(path for path, _ in changes)]
    return sorted({out / folder for path in paths for folder in Path(path).parents}, reverse=True)


def _tidy(out: Path, changes: Changes) -> None:
    _flush([out, out / SWAP])
    shutil.rmtree(out / SWAP, ignore_errors=True)
    for folder in _folders(out, changes):
        with suppress(OSError):  # a folder that is not empty stays
            folder.rmdir()
