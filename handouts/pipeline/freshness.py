"""Decides whether a sheet's files in the output folder are what a build would write now."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import refusal
from ..settings import Settings
from . import fingerprints
from .manifest import Manifest
from .request import Request, Source

if TYPE_CHECKING:
    from ..sheet import Sheet

# Records that are not a sheet's. No file's name holds a slash.
LECTURE_FIGURES, INDEXES = "/figures", "/indexes"

THE_LECTURE = "the lecture"


@dataclass(frozen=True)
class Stamp:
    """What a sheet's files are made from."""

    inputs: list[str]
    edition: str
    key: str


def record_name(source: Source) -> str:
    """Many disks ignore case, so Quiz.md and quiz.md have one name."""
    return source.name.casefold()


def origin(source: Source, manifest: Manifest) -> str:
    return THE_LECTURE if source.is_lecture else manifest.relative(source.path)


def stamp(source: Source, inputs: Sequence[Path], request: Request, manifest: Manifest) -> Stamp:
    edition = fingerprints.of_values(
        fingerprints.of_program(),
        origin(source, manifest),
        source.text,
        manifest.relative(source.settings_folder),
        fingerprints.of_paths(inputs),
        request.seed,
        request.papers,
    )
    tex = fingerprints.of_tex() if request.engine in ("auto", "latex") else None
    class_list = request.class_list and manifest.relative(request.class_list)
    key = fingerprints.of_values(edition, request.formats, request.engine, tex, class_list)
    return Stamp([manifest.relative(path) for path in inputs], edition, key)


def inputs_of(sheet: Sheet) -> list[Path]:
    return list(dict.fromkeys((*sheet.inputs, *appearance_files(sheet.settings))))


def appearance_files(settings: Settings) -> list[Path]:
    return [*filter(None, [settings.templates]), *settings.fonts]


def is_current(source: Source, request: Request, manifest: Manifest) -> bool:
    """Judged by the files that the sheet used last time: to use others, one must change."""
    inputs = [manifest.locate(path) for path in manifest.record(record_name(source)).inputs]
    return manifest.is_current(record_name(source), stamp(source, inputs, request, manifest).key)


def refuse_shared_names(sources: Sequence[Source], manifest: Manifest) -> None:
    """Two sheets of one name would write the same files, in one build or in two."""
    named: dict[str, Source] = {}
    for source in sources:
        other = named.setdefault(record_name(source), source)
        if other is not source:
            raise refusal(source.path, f"{other.path} has the same name. Rename one of them.")
        earlier = manifest.record(record_name(source)).source
        if earlier not in ("", origin(source, manifest)) and _is_another(earlier, source, manifest):
            where = earlier if earlier == THE_LECTURE else manifest.locate(earlier)
            raise refusal(
                source.path,
                f"{manifest.out} already holds a sheet of this name, from {where}. "
                "Rename one of them, or choose another --out.",
            )


def _is_another(earlier: str, source: Source, manifest: Manifest) -> bool:
    """A sheet that is gone from its old place has only moved."""
    path = manifest.locate(earlier)
    is_same = path.exists() and source.path.exists() and path.samefile(source.path)
    return earlier == THE_LECTURE or (path.exists() and not is_same)
