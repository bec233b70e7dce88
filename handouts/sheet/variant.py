"""A sheet as it was read, and the documents that it gives one recipient."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import partial
from itertools import count, product
from pathlib import Path
from string import ascii_lowercase
from typing import Literal, NamedTuple
from uuid import UUID, uuid4

from ..document import (
    Aside,
    AsideKind,
    Block,
    Blocks,
    Choices,
    Document,
    Problem,
    Recipient,
    Space,
    Working,
    as_letters,
)
from ..errors import Fault, Faults, Location
from ..phrases import counted
from ..settings import Settings
from .answers import Question, answer_of, question_of, shortcomings
from .marking import as_blocks, working_of
from .prose import Phrase, fill_phrase
from .repeats import once_for_each_draw
from .scope import CheckedStep, Findings, Outcome, Passage, Scope, Target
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
    borrowed: str = ""  # its `from=`
    home: Passage | None = None  # the introduction of the sheet that it came from
    choose: int = 0  # how many of the `bank` stand in its place
    bank: list[Section] = field(default_factory=list)
    # New for each copy, but the same in every process that the sheet is sent to.
    reading: UUID = field(default_factory=uuid4, init=False, compare=False)

    @property
    def passages(self) -> list[Passage]:
        return [p for each in (self, *self.parts) for p in (each.question, *each.asides)]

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
    heading: Phrase = ()  # the title, if it holds mathematics

    @property
    def name(self) -> str:
        return self.path.stem


@dataclass(frozen=True)
class Variant:
    student: Document
    solutions: Document
    checks: tuple[CheckedStep, ...]
    warnings: tuple[Fault, ...]
    faults: tuple[Fault, ...] = ()  # only a preview goes on after one
    links: tuple[Target, ...] = ()


class _Settled(NamedTuple):
    student: Problem
    key: Problem
    scope: Scope | None
    questions: list[Question]  # its own text, then its parts


def realise(
    sheet: Sheet,
    seed: str,
    recipient: Recipient | None = None,
    *,
    audit: bool = False,
    is_preview: bool = False,
) -> Variant:
    """Draws, computes and checks one paper. Refuted steps are listed in `checks`, not raised."""
    who = recipient and (recipient.student_id or recipient.name or recipient.variant)
    root = Seed((seed, who or ""))
    blank = Scope(sheet.settings, root, Outcome(), False, audit=audit, is_preview=is_preview)
    for turn in range(MAX_REDRAWS):
        whole = Outcome()
        common = root.of("sheet", "again", turn) if turn else root.of("sheet")
        variant = _paper(sheet, recipient, blank, common, whole)
        if not whole.needs_another_paper:
            break
    if not is_preview:
        whole.faults.raise_any()
    return variant


def _paper(
    sheet: Sheet, recipient: Recipient | None, blank: Scope, common: Seed, whole: Outcome
) -> Variant:
    """`common` draws the introduction's values."""
    root = blank.seed
    sections = _chosen(sheet.problems, root.of("bank"), whole.faults)
    passages = [sheet.introduction, *(p for section, _ in sections for p in section.passages)]
    blank = replace(blank, equations=_numbered(passages, whole.faults))
    introduction = Section(sheet.introduction, unnumbered=True)
    opening, found = _first_lucky_draw(introduction, blank, common)
    whole.add(found)
    preamble, paper, asked = opening.questions, [*opening.questions], []
    student_problems, key_problems = [], []
    for section, chosen_by in sections if opening.scope else ():
        outer = opening.scope
        if section.home:
            outer = _entered(section.home, replace(blank, outcome=whole), common)
        if not outer:
            continue
        student, key, _, questions = _settled(section, outer, root.of("problem", section.id), whole)
        paper += questions
        if section.unnumbered:
            preamble = preamble + questions
        else:
            asked.append((questions, preamble))
        label = "" if section.unnumbered else str(len(asked))
        student_problems.append(replace(student, label=label, chosen_by=chosen_by))
        key_problems.append(replace(key, label=label, chosen_by=chosen_by))
    heading = fill_phrase(sheet.heading, replace(opening.scope or blank, outcome=whole))
    warnings = [*sheet.warnings, *whole.faults.warnings]
    for problem, preamble in () if whole.faults else asked:
        warnings += shortcomings(problem, preamble, paper)
    title = as_letters(heading) if heading else sheet.title
    document = partial(
        Document, sheet.name, title, sheet.settings, recipient=recipient, heading=heading
    )
    return Variant(
        student=document(opening.student.blocks, (*student_problems,), has_solutions=False),
        solutions=document(
            opening.key.blocks,
            (*key_problems,),
            has_solutions=True,
            introduction_as_asked=opening.key.as_asked,
        ),
        checks=tuple(dict.fromkeys(whole.checks)),
        warnings=tuple(dict.fromkeys(warnings)),
        faults=tuple(whole.faults),
        links=tuple(dict.fromkeys(whole.links)),
    )


