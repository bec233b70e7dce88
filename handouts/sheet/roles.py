"""Roles, such as {value}`TP + FP`: computed mathematics in prose."""

from __future__ import annotations

from dataclasses import dataclass
from difflib import get_close_matches
from itertools import pairwise

from derivations.derivation import Derivation, Step, conclusion
from derivations.formula.builtins import OF_NUMBERS
from derivations.formula.errors import FormulaError
from derivations.formula.parser import parse, parse_given
from derivations.formula.printing import in_context
from derivations.formula.source import to_text
from derivations.formula.tree import Binary, Call, Definition, Name, Negation, Node, Relation, Tuple

from ..document import Formula, Inline, Prose, Text
from ..errors import Complaint, Location, unknown
from ..settings import read_decimals
from .library import from_library, library_name
from .numbers import names_in
from .scene import UNDEFINED, Scene

OF_FORMULAS = ("formula", "claim", "definition", "value", "rounded")
OF_LIBRARY = ("start", "result", "statement", "conditions")
ROLES = OF_FORMULAS + OF_LIBRARY


@dataclass(frozen=True)
class Role:
    kind: str
    formula: Node  # for the library, the derivation's name
    location: Location
    decimals: int | None = None

    def fill(self, scene: Scene) -> Prose:
        prose: list[Inline] = []
        trees = self.trees(scene)
        for tree in trees if self.kind in OF_LIBRARY else scene.for_print(*trees):
            prose += [Text(", "), Text("undefined") if tree == UNDEFINED else Formula(tree)]
        return tuple(prose[1:])

    def trees(self, scene: Scene) -> tuple[Node, ...]:
        # Where it is only printed, `e^x` reads as it was meant.
        if self.kind != "formula" or Name("e") not in self.formula.walk():
            scene.doubt([self.formula], self.location)
        match self.kind:
            case "value" | "rounded":
                decimals = scene.settings.decimals if self.decimals is None else self.decimals
                rounding = decimals if self.kind == "rounded" else None
                value = scene.value(self.formula, rounding)
                scene.prints(self.formula, rounding)
                return (value,)
            case "definition":
                name, definitions = to_text(self.formula), scene.general.definitions
                if name in scene.values:
                    scene.prints(self.formula)
                    return (Relation((self.formula, scene.values[name]), ("=",)),)
                if name not in definitions:
                    raise Complaint(unknown("name", name, [*definitions, *scene.values]))
                if name in scene.known:
                    scene.prints(self.formula)
                return (as_drawn(definitions[name], scene),)
            case "claim":
                self._check(scene)
            case "formula":
                _refuse_misspelling(self.formula, scene)
            case _:
                derivation = from_library(to_text(self.formula))
                return in_context(self._quoted(derivation, scene), derivation.given)
        return (self.formula,)

    def _check(self, scene: Scene) -> None:
        assert isinstance(self.formula, Relation)
        sides = pairwise(self.formula.operands)
        for (left, right), relation in zip(sides, self.formula.operators, strict=True):
            scene.note(Step(left, relation, right, given=scene.general), self.location)

    def _quoted(self, derivation: Derivation, scene: Scene) -> tuple[Node, ...]:
        if self.kind == "conditions":
            return derivation.given.lines
        if self.kind == "start":
            return (derivation.start,)
        for step in derivation.steps:
            scene.note(step, self.location)
        result = derivation.steps[-1].formula
        if self.kind == "result":
            return (result,)
        return (Relation((derivation.start, result), (conclusion(derivation.steps),)),)


def as_drawn(line: Node, scene: Scene) -> Node:
    """`w := (a, b)` and `m := a` only name drawn values, so they are printed with them."""

    def filled(node: Node) -> Node:
        if isinstance(node, Name) and node.name in scene.values:
            scene.prints(node)
            return scene.values[node.name]
        if isinstance(node, Name) and (entries := scene.entries(node)):
            row = Tuple(tuple(map(filled, entries)))
            return node if row.items == entries else row
        is_arithmetic = isinstance(node, Tuple | Negation | Binary) or (
            isinstance(node, Call) and node.function in OF_NUMBERS
        )
        return node.map(filled) if is_arithmetic else node

    match line:
        case Definition(Name() as name, Tuple() | Name() as body):
            return Definition(name, filled(body))
    return line


def read_role(kind: str, text: str, location: Location) -> Role:
    text = text.strip()
    if kind not in ROLES:
        raise Complaint(unknown("role", kind, ROLES))
    if kind in OF_LIBRARY:
        return Role(kind, Name(library_name(text)), location)
    if kind == "rounded" and "," in text and text.rpartition(",")[2].strip().isdecimal():
        text, _, decimals = text.rpartition(",")
        return Role(kind, parse(text, location.line), location, read_decimals(decimals))
    formula = _formula_or_given(text, location) if kind == "formula" else parse(text, location.line)
    if kind == "claim" and not isinstance(formula, Relation):
        raise Complaint("A claim needs a relation, as in `a = b`. For a formula, use {formula}.")
    return Role(kind, formula, location)


def _formula_or_given(text: str, location: Location) -> Node:
    try:
        return parse(text, location.line)
    except FormulaError as error:
        try:
            return parse_given(text, location.line)
        except FormulaError:
            raise error from None


def _refuse_misspelling(formula: Node, scene: Scene) -> None:
    """Any name may be printed, but `precison` beside a defined `precision` is a slip."""
    for node in formula.walk():
        if isinstance(node, Name) and len(node.name) > 4 and node.name.isalpha():
            known = {name for line in scene.general.lines for name in names_in(line)}
            close = get_close_matches(node.name, known, n=1, cutoff=0.82)
            if close and node.name not in known and close[0].isalpha():
                raise FormulaError(
                    f"Unknown name `{node.name}`. Did you mean `{close[0]}`? "
                    f"If not, declare it in a `given` block: `{node.name} in reals`.",
                    node.place,
                )
