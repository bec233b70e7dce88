"""A sheet as it was read, and the documents that it gives one recipient."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import partial
from itertools import product
from pathlib import Path
from string import ascii_lowercase
from typing import Literal, NamedTuple

from ..document import Aside, AsideKind, Block, Blocks, Choices, Document, Problem, Recipient, Space
from ..errors import Fault
from ..settings import Settings
from .answers import Question, answer_of, question_of, shortcomings
from .prose import Phrase, fill_phrase
from .scope import CheckedStep, Findings, Outcome, Passage, Scope
from .values import Seed

MAX_REDRAWS = 100


@dataclass
class Section:
    """A problem or a part."""

    question: Passage
    title: Phrase = ()
    id: str = ""
    asides: list[Passage] = field(default_factory=list)
    parts: list[Section] = field(default_factory=list)
    points: Decimal | None = None
    space: float | None = None
    decimals: int | None = None
    grade: Literal["number", "essay"] | None = None
    shuffle: bool = False
    beyond: bool = False
    new_page: bool = False
    unnumbered: bool = False
    borrowed: str = ""  # the id of the lecture problem that it stands for
    home: Passage | None = None  # the introduction of the lecture sheet that it came from

    @property
    def varies(self) -> bool:
        return any(section.question.varies for section in (self, *self.parts))


@dataclass(frozen=True)
class Sheet:
    """As it was read: nothing is drawn, computed or checked yet."""

    path: Path
    title: str
    settings: Settings
    introduction: Passage
    problems: tuple[Section, ...]
    inputs: tuple[Path, ...]  # every file that it depends on
    warnings: tuple[Fault, ...] = ()  # of its text; each paper may add more

    @property
    def name(self) -> str:
        return self.path.stem


@dataclass(frozen=True)
class Variant:
    student: Document
    solutions: Document
    checks: tuple[CheckedStep, ...]
    warnings: tuple[Fault, ...]


class _Settled(NamedTuple):
    student: Problem
    key: Problem
    scope: Scope | None
    questions: list[Question]  # its own text, then its parts


def realise(
    sheet: Sheet, seed: str, recipient: Recipient | None = None, *, audit: bool = False
) -> Variant:
    """Draws, computes and checks one paper. Refuted steps are listed in `checks`, not raised."""
    who = recipient and (recipient.student_id or recipient.name or recipient.variant)
    root, whole = Seed((seed, who or "")), Outcome()
    blank = Scope(sheet.settings, root, Outcome(), for_students=False, audit=audit)
    opening = _settled(Section(sheet.introduction, unnumbered=True), blank, root.of("sheet"), whole)
    preamble, paper, asked = opening.questions, [*opening.questions], []
    student_problems, key_problems = [], []
    for section in sheet.problems if opening.scope else ():
        outer = blank.entering(section.home, root.of("sheet")) if section.home else opening.scope
        assert outer
        student, key, _, questions = _settled(section, outer, root.of("problem", section.id), whole)
        paper += questions
        if section.unnumbered:
            preamble = preamble + questions
        else:
            asked.append((questions, preamble))
        label = "" if section.unnumbered else str(len(asked))
        student_problems.append(replace(student, label=label))
        key_problems.append(replace(key, label=label))
    whole.faults.raise_any()
    warnings = [*sheet.warnings, *whole.faults.warnings]
    for problem, preamble in asked:
        warnings += shortcomings(problem, preamble, paper)
    document = partial(Document, sheet.name, sheet.title, sheet.settings, recipient=recipient)
    return Variant(
        student=document(opening.student.blocks, (*student_problems,), has_solutions=False),
        solutions=document(opening.key.blocks, (*key_problems,), has_solutions=True),
        checks=tuple(dict.fromkeys(whole.checks)),
        warnings=tuple(dict.fromkeys(warnings)),
    )


def _settled(section: Section, outer: Scope, seed: Seed, whole: Outcome) -> _Settled:
    """The students' and the key's problem, at the first draw that is not unlucky."""
    # Options that differ within the set decimals come first. A seed's values rest on this order.
    tries = product((False, True), range(MAX_REDRAWS)) if section.varies else [(True, 0)]
    for accepts_small_options, attempt in tries:
        outcome = Outcome(accepts_small_options=accepts_small_options)
        questions: list[Question] = []
        key, scope = _problem(section, replace(outer, outcome=outcome), seed.of(attempt), questions)
        if not outcome.unlucky:
            break
    student = key
    if not outcome.faults:
        for_students = replace(outer, outcome=outcome, for_students=True)
        student, _ = _problem(section, for_students, seed.of(attempt), [])
    whole.faults += [fault for fault in outcome.faults if fault not in whole.faults]
    whole.faults.warnings += outcome.faults.warnings
    whole.checks += outcome.checks
    return _Settled(student, key, scope, questions)


def _problem(
    section: Section, outer: Scope, seed: Seed, questions: list[Question]
) -> tuple[Problem, Scope | None]:
    """For the key, it adds to `questions`."""
    settings = replace(outer.settings, decimals=outer.decimals(section.decimals))
    if section.space is not None:
        settings = replace(settings, space=section.space)
    outer = replace(
        outer, settings=settings, shuffle=outer.shuffle or section.shuffle, findings=Findings()
    )
    scope = _entered(section.question, outer, seed)
    if scope is None:
        return Problem("", (), ()), None
    blocks = [*scope.fill(section.question.pieces), *_asides(section, scope, "hint")]
    title = fill_phrase(section.title, scope)
    answer = None
    if scope.for_students:
        blocks += _space(section, scope, blocks)
    else:
        blocks += _asides(section, scope, "solution")
        # Before the marking notes, whose derivations may be of a common wrong answer.
        with scope.outcome.faults.catching(section.question.location):
            answer = answer_of(scope.findings)
        location, decimals = section.question.location, settings.decimals
        questions.append(question_of(location, (*blocks,), scope.findings, answer, decimals))
        blocks += _asides(section, scope, "marking")
    parts = []
    for letter, part in zip(ascii_lowercase, section.parts, strict=False):
        filled, _ = _problem(part, scope, seed.of("part", part.id or letter), questions)
        parts.append(replace(filled, label=letter, graded_as=part.grade or section.grade))
    problem = Problem(
        label="",
        title=title,
        blocks=tuple(blocks),
        parts=tuple(parts),
        points=section.points,
        beyond_lecture=section.beyond,
        new_page=section.new_page,
        answer=answer,
        graded_as=section.grade,
    )
    return problem, scope


def _entered(passage: Passage, outer: Scope, seed: Seed) -> Scope | None:
    if not passage.incomplete:
        with outer.outcome.faults.catching(passage.location):
            return outer.entering(passage, seed)
    return None


def _asides(section: Section, outer: Scope, kind: AsideKind) -> list[Block]:
    contents: list[Blocks] = []
    for passage in section.asides:
        if passage.kind == kind and (scope := _entered(passage, outer, outer.seed)):
            contents.append(scope.fill(passage.pieces))
    if kind == "solution" and outer.findings.corrections:
        contents[:1] = [(*outer.findings.corrections, *(contents[0] if contents else ()))]
    return [Aside(kind, blocks) for blocks in contents if blocks]


def _space(section: Section, scope: Scope, blocks: list[Block]) -> list[Block]:
    is_multiple_choice = any(isinstance(block, Choices) for block in blocks)
    needs_none = section.space is None and (section.unnumbered or is_multiple_choice)
    if section.parts or needs_none or not scope.settings.space:
        return []
    return [Space(scope.settings.space)]
