"""From a `Sheet` to one recipient's documents."""

from __future__ import annotations

from dataclasses import dataclass, replace
from itertools import product
from string import ascii_lowercase
from typing import Literal

from ..document import Aside, Block, Blocks, Choices, Document, Problem, Recipient, Space
from ..errors import Fault
from .answers import answer_of
from .lots import Lot
from .model import CheckedStep, Passage, Section, Sheet
from .prose import fill_phrase
from .questions import question_of, shortcomings
from .scene import Findings, Outcome, Scene

MAX_REDRAWS = 100

AsideKind = Literal["hint", "solution", "marking"]


@dataclass(frozen=True)
class Variant:
    student: Document
    solutions: Document
    checks: tuple[CheckedStep, ...]
    warnings: tuple[Fault, ...]


def realise(
    sheet: Sheet, seed: str, recipient: Recipient | None = None, *, audit: bool = False
) -> Variant:
    """Draws, computes and checks one paper. Refuted steps are listed in `checks`, not raised."""
    who = recipient and (recipient.student_id or recipient.name or recipient.variant)
    lot = Lot((seed, who or ""))
    whole = Outcome()
    blank = Scene(sheet.settings, lot, Outcome(), for_students=False, audit=audit)

    opening = Section(sheet.introduction, unnumbered=True)
    student_opening, key_opening, common = _settled(opening, blank, lot.of("sheet"), whole)
    preamble, asked = [*whole.questions], []
    student_problems, key_problems, count = [], [], 0
    for section in sheet.problems if common else ():
        count += not section.unnumbered
        outer = blank.entering(section.home, lot.of("sheet")) if section.home else common
        assert outer
        earlier = len(whole.questions)
        student, key, _ = _settled(section, outer, lot.of("problem", section.id), whole)
        if section.unnumbered:
            preamble = preamble + whole.questions[earlier:]
        else:
            asked.append((whole.questions[earlier:], preamble))
        label = "" if section.unnumbered else str(count)
        student_problems.append(replace(student, label=label))
        key_problems.append(replace(key, label=label))
    whole.faults.raise_any()
    warnings = [*sheet.warnings, *whole.faults.warnings]
    for problem, preamble in asked:
        warnings += shortcomings(problem, preamble, whole.questions)

    def document(opening: Problem, problems: list[Problem], has_solutions: bool) -> Document:
        return Document(
            name=sheet.name,
            title=sheet.title,
            settings=sheet.settings,
            introduction=opening.blocks,
            problems=tuple(problems),
            has_solutions=has_solutions,
            recipient=recipient,
        )

    return Variant(
        student=document(student_opening, student_problems, False),
        solutions=document(key_opening, key_problems, True),
        checks=tuple(dict.fromkeys(whole.checks)),
        warnings=tuple(dict.fromkeys(warnings)),
    )


def check_sheet(sheet: Sheet, seed: str) -> tuple[CheckedStep, ...]:
    return realise(sheet, seed).checks


def _settled(
    section: Section, outer: Scene, lot: Lot, whole: Outcome
) -> tuple[Problem, Problem, Scene | None]:
    """The students' and the key's problem, at the first draw that is not unlucky."""
    # Options that differ within the set decimals come first. A seed's values rest on this order.
    tries = product((False, True), range(MAX_REDRAWS)) if section.varies else [(True, 0)]
    for accepts_small_options, attempt in tries:
        outcome = Outcome(accepts_small_options=accepts_small_options)
        key, scene = _problem(section, replace(outer, outcome=outcome), lot.of(attempt))
        if not outcome.unlucky:
            break
    student = key
    if not outcome.faults:
        for_students = replace(outer, outcome=outcome, for_students=True)
        student, _ = _problem(section, for_students, lot.of(attempt))
    whole.faults += [fault for fault in outcome.faults if fault not in whole.faults]
    whole.faults.warnings += outcome.faults.warnings
    whole.checks += outcome.checks
    whole.questions += outcome.questions
    return student, key, scene


def _problem(section: Section, outer: Scene, lot: Lot) -> tuple[Problem, Scene | None]:
    settings = outer.settings
    if section.decimals is not None:
        settings = replace(settings, decimals=section.decimals)
    if section.space is not None:
        settings = replace(settings, space=section.space)
    outer = replace(
        outer, settings=settings, shuffle=outer.shuffle or section.shuffle, findings=Findings()
    )
    scene = _entered(section.question, outer, lot)
    if scene is None:
        return Problem("", (), ()), None
    blocks = [*scene.fill(section.question.pieces), *_asides(section, scene, "hint")]
    title = fill_phrase(section.title, scene)
    answer = None
    if scene.for_students:
        blocks += _space(section, scene, blocks)
    else:
        blocks += _asides(section, scene, "solution")
        # Before the marking notes, whose derivations may be of a common wrong answer.
        with scene.outcome.faults.catching(section.question.location):
            answer = answer_of(scene.findings)
        location, decimals = section.question.location, settings.decimals
        scene.outcome.questions.append(
            question_of(location, (*blocks,), scene.findings, answer, decimals)
        )
        blocks += _asides(section, scene, "marking")
    parts = []
    for letter, part in zip(ascii_lowercase, section.parts, strict=False):
        filled, _ = _problem(part, scene, lot.of("part", part.id or letter))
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
    return problem, scene


def _entered(passage: Passage, outer: Scene, lot: Lot) -> Scene | None:
    if not passage.incomplete:
        with outer.outcome.faults.catching(passage.location):
            return outer.entering(passage, lot)
    return None


def _asides(section: Section, outer: Scene, kind: AsideKind) -> list[Block]:
    contents: list[Blocks] = []
    for passage in section.asides:
        if passage.kind == kind and (scene := _entered(passage, outer, outer.lot)):
            contents.append(scene.fill(passage.pieces))
    if kind == "solution" and outer.findings.corrections:
        contents[:1] = [(*outer.findings.corrections, *(contents[0] if contents else ()))]
    return [Aside(kind, blocks) for blocks in contents if blocks]


def _space(section: Section, scene: Scene, blocks: list[Block]) -> list[Block]:
    is_multiple_choice = any(isinstance(block, Choices) for block in blocks)
    needs_none = section.space is None and (section.unnumbered or is_multiple_choice)
    if section.parts or needs_none or not scene.settings.space:
        return []
    return [Space(scene.settings.space)]