def _chosen(
    sections: Sequence[Section], seed: Seed, faults: Faults
) -> list[tuple[Section, Location | None]]:
    """The paper's problems, each with the heading that chose it from a bank. None comes twice."""
    taken = {section.question.location for section in sections}
    paper: list[tuple[Section, Location | None]] = []
    for section in sections:
        if not section.choose:
            paper.append((section, None))
            continue
        heading = section.question.location
        left = [each for each in section.bank if each.question.location not in taken]
        if len(left) < section.choose:
            few = counted(len(left), "problem")
            faults.add(heading, f"This leaves {few} to choose from. Lower `choose`, or add some.")
        # By its id, so that a new problem in the bank moves no other.
        ranked = sorted(left, key=lambda each: seed.of(each.id).below(2**64))
        taken |= {each.question.location for each in ranked[: section.choose]}
        paper += [(each, heading) for each in left if each.question.location in taken]
    return paper


def _numbered(passages: Sequence[Passage], faults: Faults) -> dict[tuple[Path, str], str]:
    """The equations of solutions are S1, S2, ..., so students' numbers have no gaps."""
    numbers = {}
    places: dict[tuple[Path, str], Location] = {}
    counts = {False: count(1), True: count(1)}
    for passage in passages:
        for label, location in passage.labels:
            if (first := places.setdefault((location.file, label), location)) is not location:
                faults.add(location, f"Line {first.line} has the label `{label}` too. Rename one.")
                continue
            prefix = "S" if passage.is_secret else ""
            numbers[location.file, label] = f"{prefix}{next(counts[passage.is_secret])}"
    return numbers


def _settled(section: Section, outer: Scope, seed: Seed, whole: Outcome) -> _Settled:
    make = partial(_first_lucky_draw, section, outer)
    if outer.is_drawn or outer.data or outer.is_preview:
        settled, outcome = make(seed)
    else:
        name = section.reading, outer.audit, (*outer.equations.items(),)
        settled, outcome = once_for_each_draw(name, seed, make)
    if outer.lacks_names:
        return settled._replace(questions=[])
    whole.add(outcome)
    return settled


def _first_lucky_draw(section: Section, outer: Scope, seed: Seed) -> tuple[_Settled, Outcome]:
    """The students' and the key's problem."""
    # Options that differ within the set decimals come first. A seed's values rest on this order.
    tries = product((False, True), range(MAX_REDRAWS)) if section.varies else [(True, 0)]
    for accepts_small_options, attempt in tries:
        outcome = Outcome(accepts_small_options=accepts_small_options)
        questions: list[Question] = []
        for_key = replace(outer, outcome=outcome)
        key, scope = _problem(section, for_key, seed.of(attempt), questions, outer)
        if outer.is_drawn and (names := outcome.left_no_option) is not None:
            outcome.needs_another_paper = not section.varies or names <= outer.values.keys()
        if outcome.needs_another_paper or not outcome.unlucky:
            break
    student = key
    if outer.is_preview or not outcome.faults:
        for_students = replace(for_key, for_students=True)
        student, _ = _problem(section, for_students, seed.of(attempt), [], outer)
    return _Settled(student, _with_questions(key, student), scope, questions), outcome


