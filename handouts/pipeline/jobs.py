"""The work of a build: it is planned here, as jobs that any process can do."""

from __future__ import annotations

import pickle
import threading
import zlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import get_args

from derivations.engine import Audit

from .. import jinja, pictures
from ..document import Document
from ..errors import Fault, Faults, Location, refusal
from ..formats import FORMATS, Files
from ..settings import Settings
from ..sheet import CheckedStep, Sheet, Target, realise
from . import exam_files, fingerprints, marking_key
from .findings import Finding, Tally
from .links import Links
from .manifest import (
    FIGURES,
    INDEXES,
    LECTURE_FIGURES,
    PAPERS,
    SOLUTIONS,
    STUDENTS,
    Manifest,
    Record,
)
from .request import EngineChoice, Paper, Request, Source
from .workers import Workers

# Those of the lecture, which are also written as files of their own.
FIGURE_NAMES = (
    "normal_information",
    "bernoulli_entropy",
    "cross_entropy_split",
    "binary_loss",
    "sigmoid",
    "loss_gradients",
    "softmax_bars",
    "confusion_matrix",
    "threshold_roc",
    "roc_staircase",
    "roc_reference",
    "roc_dominance",
    "roc_crossing",
)

_HEAVY_BYTES = 5_000_000
_ONE_CACHE_AT_A_TIME = threading.Lock()
_loaded: dict[Path, str] = {}  # the digest of the templates and fonts that writers may have kept


@dataclass(frozen=True)
class Packed:
    """A document on its way between processes. Thousands fit in memory this way."""

    folder: str
    name: str
    title: str  # for an index
    is_heavy: bool  # as with a million scores, of which each worker would need its own copies
    _pickled: bytes = field(repr=False)

    @classmethod
    def of(cls, document: Document, name: str) -> Packed:
        title = document.title
        if who := document.recipient:
            whose = ", ".join(filter(None, (who.name, who.student_id))) or f"variant {who.variant}"
            title = f"{title}: {whose}"
        is_heavy = len(pickled := pickle.dumps(document)) > _HEAVY_BYTES
        return cls(
            _folder(document), name, title, is_heavy, zlib.compress(pickled, 0 if is_heavy else 1)
        )

    def unpack(self) -> Document:
        """The document, still under its sheet's name."""
        return pickle.loads(zlib.decompress(self._pickled))


@dataclass(frozen=True)
class Draft:
    """A paper and its key, checked but not yet written."""

    student: Packed
    solutions: Packed
    steps: list[Finding]
    warnings: Sequence[Fault]
    answers: exam_files.Row
    marking: list[marking_key.Entry]
    links: Sequence[Target]


@dataclass(frozen=True)
class Written:
    files: Files  # by their paths in the output folder
    engine: str = "none"


@dataclass(frozen=True)
class CheckedSheet:
    source: Source
    settings: Settings
    inputs: list[Path]
    stamp: Record
    drafts: list[Draft] = field(default_factory=list)
    broken_links: Sequence[Fault] = ()

    def tally(self) -> Tally:
        """Each step once, as on the first paper where its audit is weakest."""
        weakness = (None, *get_args(Audit)).index
        found: dict[object, Finding] = {}
        for step in (step for draft in self.drafts for step in draft.steps):
            same = (step.file, step.line, step.claim, step.status)
            found[same] = max(found.get(same, step), step, key=lambda each: weakness(each.audit))
        warnings = [warning for draft in self.drafts for warning in draft.warnings]
        return Tally.of([*found.values()], [*warnings, *self.broken_links])

    def with_links_followed(self, request: Request) -> CheckedSheet:
        targets = dict.fromkeys(target for draft in self.drafts for target in draft.links)
        links = Links.of(targets, request)
        inputs = list(dict.fromkeys((*self.inputs, *links.places)))
        stamp = Manifest(request.out).stamp(self.source, inputs, request) if links.places else None
        return replace(self, inputs=inputs, stamp=stamp or self.stamp, broken_links=links.warnings)

    @cached_property
    def questions(self) -> list[list[marking_key.Entry]]:
        return marking_key.by_question([draft.marking for draft in self.drafts])

    def tables(self) -> Written:
        """The answers by paper, and the key by question."""
        tables = {"answers": exam_files.as_csv([draft.answers for draft in self.drafts])}
        tables |= {"marking": marking_key.as_csv(self.questions)} if self.questions else {}
        return Written({f"{SOLUTIONS}/{self.source.name}-{k}.csv": v for k, v in tables.items()})

    def booklets(self, engine: EngineChoice, scratch: Path) -> list[Callable[[], Written]]:
        """The key by question, all the papers and all the keys, if `scratch` has their PDFs."""
        name, first = self.source.name, self.drafts[0].solutions
        if not (scratch / SOLUTIONS / f"{first.name}.pdf").exists():
            return []
        documents = marking_key.as_documents(self.questions, first.unpack())
        parts = [Packed.of(each, each.name) for each in documents]
        jobs = [partial(marking_booklet, engine, parts, scratch)] if parts else []
        for folder in (PAPERS, SOLUTIONS):
            files = [scratch / folder / f"{draft.student.name}.pdf" for draft in self.drafts]
            jobs.append(partial(booklet, f"{folder}/{name}-all.pdf", files))
        return [*jobs]


