"""The files of sheets that have been renamed or deleted since they were built."""

from __future__ import annotations

import os

from ..wording import counted, series
from .freshness import THE_LECTURE, record_name
from .manifest import Manifest, Record
from .request import Request, find_sources


def of_lost_sheets(request: Request, manifest: Manifest) -> dict[str, Record]:
    """A sheet that is being built from another place has only moved."""
    building = set(map(record_name, request.sources))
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
    if record.source == THE_LECTURE:
        return name not in map(record_name, find_sources([]))
    # The sheet that `evaluate` generates never had a file, and is not among its own inputs.
    return record.source in record.inputs and not os.path.exists(manifest.locate(record.source))


def _sheet(name: str, record: Record, manifest: Manifest) -> str:
    is_lecture = record.source == THE_LECTURE
    return f"The lecture's `{name}`" if is_lecture else str(manifest.locate(record.source))


def _folders(record: Record, manifest: Manifest) -> str:
    folders = dict.fromkeys(manifest.out / folder for folder, _, _ in record.documents)
    return series(list(folders), len(folders))
