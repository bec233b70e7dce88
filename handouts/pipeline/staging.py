"""Where files wait until the whole build has succeeded."""

from __future__ import annotations

import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from ..formats import Files
from . import fingerprints, swapping

CACHE = ".handouts-cache"

Staged = dict[str, str]  # the digest of each file, by its path in the output folder


@dataclass(frozen=True)
class Staging:
    """Holds each content once, named by its digest. Any process may add to it."""

    folder: Path
    pictures: Path  # figures drawn by this or an earlier build

    def add(self, folder: str, files: Files) -> Staged:
        return {f"{folder}/{name}": self.keep(content) for name, content in files.items()}

    def keep(self, content: bytes) -> str:
        digest = fingerprints.of_bytes(content)
        if not (self.folder / digest).exists():
            partial = self.folder / f"partial-{os.getpid()}"
            partial.write_bytes(content)
            partial.replace(self.folder / digest)
        return digest

    def read(self, digest: str) -> bytes:
        return (self.folder / digest).read_bytes()


@contextmanager
def turn_in(out: Path, say: Callable[[str], None]) -> Iterator[None]:
    """Waits for any other build into `out`, and clears up after one that was killed."""
    from filelock import FileLock

    (out / CACHE).mkdir(parents=True, exist_ok=True)
    with FileLock(out / CACHE / "lock"):
        if swapping.undo(out):
            say(f"The last build into {out} was cut short. The files from before it are back.")
        yield


@contextmanager
def staging_in(out: Path, say: Callable[[str], None]) -> Iterator[Staging]:
    """An empty staging folder. Another build into `out` waits until this one is done."""
    cache = out / CACHE
    with turn_in(out, say):
        staging = Staging(cache / "staging", cache / f"figures-{fingerprints.of_program()[:16]}")
        for leftover in {staging.folder, *cache.glob("figures-*")} - {staging.pictures}:
            shutil.rmtree(leftover, ignore_errors=True)
        staging.folder.mkdir()
        try:
            yield staging
        finally:
            shutil.rmtree(staging.folder, ignore_errors=True)


@contextmanager
def temporary_staging() -> Iterator[Staging]:
    with TemporaryDirectory(prefix="handouts-") as folder:
        yield Staging(Path(folder), Path(folder, "figures"))