def _with_questions(key: Problem, student: Problem) -> Problem:
    """The key, told how students see each block of its question that it answers in place."""
    pairs = enumerate(zip(key.blocks, student.blocks, strict=False))
    return replace(
        key,
        as_asked={
            position: asked
            for position, (own, asked) in pairs
            if not isinstance(asked, Space | Aside) and own != asked
        },
        parts=tuple(map(_with_questions, key.parts, student.parts)),
    )


def _problem(
    section: Section, outer: Scope, seed: Seed, questions: list[Question], common: Scope
) -> tuple[Problem, Scope | None]:
    """For the key, it adds to `questions`. `common` is the scope of the introduction."""
    settings = replace(outer.settings, decimals=outer.decimals(section.decimals))
    if section.space is not None:
        settings = replace(settings, space=section.space)
    outer = replace(
        outer, settings=settings, shuffle=outer.shuffle or section.shuffle, findings=Findings()
    )
    scope = _entered(section.question, outer, seed)
    if scope is None:
        return Problem("", (), ()), None
    blocks = [*scope.passage(section.question), *_asides(section, scope, "hint")]
    title = fill_phrase(section.title, scope)
    answer, working = None, Working()
    if scope.for_students:
        blocks += _space(section, scope, blocks)
    else:
        blocks += _asides(section, scope, "solution")
        # Before the marking notes, whose derivations may be of a common wrong answer.
        with scope.outcome.faults.catching(section.question.location):
            answer = answer_of(scope.findings)
        results = scope.findings.results[:]
        location, decimals = section.question.location, settings.decimals
        questions.append(question_of(location, (*blocks,), scope.findings, answer, decimals))
        notes = _asides(section, scope, "marking")
        scope.findings.results = results
        with scope.outcome.faults.catching(location):
            working = working_of(scope, common, answer)
        if listed := as_blocks(working.mistakes):
            notes[-1:] = [Aside("marking", (*(notes[-1].blocks if notes else ()), *listed))]
        blocks += notes
    parts = []
    for letter, part in zip(ascii_lowercase, section.parts, strict=False):
        filled, _ = _problem(part, scope, seed.of("part", part.id or letter), questions, common)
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
        working=working,
        source=section.question.location,
    )
    return problem, scope


def _entered(passage: Passage, outer: Scope, seed: Seed) -> Scope | None:
    if not passage.incomplete:
        with outer.outcome.faults.catching(passage.location):
            return outer.entering(passage, seed)
    if not outer.is_preview:
        return None
    # What it prints without those names is shown, but the faults that follow are not told.
    outer = replace(outer, outcome=Outcome(), lacks_names=True, in_solution=passage.is_secret)
    with outer.outcome.faults.catching(passage.location):
        return outer.entering(passage, seed)
    return outer


def _asides(section: Section, outer: Scope, kind: AsideKind) -> list[Aside]:
    contents: list[Blocks] = []
    for passage in section.asides:
        if passage.kind == kind and (scope := _entered(passage, outer, outer.seed)):
            contents.append(scope.passage(passage))
    if kind == "solution" and outer.findings.corrections:
        contents[:1] = [(*outer.findings.corrections, *(contents[0] if contents else ()))]
    return [Aside(kind, blocks) for blocks in contents if blocks]


def _space(section: Section, scope: Scope, blocks: list[Block]) -> list[Block]:
    is_multiple_choice = any(isinstance(block, Choices) for block in blocks)
    needs_none = section.space is None and (section.unnumbered or is_multiple_choice)
    if section.parts or needs_none or not scope.settings.space:
        return []
    return [Space(scope.settings.space)]
