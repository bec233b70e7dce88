"""The lines of a `derive` block, and the steps that they become on one paper."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from derivations.derivation import Step, read_line
from derivations.formula.filling import with_numbers
from derivations.formula.given import Given
from derivations.formula.parser import parse
from derivations.formula.tree import Name, Node, Relation

from ..errors import Complaint, Location, unknown
from ..settings import read_decimals
from .data import COUNTS, with_metrics
from .numbers import free_names, literal
from .scene import UNDEFINED, Scene

_AT_THE_VALUES = ("@numbers", "@exact", "@rounded")
_COMPUTED = (*_AT_THE_VALUES, "@steps")
_NONZERO_COUNTS = Given.read([f"{', '.join(COUNTS)} in counts", f"{', '.join(COUNTS)} > 0"])


@dataclass(frozen=True)
class Written:
    """A line as the author wrote it. The first has no relation."""

    relation: str
    content: Node | str  # a formula, or one of the computed words
    reason: str
    assumed: bool
    location: Location
    decimals: int | None = None

    @property
    def uses_values(self) -> bool:
        return self.content in _AT_THE_VALUES


def read_written(text: str, location: Location) -> list[Written]:
    """Usually one; `a = b = c` on one line is three."""
    if text.startswith("@"):
        text = ("~= " if text.startswith("@rounded") else "= ") + text
    relation, source, reason, assumed = read_line(text, location.line)
    if not source.startswith("@"):
        if "@" in source:
            raise Complaint("A computed step stands alone on its line, as in `= @numbers`.")
        formula = parse(source, location.line)
        chain = formula if isinstance(formula, Relation) else Relation((formula,), ())
        links = zip((relation or "", *chain.operators), chain.operands, strict=True)
        return [
            Written(sign, side, reason if side is chain.operands[-1] else "", assumed, location)
            for sign, side in links
        ]
    name, argument = re.findall(r"(@\w*)(.*)", source)[0]
    argument = argument.strip(" ()\t")
    if name not in _COMPUTED:
        raise Complaint(unknown("computed step", name, _COMPUTED))
    if argument and name != "@rounded":
        raise Complaint(f"`{name}` stands alone after its relation. Remove `{argument}`.")
    needed = "~=" if name == "@rounded" else "="
    if relation != needed or assumed:
        raise Complaint(f"Write `{needed} {name}`, with no `assume`.")
    decimals = read_decimals(argument) if argument else None
    return [Written(needed, name, reason, False, location, decimals)]


def worked(start: Node, lines: Sequence[Written], scene: Scene) -> Iterator[tuple[Step, Location]]:
    """The steps from `start`, each with the conditions that it is to be checked on."""
    above, given = start, scene.general
    puts_numbers_in = any(line.uses_values for line in lines)
    ending = _ending_without_value(start, lines, scene)
    if ending:
        given = _for_any_counts(scene)
    for line in lines:
        if line.uses_values:
            if ending:
                return
            given = scene.particular
        steps = None
        with scene.outcome.faults.catching(line.location):
            steps = _steps(above, line, given, scene)
        if steps is None:
            return
        for step in steps:
            is_general = puts_numbers_in and given is scene.general
            yield _unless_a_coincidence(step, scene) if is_general else step, line.location
            above = step.formula


def _for_any_counts(scene: Scene) -> Given:
    return with_metrics(scene.domain) + _NONZERO_COUNTS


def _unless_a_coincidence(step: Step, scene: Scene) -> Step:
    """`precision = TP/(TP + FN)` is wrong, even for data in which `FP` equals `FN`."""
    if not scene.data or step.relation != "=" or any(map(scene.has_own, COUNTS)):
        return step
    general = replace(step, given=_for_any_counts(scene))
    sides = [free_names(side, general.given) for side in (step.before, step.formula)]
    is_about_counts = all(names and names <= {*COUNTS} for names in sides)
    return general if is_about_counts and general.status == "refuted" else step


def last_lines_without_value(
    start: Node, above: Node, lines: Sequence[Written], scene: Scene
) -> list[tuple[Node, str]]:
    """What follows the steps when real data gives 0/0 or infinity: the numbers, then the word."""
    ending = _ending_without_value(start, lines, scene)
    if ending is None:
        return []
    line = next(line for line in lines if line.uses_values)
    if line.content != "@numbers" or isinstance(above, Name):
        return [(ending, "")]
    return [(with_numbers(above, scene.general, scene.known), line.reason), (ending, "")]


def _ending_without_value(start: Node, lines: Sequence[Written], scene: Scene) -> Node | None:
    if not scene.has_fixed_data or free_names(start, scene.particular):
        return None
    if not any(line.uses_values for line in lines):
        return None
    value = scene.value(start)
    return value if value in (UNDEFINED, Name("oo")) else None


def _steps(above: Node, line: Written, given: Given, scene: Scene) -> list[Step]:
    match line.content:
        case "@steps":
            return _differentiated(above, given)
        case "@numbers":
            if not scene.known:
                raise Complaint("There are no numbers to put in. Draw some, or define `p := 1/4`.")
            if not free_names(above, given) and scene.value(above) == UNDEFINED:
                raise Complaint("The line above is undefined for this data. Use another form.")
            formula = with_numbers(above, scene.general, scene.known)
        case "@exact":
            formula = scene.value(above)
        case "@rounded":
            decimals = scene.settings.decimals if line.decimals is None else line.decimals
            formula = scene.value(above, decimals)
            if _loses_nothing(above, formula, scene):
                line = replace(line, relation="=")
        case Node() as formula:
            pass
    if formula == above and isinstance(line.content, str):
        return []
    return [Step(above, line.relation, formula, line.reason, given, line.assumed)]


def _loses_nothing(formula: Node, rounded: Node, scene: Scene) -> bool:
    """More digits rule most values out, and cost less than an exact value."""
    value = literal(rounded)
    finer = (scene.fine_value, scene.value)
    return value is not None and all(literal(find(formula)) == value for find in finer)


@lru_cache(maxsize=256)
def _differentiated(derivative: Node, given: Given) -> list[Step]:
    from derivations.calculus import worked_steps

    return list(worked_steps(derivative, given))
