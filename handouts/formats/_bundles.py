"""A document's files in one bundle: a zip, or the temporary folder in which an engine works."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo


def zipped(files: Mapping[str, bytes]) -> bytes:
    """Its bytes depend only on what it holds."""
    buffer = BytesIO()
    with ZipFile(buffer, "w") as archive:
        for name in sorted(files):
            entry = ZipInfo(name)  # dated 1980
            entry.create_system = 3  # Unix, wherever it is made
            entry.external_attr = 0o644 << 16
            archive.writestr(entry, files[name], ZIP_DEFLATED)
    return buffer.getvalue()


@contextmanager
def folder_of(files: Mapping[str, bytes], main: str) -> Iterator[Path]:
    """A folder holding the files. The first is the source, and is named `main` there."""
    with TemporaryDirectory(prefix="handouts-") as temporary:
        for position, (name, content) in enumerate(files.items()):
            path = Path(temporary, name if position else main)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
        yield Path(temporary)
