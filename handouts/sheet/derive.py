"""The `derive` block, and the two exercises made from it."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from derivations.derivation import Step, conclusion
from derivations.formula.given import Given
from derivations.formula.tree import Call, Name, Node

from ..document import Block, Blocks, Chain, Conditions, Display, Formula, Line, Paragraph, Text
from ..errors import Complaint, Location
from .facts import Fact
from .library import from_library, library_name
from .mistakes import planted
from .options import Fence, flag
from .prose import read_reason
from .scene import Scene
from .steps import Written, last_lines_without_value, read_written, worked


@dataclass(frozen=True)
class Derive:
    location: Location
    lines: tuple[Written, ...]
    library: str = ""
    bare: bool = False
    # Step numbers, from 1. Empty leaves the choice to us; None is no such exercise.
    gaps: tuple[int, ...] | None = None
    mistake: tuple[int, ...] | None = None

    def fill(self, scene: Scene) -> Blocks:
        faults_before = len(scene.outcome.faults)
        own = self._scene(scene)
        own.doubt(
            (line.content for line in self.lines if isinstance(line.content, Node)), self.location
        )
        start, placed, ending = self._steps(own)
        steps = [step for step, _ in placed]
        if len(scene.outcome.faults) > faults_before:
            return ()
        if steps:
            conclusion(steps)  # refuses `<=` followed by `>=`
        for step, location in placed:
            with scene.outcome.faults.catching(location):
                scene.note(step, location)
        if len(scene.outcome.faults) > faults_before:
            return ()
        lines = [_line(step, location, scene) for step, location in placed]
        lines += [Line("=", formula, read_reason(why, self.location)) for formula, why in ending]
        chain = Chain(start, tuple(lines))
        if self.gaps is not None:
            chain = self._with_gaps(chain, scene)
        self._record(placed, own)
        if self.mistake is not None:
            chain = self._with_mistake(chain, steps, own)
        chain = _for_print(chain, own)
        if scene.in_solution:  # where there are no gaps and no mistake
            scene.findings.last_chain = chain, own
            scene.findings.is_rounded = (self.lines or steps)[-1].relation == "~="
            scene.findings.decimals = self._decimals(scene)
        return (*self._conditions(own), chain)

    def _scene(self, scene: Scene) -> Scene:
        """A library derivation brings its own conditions, and meets ours only if continued."""
        if not self.library:
            return scene
        theirs = from_library(self.library).given
        if not self.lines:
            return replace(scene, domain=theirs, values={}, data=None)
        scene = replace(scene, domain=theirs + scene.domain)
        scene.require_consistency()
        return scene

    def _steps(
        self, scene: Scene
    ) -> tuple[Node, list[tuple[Step, Location]], list[tuple[Node, str]]]:
        lines = self.lines
        if self.library:
            derivation = from_library(self.library)
            start, steps = derivation.start, [(step, self.location) for step in derivation.steps]
            if _fixes_a_vector(scene, derivation.given):
                steps = [(replace(step, given=scene.general), at) for step, at in steps]
        else:
            assert isinstance(lines[0].content, Node)
            start, steps, lines = lines[0].content, [], lines[1:]
        steps += worked(steps[-1][0].formula if steps else start, lines, scene)
        last = steps[-1][0].formula if steps else start
        return start, steps, last_lines_without_value(start, last, lines, scene)

    def _record(self, placed: Sequence[tuple[Step, Location]], scene: Scene) -> None:
        """The values that its computed steps print, or that students need for them."""
        computed = {line.location: line.content for line in self.lines if line.uses_values}
        gaps = () if self.gaps is None else self._gaps(len(placed))
        for number, (step, location) in enumerate(placed, 1):
            if location not in computed:
                continue
            formulas = [step.before]
            if computed[location] == "@numbers" and not scene.in_solution:
                formulas = list(map(Name, sorted(Fact(step.before, scene).names)))
            for formula in formulas:
                scene.prints(formula, key_only=scene.in_solution or number in gaps)

    def _gaps(self, count: int) -> Sequence[int]:
        return self.gaps or range(1, max(count, 2))

    def _decimals(self, scene: Scene) -> int | None:
        if not self.lines or (last := self.lines[-1]).content != "@rounded":
            return None
        return scene.settings.decimals if last.decimals is None else last.decimals

    def _conditions(self, scene: Scene) -> list[Block]:
        given = from_library(self.library).given if self.library and not self.bare else Given()
        return [Conditions(scene.for_print(*given.lines))] if given.lines else []

    def _with_gaps(self, chain: Chain, scene: Scene) -> Chain:
        count = len(chain.lines)
        gaps = _existing(self._gaps(count), count)
        lines = [
            replace(line, formula=None) if number in gaps and scene.for_students else line
            for number, line in enumerate(chain.lines, 1)
        ]
        return Chain(chain.start, tuple(lines), boxed=False, numbered=True)

    def _with_mistake(self, chain: Chain, steps: Sequence[Step], scene: Scene) -> Chain:
        allowed = _existing(self.mistake or range(1, len(steps) + 1), len(steps))
        number, wrong = planted(steps, allowed, scene.lot.of("mistake"))
        lines = list(chain.lines)
        lines[number - 1] = replace(lines[number - 1], formula=wrong)
        if not scene.for_students:
            lines[number - 1] = replace(lines[number - 1], status="refuted")
            scene.findings.corrections += [
                Paragraph((Text(f"Line {number} is wrong. It should read"),)),
                Display(Formula(*scene.for_print(steps[number - 1].formula))),
            ]
        return Chain(chain.start, tuple(lines), boxed=False, numbered=True)


def read_derive(fence: Fence, is_secret: bool) -> Derive:
    options = fence.options(
        {"from": library_name, "bare": flag, "show": flag, "gaps": _numbers, "mistake": _numbers}
    )
    exercises = options.keys() & {"gaps", "mistake"}
    if not is_secret and not exercises and "show" not in options:
        fence.faults.add(
            fence.location,
            "Students would see this derivation. Put `### Solution` above it, "
            "or write `derive show` if they are meant to.",
        )
    if len(exercises) > 1 or (exercises and is_secret):
        raise Complaint("Use one of `gaps` and `mistake`, in the question and not its solution.")
    is_continued = "from" in fence.arguments
    lines: list[Written] = []
    for position, (text, location) in enumerate(fence.lines()):
        with fence.faults.catching(location):
            written = read_written(text, location)
            lines += written
            if not written[0].relation and (position or is_continued):
                raise Complaint("A step starts with its relation, as in `= a + b`.")
            if written[0].relation and not (position or is_continued):
                raise Complaint("The first line is the formula to start from, with no relation.")
    if not is_continued and max(len(lines), len(list(fence.lines()))) < 2:
        raise Complaint("Write a first line and then a step a line, or name one: `from=NAME`.")
    return Derive(
        fence.location,
        tuple(lines),
        library=options.get("from", ""),
        bare="bare" in options,
        gaps=options.get("gaps"),
        mistake=options.get("mistake"),
    )


def _for_print(chain: Chain, scene: Scene) -> Chain:
    formulas = iter(
        scene.for_print(chain.start, *(each.formula for each in chain.lines if each.formula))
    )
    start = next(formulas)
    lines = (replace(line, formula=line.formula and next(formulas)) for line in chain.lines)
    return replace(chain, start=start, lines=tuple(lines))


def _fixes_a_vector(scene: Scene, theirs: Given) -> bool:
    """If so the library's proof may not apply: `P := (0.5, 0.6)` is not `in simplex(2)`."""
    defined = theirs.memberships.keys() & (scene.domain.definitions.keys() - theirs.definitions)
    return any(isinstance(kind, Call) for name in defined for kind in theirs.memberships[name])


def _line(step: Step, location: Location, scene: Scene) -> Line:
    # In an exercise, a mark on one step would tell students something of the others.
    status: Any = "proved" if scene.for_students and not step.assumed else step.status
    return Line(step.relation, step.formula, read_reason(step.reason, location), status)


def _numbers(text: str) -> tuple[int, ...]:
    if not re.fullmatch(r"(\d{1,3}(,\d{1,3})*)?", text):
        raise Complaint(f"List step numbers with no spaces, as in `2,4`, not `{text}`.")
    return tuple(map(int, text.split(","))) if text else ()


def _existing(numbers: Sequence[int], count: int) -> Sequence[int]:
    for number in numbers:
        if not 1 <= number <= count:
            raise Complaint(f"There is no step {number}. The steps are 1 to {count}.")
    return numbers
