"""Exchanges one build's files for another's, so that the output never holds some of each.

No disk can replace many files in one step. So every old file is set aside before the first new
one arrives, and the new manifest comes last. Until it has, the swap can be undone: at once if a
move fails, and by the next build after a kill or a power cut.
"""

from __future__ import annotations

import errno
import json
import os
import shutil
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path

from ..errors import refusal
from ..wording import unwritable
from . import fingerprints, interrupts
from .manifest import MANIFEST

SWAP = ".handouts-swap"  # apart from the cache, which the user may delete

Changes = list[tuple[str, str | None]]  # each path, and its new digest or None to remove it

_JOURNAL = "journal"
_FLUSHES_AT_ONCE = 16  # a disk commits many together in about the time of one
_INCOMPLETE = "Some files are missing until the next build, but none are of different builds."


def swap(out: Path, changes: Changes, read: Callable[[str], bytes], manifest: bytes) -> None:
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
        undo(out)
        raise
    _tidy(out, changes)


def undo(out: Path) -> bool:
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
