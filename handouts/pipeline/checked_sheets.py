"""A sheet whose papers have all been checked, and what is to be made of it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import get_args

from derivations.proof.verdict import Audit

from ..formats import FORMATS
from ..settings import Settings
from ..sheet import CheckedStep
from . import answer_table, fingerprints, freshness, jobs
from .freshness import Stamp, record_name
from .jobs import Draft, Plan
from .manifest import PAPERS, SOLUTIONS, Manifest, Record
from .request import Request, Source, read_all
from .staging import Staged, Staging
from .tally import Tally
from .workers import Workers


@dataclass(frozen=True)
class CheckedSheet:
    source: Source
    settings: Settings
    inputs: list[Path]
    stamp: Stamp
    drafts: Sequence[Draft] = ()

    @property
    def name(self) -> str:
        return record_name(self.source)

    def steps(self) -> list[tuple[CheckedStep, str]]:
        """Each step once, as on the first paper where its audit is weakest; and that paper."""
        found: dict[object, tuple[CheckedStep, str]] = {}
        for draft in self.drafts:
            for step in draft.checks:
                same = (step.file, step.line, step.claim, step.status)
                if same not in found or _doubt(step) > _doubt(found[same][0]):
                    found[same] = step, draft.student.name
        return list(found.values())

    def tally(self) -> Tally:
        warnings = (warning for draft in self.drafts for warning in draft.warnings)
        return Tally.of([step for step, _ in self.steps()], warnings)

    def plan(self, request: Request, manifest: Manifest, staging: Staging) -> Plan:
        pairs = [(draft.student, draft.solutions) for draft in self.drafts]
        pools = [name for name in request.formats if FORMATS[name].pool]
        write = partial(jobs.document, request.formats, request.engine, staging)
        todo = [
            # Keys go first: they take longest, and draw most of the figures that the rest reuse.
            *(partial(write, solutions) for _, solutions in pairs),
            *(partial(jobs.pool, name, pairs, staging) for name in pools),
            *(partial(write, student) for student, _ in pairs),
        ]
        return Plan(self.name, self._record(request, manifest), todo)

    def class_files(self, made: Staged, staging: Staging) -> Staged:
        """The table of answers, and all the papers in one PDF."""
        table = answer_table.as_csv([draft.answers for draft in self.drafts])
        staged = staging.add(SOLUTIONS, {f"{self.source.name}-answers.csv": table})
        papers = [f"{PAPERS}/{draft.student.name}.pdf" for draft in self.drafts]
        if papers[0] in made:
            from .binding import bound

            joined = bound(staging.read(made[paper]) for paper in papers)
            staged |= staging.add(PAPERS, {f"{self.source.name}-all.pdf": joined})
        return staged

    def _record(self, request: Request, manifest: Manifest) -> Record:
        """Files of other formats stay for as long as they show the same edition."""
        earlier = manifest.record(self.name)
        if earlier.edition != self.stamp.edition:
            earlier = Record()
        documents = [each for draft in self.drafts for each in (draft.student, draft.solutions)]
        record = Record(
            key=self.stamp.key,
            files=[path for path in earlier.files if manifest.is_intact(path)],
            source=freshness.origin(self.source, manifest),
            inputs=self.stamp.inputs,
            edition=self.stamp.edition,
            formats=sorted({*earlier.formats, *request.formats}),
            documents=[[each.folder, each.name, each.title] for each in documents],
            seed=request.seed,
            papers=fingerprints.of_values([paper.recipient for paper in request.papers]),
            class_list=manifest.relative(request.class_list) if request.class_list else "",
            wanted_engine=request.engine,
        )
        return manifest.with_tally(record, self.tally())


def _doubt(step: CheckedStep) -> int:
    return (None, *get_args(Audit)).index(step.audit)


def check_all(sources: Sequence[Source], request: Request, workers: Workers) -> list[CheckedSheet]:
    sheets, todo = [], []
    for source, sheet in zip(sources, read_all(sources), strict=True):
        inputs = freshness.inputs_of(sheet)
        stamp = freshness.stamp(source, inputs, request, Manifest(request.out))
        sheets.append(CheckedSheet(source, sheet.settings, inputs, stamp))
        draft = partial(jobs.draft, sheet, request.seed, audit=request.audit)
        todo.append([partial(draft, paper) for paper in request.papers])
    drafts = workers.run("Proving", todo)
    return [replace(sheet, drafts=own) for sheet, own in zip(sheets, drafts, strict=True)]