# A record of the manifest, and the jobs that make its files.
Plan = tuple[Record, Sequence[Callable[[], Written]]]


class Work(Workers):
    """Proves every paper of some sheets, and then writes their files."""

    def __init__(self, request: Request) -> None:
        super().__init__(request.parallel, request.progress)
        self.request = request
        self.sheets: list[CheckedSheet] = []

    def prove(self, sources: Sequence[Source]) -> Tally:
        request, faults, todo = self.request, Faults(), {}
        for source in sources:
            with faults.catching(Location(source.path)):
                sheet = source.read()
                inputs = list(dict.fromkeys((*sheet.inputs, *appearance_files(sheet.settings))))
                stamp = Manifest(request.out).stamp(source, inputs, request)
                job = partial(draft, sheet, request.seed, audit=request.audit)
                todo[len(self.sheets)] = [partial(job, paper) for paper in request.papers]
                self.sheets.append(CheckedSheet(source, sheet.settings, inputs, stamp))
        faults.raise_any()
        self.run(
            "Proving", todo, self._receive_draft, _load_writers if request.is_lecture else None
        )
        self.sheets = [sheet.with_links_followed(request) for sheet in self.sheets]
        return sum((sheet.tally() for sheet in self.sheets), Tally())

    def _receive_draft(self, number: int, made: Draft) -> None:
        self.sheets[number].drafts.append(made)

    def write(
        self, manifest: Manifest, keep: Callable[[Files], None], drawn: Path, figures: bool = False
    ) -> dict[str, Record]:
        """Gives `keep` the files as they come, and returns the manifest's records with theirs.

        Pictures are shared through the folder `drawn`. `figures` asks for the lecture's too.
        """
        plans = self._plans(manifest, figures)
        paths = {name: {*record.files} for name, (record, _) in plans.items()}
        engines: dict[str, set[str]] = {name: set() for name in plans}
        scratch = Path(self.enter_context(TemporaryDirectory(prefix="handouts-")))

        def receive(name: str, written: Written) -> None:
            keep(written.files)
            paths[name].update(written.files)
            engines[name].update({written.engine} - {"none"})
            for path, content in written.files.items():
                if self.request.is_exam and path.count("/") == 1 and path.endswith(".pdf"):
                    (scratch / path).parent.mkdir(exist_ok=True)
                    (scratch / path).write_bytes(content)  # to be bound at the end

        self.parallel &= not any(sheet.drafts[0].solutions.is_heavy for sheet in self.sheets)
        todo = {n: [partial(_drawing_in, drawn, job) for job in plans[n][1]] for n in plans}
        self.run("Writing", todo, receive)
        if self.request.is_exam:
            self.dismiss()  # they hold much that binding has no use for
            for sheet in self.sheets:
                receive(sheet.source.key, sheet.tables())
            engine = self.request.engine
            self.run(
                "Binding", {s.source.key: s.booklets(engine, scratch) for s in self.sheets}, receive
            )
        records = manifest.records | {
            name: replace(record, files=sorted(paths[name]), engines=sorted(engines[name]))
            for name, (record, _) in plans.items()
        }
        _refuse_shared_files(records, manifest.out)
        return records

    def _plans(self, manifest: Manifest, figures: bool) -> dict[str, Plan]:
        request, sheets, first = self.request, self.sheets, self.request.sources[0]
        settings = (sheets[0] if sheets and sheets[0].source == first else first.read()).settings
        drop_edited([settings, *(sheet.settings for sheet in sheets)])
        plans = {sheet.source.key: _sheet_plan(sheet, request, manifest) for sheet in sheets}
        planned = manifest.records | {name: record for name, (record, _) in plans.items()}
        plans = _index_plan(replace(manifest, records=planned), settings, request) | plans
        if figures and not manifest.is_current(LECTURE_FIGURES, request.program):
            # These go last: they are many small jobs, which keep every core busy to the end.
            drawing = [partial(figure, name) for name in FIGURE_NAMES]
            plans[LECTURE_FIGURES] = Record(request.program), drawing
        return plans


