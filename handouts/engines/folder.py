"""The temporary folder in which an engine works."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory


@contextmanager
def folder_of(files: Mapping[str, bytes], main: str) -> Iterator[Path]:
    """A folder holding the files. The first is the source, and is named `main` there."""
    with TemporaryDirectory(prefix="handouts-") as temporary:
        for position, (name, content) in enumerate(files.items()):
            path = Path(temporary, name if position else main)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
        yield Path(temporary)
