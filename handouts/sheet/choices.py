"""Multiple choice: a list of tick boxes, whose options must be told apart."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from string import ascii_uppercase

from derivations.derivation import Step
from derivations.engine.decimals import fixed_text
from derivations.formula.parser import parse
from derivations.formula.printing import to_latex
from derivations.formula.tree import Binary, Definition, ForAll, Membership, Node, Relation, Tuple

from ..document import (
    Blocks,
    Choices,
    Formula,
    Option,
    Prose,
    Tex,
    Text,
    plain_text,
)
from ..errors import Location
from .numbers import free_names, literal
from .prose import Phrase, fill_phrase
from .roles import Role
from .scene import FINE_DIGITS, UNDEFINED, Quantity, Scene

MAX_OPTIONS = len(ascii_uppercase)

_NOT_QUANTITIES = Relation | Tuple | Definition | Membership | ForAll
_STAYS_LAST = re.compile(r"(none|all|both|neither) of (the above|these|them)", re.IGNORECASE)
_UNIT = r"(\s*%|\s+[a-z]+|)\.?"
_TYPED_NUMBER = re.compile(
    rf"(-?\d{{1,15}}(?:\.\d{{1,15}})?(?:e-?\d\d?)?(?:/[1-9]\d{{0,15}})?){_UNIT}"
)


@dataclass(frozen=True)
class Choice:
    phrase: Phrase
    is_right: bool
    location: Location


@dataclass(frozen=True)
class MultipleChoice:
    choices: tuple[Choice, ...]

    def fill(self, scene: Scene) -> Blocks:
        faults_before = len(scene.outcome.faults)
        filled = [(choice, fill_phrase(choice.phrase, scene)) for choice in self.choices]
        if not scene.for_students and len(scene.outcome.faults) == faults_before:
            quantities = [each for pair in filled if (each := _quantity(*pair))]
            _require_different(filled, quantities, scene)
            if not scene.outcome.accepts_small_options:
                self._require_different_decimals(filled, scene)
            has_one_unit = len({each.unit for each in quantities}) == 1
            scene.findings.quantities = [q for q in quantities if has_one_unit or not q.unit]
        if scene.shuffle:
            filled = _shuffled(filled, scene)
        options = (Option(prose, c.is_right and not scene.for_students) for c, prose in filled)
        return (Choices(tuple(options)),)

    def _require_different_decimals(self, filled: list[tuple[Choice, Prose]], scene: Scene) -> None:
        coarse = replace(scene, rounding=fixed_text)
        cut = [(choice, fill_phrase(choice.phrase, coarse)) for choice in self.choices]
        if cut != filled:
            _require_different(cut, [each for pair in cut if (each := _quantity(*pair))], coarse)


def differ(left: Node, right: Node, scene: Scene) -> bool:
    if free_names(left, scene.particular) or free_names(right, scene.particular):
        return Step(left, "=", right, given=scene.particular).status == "refuted"
    # Rounding is certified, so it tells numbers apart at a fraction of a refutation's cost.
    if scene.fine_value(left) != scene.fine_value(right):
        return True
    # Large numbers may differ beyond those digits.
    return bool(literal(scene.value(Binary("-", left, right), FINE_DIGITS, fixed_text)))


def _shuffled(filled: list[tuple[Choice, Prose]], scene: Scene) -> list[tuple[Choice, Prose]]:
    """In an order of its own for each list under one heading. "None of these" stays last."""
    earlier = scene.findings.shuffled_lists
    scene.findings.shuffled_lists += 1
    lot = scene.lot.of("list", earlier) if earlier else scene.lot.of("options")
    return sorted(lot.shuffled(filled), key=lambda pair: bool(_STAYS_LAST.match(_typed(pair[1]))))


def _require_different(
    filled: Sequence[tuple[Choice, Prose]], quantities: Sequence[Quantity], scene: Scene
) -> None:
    first_printed: dict[str, Choice] = {}
    for choice, prose in filled:
        with scene.outcome.faults.catching(choice.location):
            if (first := first_printed.setdefault(_printed(prose, scene), choice)) is not choice:
                problem = f"This option prints like the one on line {first.location.line}"
                raise scene.unlucky(problem, "Change one, or add decimals.")
    if len(first_printed) < len(filled):
        return
    for one, other in combinations(quantities, 2):
        if one.unit == other.unit and not (one.is_right and other.is_right):
            pairs = dict.fromkeys([(one.meant, other.meant), (one.shown, other.shown)])
            with scene.outcome.faults.catching(other.location):
                if not all(differ(left, right, scene) for left, right in pairs):
                    problem = f"This option has the value of the one on line {one.location.line}"
                    raise scene.unlucky(problem, "Change one.")


def _quantity(choice: Choice, prose: Prose) -> Quantity | None:
    """What an option stands for if it is a role or a typed number, with at most a unit."""
    shown = prose[0].tree if prose and isinstance(prose[0], Formula) else None
    match choice.phrase:
        case (Role("formula" | "value" | "rounded", meant), *_) if shown and shown != UNDEFINED:
            unit = re.fullmatch(_UNIT, _typed(prose[1:]))
            if unit and not isinstance(shown, _NOT_QUANTITIES) and not shown.sense.shape:
                return Quantity(meant, shown, unit[1].strip(), choice.is_right, choice.location)
        case _ if typed := _TYPED_NUMBER.fullmatch(_typed(prose)):
            number = parse(typed[1])
            return Quantity(number, number, typed[2].strip(), choice.is_right, choice.location)
    return None


def _typed(prose: Prose) -> str:
    """Text and simple LaTeX as plain text, with `?` for anything else."""
    text = "".join(
        item.text if isinstance(item, Text) else item.source if isinstance(item, Tex) else "?"
        for item in prose
    )
    text = re.sub(r"(?<!\d)\\[dt]?frac\{(\d+)\}\{(\d+)\}", r"\1/\2", text)
    text = re.sub(r"\s*\\(?:times|cdot)\s*10\^\{(-?\d+)\}", r"e\1", text)
    return text.replace("−", "-").replace("\\%", "%")


def _printed(prose: Prose, scene: Scene) -> str:
    text = plain_text(prose, lambda tree: to_latex(tree, scene.settings.notation))
    return "".join(text.split())