def _sheet_plan(sheet: CheckedSheet, request: Request, manifest: Manifest) -> Plan:
    pairs = [(draft.student, draft.solutions) for draft in sheet.drafts]
    write = partial(document, request.formats, request.engine)
    todo = [
        # Keys go first: they take longest, and draw most of the figures that the rest reuse.
        *(partial(write, solutions) for _, solutions in pairs),
        *(partial(pool, name, pairs) for name in request.formats if FORMATS[name].pool),
        *(partial(write, student) for student, _ in pairs),
    ]
    # Files of other formats stay for as long as they show the same edition.
    earlier = manifest.record(sheet.source.key)
    if earlier.edition != sheet.stamp.edition:
        earlier = Record()
    tally = sheet.tally()
    record = replace(
        sheet.stamp,
        files=[path for path in earlier.files if manifest.is_intact(path)],
        formats=sorted({*earlier.formats, *request.formats}),
        documents=[[each.folder, each.name, each.title] for pair in pairs for each in pair],
        counts=dict(tally.counts),
        doubts=list(map(manifest.saved, tally.doubts + tally.warnings)),
        papers=fingerprints.of_values([paper.recipient for paper in request.papers]),
    )
    return record, todo


def _index_plan(manifest: Manifest, settings: Settings, request: Request) -> dict[str, Plan]:
    """Nothing if the indexes are current. `manifest` has the records of this build's sheets."""
    # For each format with an index, and each folder: the names and titles of its documents.
    listed: dict[str, dict[str, list[tuple[str, str]]]] = {}
    for _, record in sorted(manifest.records.items()):
        for form in (name for name in FORMATS if FORMATS[name].index and name in record.formats):
            for folder, name, title in record.documents:
                listed.setdefault(form, {}).setdefault(folder, []).append((name, title))
    key = fingerprints.of_values(
        request.program,
        listed,
        replace(settings, templates=None, fonts=()),
        fingerprints.of_paths(appearance_files(settings)),
    )
    todo = [partial(indexes, *item, settings) for item in listed.items()]
    return {} if manifest.is_current(INDEXES, key) else {INDEXES: (Record(key), todo)}


def appearance_files(settings: Settings) -> list[Path]:
    return [*filter(None, [settings.templates]), *settings.fonts]


def drop_edited(settings: Iterable[Settings]) -> None:
    """Writers keep the templates and fonts that they load, and a process may outlive an edit."""
    for path in {jinja.TEMPLATES}.union(*map(appearance_files, settings)):
        digest = fingerprints.of_paths([path])
        if _loaded.get(path, digest) != digest:
            from ..formats import engines

            jinja.environment.cache_clear()
            engines.forget_fonts()
        _loaded[path] = digest


def _refuse_shared_files(records: dict[str, Record], out: Path) -> None:
    """As between quiz.md's slides and quiz-slides.md. Only pictures and assets may be shared."""
    owners: dict[str, str] = {}
    for name, record in records.items():
        for path in (path for path in record.files if path.count("/") == 1):
            if (other := owners.setdefault(path.casefold(), name)) != name:
                message = f"Both `{other}` and `{name}` would write this file. Rename one of them."
                raise refusal(out / path, message)


def draft(sheet: Sheet, seed: str, paper: Paper, audit: bool) -> Draft:
    variant = realise(sheet, seed, paper.recipient, audit=audit)
    name = sheet.name + paper.ending
    key = replace(variant.solutions, name=name)
    return Draft(
        Packed.of(variant.student, name),
        Packed.of(variant.solutions, name),
        [finding(step, name if paper.recipient else None) for step in variant.checks],
        [_on_paper(each, name) if paper.recipient else each for each in variant.warnings],
        exam_files.row(key),
        marking_key.entries(key) if paper.recipient else [],
        variant.links,
    )


def _load_writers() -> None:
    for name in ("matplotlib.figure", "matplotlib.backends.backend_pdf", "fontTools.subset"):
        import_module(name)
    import_module("..formats.web", __package__)


def _on_paper(warning: Fault, paper: str) -> Fault:
    return replace(warning, example=warning.example and f"{warning.example} (paper {paper})")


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


def booklet(path: str, parts: Sequence[Path]) -> Written:
    from .binding import bound

    return Written({path: bound(parts)})


def marking_booklet(wanted: EngineChoice, parts: Sequence[Packed], scratch: Path) -> Written:
    from ..formats import engines
    from .binding import bound

    files = [scratch / f"{part.name}.{number}" for number, part in enumerate(parts)]
    for file, content in zip(files, (part.unpack() for part in parts), strict=True):
        file.write_bytes(engines.pdf(content, engines.choose(wanted, content)))
        engines.forget_layouts()
    return Written({f"{SOLUTIONS}/{parts[0].name}.pdf": bound(files, is_one_text=True)})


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
    drawn = pictures.drawings(name, {})
    return Written(_inside(FIGURES, {f"{name}.{suffix}": drawn[suffix] for suffix in drawn}))


def _drawing_in(folder: Path, job: Callable[[], Written]) -> Written:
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


def finding(step: CheckedStep, paper: str | None) -> Finding:
    message = "" if step.status == "proved" else step.message
    if paper and (step.status == "refuted" or step.audit == "disputed"):
        message += f" (paper {paper})"
    place = str(step.file), step.line
    return Finding(*place, step.claim, step.status, message, step.counterexample, step.audit, paper)
