"""The output folder's record of what builds wrote there, and whether that is still current."""

from __future__ import annotations

import json
import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from ..built_in import HOMES, home_of
from ..errors import refusal
from . import fingerprints
from .findings import Finding, Tally
from .request import Request, Source

MANIFEST = ".handouts-manifest"
FOLDERS = STUDENTS, PAPERS, SOLUTIONS, FIGURES = "students", "papers", "solutions", "figures"

# Records that are not a sheet's. No file's name holds a slash.
LECTURE_FIGURES, INDEXES = "/figures", "/indexes"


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
    # With the warnings. No proved step is kept, since the steps are the solutions.
    doubts: list[dict] = field(default_factory=list)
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
        records = {name: vars(record) for name, record in self.records.items()}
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

    def saved(self, doubt: Finding) -> dict[str, object]:
        """A doubt or a warning as a record holds it."""
        fields = {name: getattr(doubt, name) for name in ("line", "status", "claim", "message")}
        return {"file": self.relative(doubt.file), **fields}

    def tally(self, source: Source) -> Tally:
        """That of the sheet's last build."""
        record = self.record(source.key)
        tally = Tally(Counter(record.counts))
        for saved in record.doubts:
            doubt = replace(Finding(**saved), file=str(self.locate(saved["file"])))
            (tally.warnings if doubt.status == "warning" else tally.doubts).append(doubt)
        return tally

    def origin(self, source: Source) -> str:
        return home_of(source.path) or self.relative(source.path)

    def stamp(self, source: Source, inputs: Sequence[Path], request: Request) -> Record:
        """A record that says what the sheet's files would be made from now."""
        edition = fingerprints.of_values(
            request.program,
            self.origin(source),
            source.text,
            self.relative(source.settings_folder),
            fingerprints.of_paths(inputs),
            request.seed,
            request.papers,
        )
        tex = fingerprints.of_tex() if request.engine in ("auto", "latex") else None
        class_list = self.relative(request.class_list) if request.class_list else ""
        return Record(
            key=fingerprints.of_values(edition, request.formats, request.engine, tex, class_list),
            source=self.origin(source),
            inputs=list(map(self.relative, inputs)),
            edition=edition,
            seed=request.seed,
            class_list=class_list,
            wanted_engine=request.engine,
        )

    def has_current(self, source: Source, request: Request) -> bool:
        """Judged by the files that the sheet used last time: to use others, one must change."""
        inputs = list(map(self.locate, self.record(source.key).inputs))
        return self.is_current(source.key, self.stamp(source, inputs, request).key)

    def has_shared_files(self, request: Request) -> bool:
        """Whether the indexes are intact; and for the lecture, its figures too."""
        key = self.record(INDEXES).key
        has_figures = not request.is_lecture or self.is_current(LECTURE_FIGURES, request.program)
        return bool(key) and self.is_current(INDEXES, key) and has_figures

    def refuse_shared_names(self, sources: Sequence[Source]) -> None:
        """Two sheets of one name would write the same files, in one build or in two."""
        named: dict[str, Source] = {}
        for source in sources:
            if (other := named.setdefault(source.key, source)) is not source:
                raise refusal(source.path, f"{other.path} has the same name. Rename one of them.")
            earlier = self.record(source.key).source
            if earlier not in ("", self.origin(source)) and self._is_another(earlier, source):
                where = earlier if earlier in HOMES else self.locate(earlier)
                raise refusal(
                    source.path,
                    f"{self.out} already holds a sheet of this name, from {where}. "
                    "Rename one of them, or choose another --out.",
                )

    def _is_another(self, earlier: str, source: Source) -> bool:
        """A sheet that is gone from its old place has only moved."""
        path = self.locate(earlier)
        is_same = path.exists() and source.path.exists() and path.samefile(source.path)
        return earlier in HOMES or (path.exists() and not is_same)


def _relative(path: Path | str, start: Path) -> str:
    try:
        return Path(os.path.relpath(path, start)).as_posix()
    except ValueError:  # on another of Windows' drives
        return os.path.abspath(path)


def _is_inside(path: str) -> bool:
    return not Path(path).anchor and ".." not in Path(path).parts
