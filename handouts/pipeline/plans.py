"""Proves every paper of each sheet, then plans its files and has them written."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import get_args

from derivations.engine import Audit

from .. import templating
from ..errors import refusal
from ..formats import FORMATS, Files
from ..settings import Settings
from . import exam_files, fingerprints, jobs
from .findings import Finding
from .jobs import Draft, Written
from .manifest import INDEXES, LECTURE_FIGURES, PAPERS, SOLUTIONS, Manifest, Record
from .request import Request, Source, read_all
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

_loaded: dict[Path, str] = {}  # the digest of the templates and fonts that writers may have kept


@dataclass(frozen=True)
class CheckedSheet:
    source: Source
    settings: Settings
    inputs: list[Path]
    stamp: Record
    drafts: list[Draft] = field(default_factory=list)

    def findings(self, audited: bool = True) -> list[Finding]:
        """Each step once, as on the first paper where its audit is weakest; then the warnings."""
        found: dict[object, Finding] = {}
        for step in (step for draft in self.drafts for step in draft.steps):
            step = step if audited else replace(step, audit=None)
            same = (step.file, step.line, step.claim, step.status)
            found[same] = max(found.get(same, step), step, key=_doubt)
        warnings = {warning for draft in self.drafts for warning in draft.warnings}
        return [*found.values(), *sorted(warnings, key=lambda w: (w.file, w.line, w.message))]


@dataclass
class Plan:
    """The jobs that make the files of one record of the manifest, and what they have made."""

    record: Record
    jobs: Sequence[Callable[[], Written]]
    exam: CheckedSheet | None = None
    files: set[str] = field(default_factory=set)
    engines: set[str] = field(default_factory=set)


def prove(sources: Sequence[Source], request: Request, workers: Workers) -> list[CheckedSheet]:
    sheets, todo = [], []
    for source, sheet in zip(sources, read_all(sources), strict=True):
        inputs = list(dict.fromkeys((*sheet.inputs, *_appearance_files(sheet.settings))))
        stamp = Manifest(request.out).stamp(source, inputs, request)
        sheets.append(CheckedSheet(source, sheet.settings, inputs, stamp))
        draft = partial(jobs.draft, sheet, request.seed, audit=request.audit)
        todo.append([partial(draft, paper) for paper in request.papers])
    workers.run("Proving", todo, lambda number, draft: sheets[number].drafts.append(draft))
    return sheets


def write(
    sheets: Sequence[CheckedSheet],
    request: Request,
    manifest: Manifest,
    workers: Workers,
    keep: Callable[[Files], None],
    pictures: Path,
    with_figures: bool,
) -> dict[str, Record]:
    """Gives `keep` the files as they come, and returns the manifest's records with theirs added.

    Drawn figures are shared through `pictures`. The lecture's own are written `with_figures`.
    """
    first = request.sources[0]
    settings = (sheets[0] if sheets and sheets[0].source == first else first.read()).settings
    _drop_edited([settings, *(sheet.settings for sheet in sheets)])
    plans = {sheet.source.key: _sheet_plan(sheet, request, manifest) for sheet in sheets}
    planned = manifest.records | {name: plan.record for name, plan in plans.items()}
    plans = _index_plan(replace(manifest, records=planned), settings, request) | plans
    if with_figures and not manifest.is_current(LECTURE_FIGURES, request.program):
        # These go last: they are many small jobs, which keep every core busy to the end.
        drawing = [partial(jobs.figure, name) for name in FIGURE_NAMES]
        plans[LECTURE_FIGURES] = Plan(Record(request.program), drawing)

    workers.parallel &= not any(sheet.drafts[0].solutions.is_heavy for sheet in sheets)
    _carry_out(list(plans.values()), workers, keep, pictures)
    records = manifest.records | {
        name: replace(
            plan.record,
            engines=sorted(plan.engines - {"none"}),
            files=sorted({*plan.record.files, *plan.files}),
        )
        for name, plan in plans.items()
    }
    _refuse_shared_files(records, request.out)
    return records


def _doubt(step: Finding) -> int:
    return (None, *get_args(Audit)).index(step.audit)


def _appearance_files(settings: Settings) -> list[Path]:
    return [*filter(None, [settings.templates]), *settings.fonts]


def _drop_edited(settings: Iterable[Settings]) -> None:
    """Writers keep the templates and fonts that they load, and a process may outlive an edit."""
    for path in {templating.TEMPLATES}.union(*map(_appearance_files, settings)):
        digest = fingerprints.of_paths([path])
        if _loaded.get(path, digest) != digest:
            from ..formats.engines import typst_compiler

            templating.environment.cache_clear()
            typst_compiler._kept_compiler.cache_clear()
        _loaded[path] = digest


def _sheet_plan(sheet: CheckedSheet, request: Request, manifest: Manifest) -> Plan:
    pairs = [(draft.student, draft.solutions) for draft in sheet.drafts]
    document = partial(jobs.document, request.formats, request.engine)
    todo = [
        # Keys go first: they take longest, and draw most of the figures that the rest reuse.
        *(partial(document, solutions) for _, solutions in pairs),
        *(partial(jobs.pool, name, pairs) for name in request.formats if FORMATS[name].pool),
        *(partial(document, student) for student, _ in pairs),
    ]
    # Files of other formats stay for as long as they show the same edition.
    earlier = manifest.record(sheet.source.key)
    if earlier.edition != sheet.stamp.edition:
        earlier = Record()
    record = replace(
        sheet.stamp,
        files=[path for path in earlier.files if manifest.is_intact(path)],
        formats=sorted({*earlier.formats, *request.formats}),
        documents=[[each.folder, each.name, each.title] for pair in pairs for each in pair],
        findings=manifest.saved(sheet.findings(audited=False)),
        papers=fingerprints.of_values([paper.recipient for paper in request.papers]),
    )
    return Plan(record, todo, exam=sheet if request.is_exam else None)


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
        fingerprints.of_paths(_appearance_files(settings)),
    )
    todo = [partial(jobs.indexes, *item, settings) for item in listed.items()]
    return {} if manifest.is_current(INDEXES, key) else {INDEXES: Plan(Record(key), todo)}


def _carry_out(
    plans: Sequence[Plan], workers: Workers, keep: Callable[[Files], None], pictures: Path
) -> None:
    to_bind = {path for plan in plans if plan.exam for path in _paper_pdfs(plan.exam)}
    pdfs: Files = {}

    def receive(number: int, written: Written) -> None:
        keep(written.files)
        pdfs.update({path: pdf for path, pdf in written.files.items() if path in to_bind})
        plans[number].files.update(written.files)
        plans[number].engines.add(written.engine)

    todo = [[partial(jobs.keeping_figures, pictures, job) for job in plan.jobs] for plan in plans]
    workers.run("Writing", todo, receive)
    for number, plan in enumerate(plans):
        if plan.exam:
            receive(number, _class_files(plan.exam, pdfs))


def _paper_pdfs(sheet: CheckedSheet) -> list[str]:
    return [f"{PAPERS}/{draft.student.name}.pdf" for draft in sheet.drafts]


def _class_files(sheet: CheckedSheet, pdfs: Files) -> Written:
    """The table of answers, and all the papers in one PDF."""
    name, rows = sheet.source.name, [draft.answers for draft in sheet.drafts]
    files = {f"{SOLUTIONS}/{name}-answers.csv": exam_files.as_csv(rows)}
    if papers := [pdfs[path] for path in _paper_pdfs(sheet) if path in pdfs]:
        files[f"{PAPERS}/{name}-all.pdf"] = exam_files.bound(papers)
    return Written(files)


def _refuse_shared_files(records: dict[str, Record], out: Path) -> None:
    """As between quiz.md's slides and quiz-slides.md. Only pictures and assets may be shared."""
    owners: dict[str, str] = {}
    for name, record in records.items():
        for path in (path for path in record.files if path.count("/") == 1):
            if (other := owners.setdefault(path.casefold(), name)) != name:
                message = f"Both `{other}` and `{name}` would write this file. Rename one of them."
                raise refusal(out / path, message)
