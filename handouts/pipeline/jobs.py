"""The work of a build, in pieces that any process can do."""

from __future__ import annotations

import pickle
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from .. import pictures
from ..document import Document, Recipient
from ..errors import Fault
from ..formats import FORMATS, Files
from ..settings import Settings
from ..sheet import CheckedStep, Sheet, realise
from . import answer_table
from .manifest import FIGURES, PAPERS, SOLUTIONS, STUDENTS, Record
from .request import EngineChoice, Paper
from .staging import Staged, Staging

_HEAVY_BYTES = 5_000_000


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
    checks: tuple[CheckedStep, ...]
    answers: answer_table.Row
    warnings: tuple[Fault, ...]


@dataclass(frozen=True)
class Rendered:
    files: Staged
    engine: str = "none"


@dataclass(frozen=True)
class Plan:
    """The jobs that make the files of one record of the manifest."""

    name: str
    record: Record
    jobs: Sequence[Callable[[], Rendered]]


def draft(sheet: Sheet, seed: str, paper: Paper, audit: bool) -> Draft:
    variant = realise(sheet, seed, paper.recipient, audit=audit)
    name = sheet.name + paper.ending
    return Draft(
        Packed.of(variant.student, name),
        Packed.of(variant.solutions, name),
        tuple(_on_paper(step, paper.recipient, name) for step in variant.checks),
        answer_table.row(replace(variant.solutions, name=name)),
        variant.warnings,
    )


def document(
    formats: Sequence[str], wanted: EngineChoice, staging: Staging, packed: Packed
) -> Rendered:
    from .. import engines

    content = replace(packed.unpack(), name=packed.name)
    chosen = [FORMATS[name] for name in formats]
    engine = engines.choose(wanted, content) if any(form.pdf for form in chosen) else "none"
    files: Files = {}
    with _keeping_figures(staging):
        for form in chosen:
            if form.source:
                files |= form.source(content)
            if form.pdf and engine != "none":
                files[content.name + form.pdf_ending] = form.pdf(content, engine)
    return Rendered(staging.add(packed.folder, files), engine)


def pool(name: str, pairs: Sequence[tuple[Packed, Packed]], staging: Staging) -> Rendered:
    write = FORMATS[name].pool
    assert write
    with _keeping_figures(staging):
        files = write([(student.unpack(), solutions.unpack()) for student, solutions in pairs])
    return Rendered(staging.add(SOLUTIONS, files))


def indexes(
    name: str, entries: dict[str, list[tuple[str, str]]], settings: Settings, staging: Staging
) -> Rendered:
    """One format's assets and index, for each folder that has `entries`."""
    form = FORMATS[name]
    assert form.index
    assets = form.assets(settings) if form.assets else {}
    staged: Staged = {}
    for folder, listed in entries.items():
        staged |= staging.add(folder, assets)
        if folder != PAPERS:  # an index would show each student who the others are
            staged |= staging.add(folder, form.index(listed, settings, folder == SOLUTIONS))
    return Rendered(staged)


def figure(name: str, staging: Staging) -> Rendered:
    import figures

    drawn = figures.render(name)
    return Rendered(staging.add(FIGURES, {f"{name}.{suffix}": drawn[suffix] for suffix in drawn}))


@contextmanager
def _keeping_figures(staging: Staging) -> Iterator[None]:
    pictures.cache_folder = staging.pictures
    try:
        yield
    finally:
        pictures.cache_folder = None


def _folder(document: Document) -> str:
    """Only the document decides where its files go, so no solution reaches a student's folder."""
    if document.has_solutions:
        return SOLUTIONS
    return PAPERS if document.recipient else STUDENTS


def _on_paper(step: CheckedStep, recipient: Recipient | None, name: str) -> CheckedStep:
    if recipient and (step.status == "refuted" or step.audit == "disputed"):
        return replace(step, message=f"{step.message} (paper {name})")
    return step
