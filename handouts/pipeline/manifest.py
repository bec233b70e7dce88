"""The output folder's record of what builds wrote there, and from what."""

from __future__ import annotations

import json
import os
from collections import Counter
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from . import fingerprints
from .tally import Doubt, Tally

MANIFEST = ".handouts-manifest"
FOLDERS = STUDENTS, PAPERS, SOLUTIONS, FIGURES = "students", "papers", "solutions", "figures"


@dataclass(frozen=True)
class Record:
    """Files that are built together: a sheet's, the lecture's figures, or the indexes.

    Paths are relative to the output folder, so that it can move along with the sheets.
    """

    key: str = ""  # of all that the files depend on; empty if that is not known
    files: list[str] = field(default_factory=list)
    # The rest is for sheets.
    source: str = ""
    inputs: list[str] = field(default_factory=list)
    edition: str = ""  # of what decides the content, whatever the format or engine
    formats: list[str] = field(default_factory=list)
    engines: list[str] = field(default_factory=list)
    documents: list[list[str]] = field(default_factory=list)  # folder, name and title
    counts: dict[str, int] = field(default_factory=dict)
    doubts: list[dict] = field(default_factory=list)  # with the warnings
    # What was asked for. The manifests of version 0.1 do not say.
    seed: str | None = None
    papers: str = ""  # a digest of who they are for
    class_list: str = ""
    wanted_engine: str = "auto"

    def distrusted(self) -> Record:
        """The same files, which the next build will make again."""
        return replace(self, key="", edition="")


@dataclass
class Manifest:
    out: Path
    records: dict[str, Record] = field(default_factory=dict)
    # The digests that a file may have if it is as we left it. Version 0.1 could leave two.
    written: dict[str, list[str]] = field(default_factory=dict)
    # Files that were there when a damaged manifest was found, and so may be ours.
    strays: list[str] = field(default_factory=list)
    damaged: bool = False

    @classmethod
    def read(cls, out: Path) -> Manifest:
        if not (out / MANIFEST).exists():
            return cls(out)
        try:
            digest, content = (out / MANIFEST).read_bytes().split(b"\n", 1)
            if digest.decode() == fingerprints.of_bytes(content):
                saved = json.loads(content)
                records = {name: Record(**fields) for name, fields in saved["records"].items()}
                if all(map(_is_inside, saved["written"])):
                    return cls(out, records, saved["written"], saved["strays"])
        except (ValueError, KeyError, TypeError):
            pass
        return cls(out, damaged=True)

    def content(self) -> bytes:
        """A digest on the first line, so that damage cannot pass for a record; then JSON."""
        records = {name: asdict(record) for name, record in self.records.items()}
        saved = {"records": records, "written": self.written, "strays": self.strays}
        text = json.dumps(saved, indent=1, sort_keys=True)
        return f"{fingerprints.of_bytes(text.encode())}\n{text}".encode()

    def record(self, name: str) -> Record:
        return self.records.get(name, Record())

    def is_current(self, name: str, key: str) -> bool:
        """Whether the files were built for this key and are still as they were written."""
        record = self.record(name)
        return record.key == key and all(map(self.is_intact, record.files))

    def is_intact(self, path: str) -> bool:
        return [fingerprints.of_file(self.out / path)] == self.written.get(path)

    def relative(self, path: Path | str) -> str:
        """`path` as a record holds it. Links are not followed, since they may be redirected."""
        return _relative(path, self.out)

    def locate(self, recorded: str) -> Path:
        """A recorded path, from the current folder."""
        return Path(_relative(self.out / recorded, Path()))

    def with_tally(self, record: Record, tally: Tally) -> Record:
        told = tally.doubts + tally.warnings
        doubts = [asdict(replace(doubt, file=self.relative(doubt.file))) for doubt in told]
        return replace(record, counts=dict(tally.counts), doubts=doubts)

    def tally(self, record: Record) -> Tally:
        saved = [Doubt(**fields) for fields in record.doubts]
        doubts = [replace(doubt, file=str(self.locate(doubt.file))) for doubt in saved]
        warnings = [doubt for doubt in doubts if doubt.status == "warning"]
        return Tally(Counter(record.counts), [d for d in doubts if d not in warnings], warnings)


def _relative(path: Path | str, start: Path) -> str:
    try:
        return Path(os.path.relpath(path, start)).as_posix()
    except ValueError:  # on another of Windows' drives
        return os.path.abspath(path)


def _is_inside(path: str) -> bool:
    return not Path(path).anchor and ".." not in Path(path).parts
