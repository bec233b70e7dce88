"""The work of a build, in pieces that any process can do."""

from __future__ import annotations

import pickle
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from .. import pictures
from ..document import Document
from ..formats import FORMATS, Files
from ..settings import Settings
from ..sheet import CheckedStep, Sheet, realise
from . import exam_files
from .findings import Finding
from .manifest import FIGURES, PAPERS, SOLUTIONS, STUDENTS
from .request import EngineChoice, Paper

_HEAVY_BYTES = 5_000_000
_ONE_CACHE_AT_A_TIME = threading.Lock()


@dataclass(frozen=True)
class Packed:
    """A document on its way between processes. Thousands fit in memory this way."""

    folder: str
    name: str
    title: str  # for an index
    _pickled: bytes = field(repr=False)

    @classmethod
    def of(cls, document: Document, name: str) -> Packed:
        title = document.title
        if who := document.recipient:
            whose = ", ".join(filter(None, (who.name, who.student_id))) or f"variant {who.variant}"
            title = f"{title}: {whose}"
        return cls(_folder(document), name, title, pickle.dumps(document))

    @property
    def is_heavy(self) -> bool:
        """As with a million scores, of which each worker would need its own copies."""
        return len(self._pickled) > _HEAVY_BYTES

    def unpack(self) -> Document:
        """The document, still under its sheet's name."""
        return pickle.loads(self._pickled)


@dataclass(frozen=True)
class Draft:
    """A paper and its key, checked but not yet written."""

    student: Packed
    solutions: Packed
    steps: list[Finding]
    warnings: list[Finding]
    answers: exam_files.Row


@dataclass(frozen=True)
class Written:
    files: Files  # by their paths in the output folder
    engine: str = "none"


def draft(sheet: Sheet, seed: str, paper: Paper, audit: bool) -> Draft:
    variant = realise(sheet, seed, paper.recipient, audit=audit)
    name = sheet.name + paper.ending
    return Draft(
        Packed.of(variant.student, name),
        Packed.of(variant.solutions, name),
        [_finding(step, name if paper.recipient else None) for step in variant.checks],
        [
            Finding(str(w.location.file), w.location.line or 0, "", "warning", message=w.message)
            for w in variant.warnings
            if w.location
        ],
        exam_files.row(replace(variant.solutions, name=name)),
    )


def document(formats: Sequence[str], wanted: EngineChoice, packed: Packed) -> Written:
    from ..formats import engines

    content = replace(packed.unpack(), name=packed.name)
    chosen = [FORMATS[name] for name in formats]
    engine = engines.choose(wanted, content) if any(form.pdf for form in chosen) else "none"
    files: Files = {}
    for form in chosen:
        if form.source:
            files |= form.source(content)
        if form.pdf and engine != "none":
            files[content.name + form.pdf_ending] = form.pdf(content, engine)
    return Written(_inside(packed.folder, files), engine)


def pool(name: str, pairs: Sequence[tuple[Packed, Packed]]) -> Written:
    write = FORMATS[name].pool
    assert write
    files = write([(student.unpack(), solutions.unpack()) for student, solutions in pairs])
    return Written(_inside(SOLUTIONS, files))


def indexes(name: str, entries: dict[str, list[tuple[str, str]]], settings: Settings) -> Written:
    """One format's assets and index, for each folder that has `entries`."""
    form = FORMATS[name]
    assert form.index
    assets = form.assets(settings) if form.assets else {}
    files: Files = {}
    for folder, listed in entries.items():
        files |= _inside(folder, assets)
        if folder != PAPERS:  # an index would show each student who the others are
            files |= _inside(folder, form.index(listed, settings, folder == SOLUTIONS))
    return Written(files)


def figure(name: str) -> Written:
    import figures

    drawn = figures.render(name)
    return Written(_inside(FIGURES, {f"{name}.{suffix}": drawn[suffix] for suffix in drawn}))


def keeping_figures(folder: Path, job: Callable[[], Written]) -> Written:
    """Does the job, which takes from `folder` the figures that have been drawn, and adds to it."""
    with _ONE_CACHE_AT_A_TIME:
        pictures.cache_folder = folder
        try:
            return job()
        finally:
            pictures.cache_folder = None


def _inside(folder: str, files: Files) -> Files:
    return {f"{folder}/{name}": content for name, content in files.items()}


def _folder(document: Document) -> str:
    """Only the document decides where its files go, so no solution reaches a student's folder."""
    if document.has_solutions:
        return SOLUTIONS
    return PAPERS if document.recipient else STUDENTS


def _finding(step: CheckedStep, paper: str | None) -> Finding:
    message = "" if step.status == "proved" else step.message
    if paper and (step.status == "refuted" or step.audit == "disputed"):
        message += f" (paper {paper})"
    place = str(step.file), step.line
    return Finding(*place, step.claim, step.status, step.counterexample, message, step.audit, paper)
