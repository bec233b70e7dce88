"""The `table` and `figure` blocks, which show a paper's values."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, ClassVar, Self

import yaml

from derivations.engine import Name, Node, from_python, parse, places_shown

from ... import pictures
from ...document import Blocks, Formula, Picture, Prose, Table, Text
from ...errors import Complaint, Location
from ...settings import read_switch
from ..charts import OWN_FIGURES, OwnFigure
from ..markup import Fence, FencedBlock, flag, read_width
from ..prose import Phrase, fill_phrase, phrase_of
from ..scope import Scope
from ..tabulation import ValueTable
from ..values import CASES, COUNTS, MAX_EXAMPLES, THRESHOLD, Examples

_LISTS_OF_WORDS = ("names", "classes")
_ASKED_ABOUT = {"logits", "scores"}  # a figure of these shows what is computed from them
_FRAMES = ("roc_staircase", "confusion_matrix", "class_matrix")  # empty without their answers

Cell = str | int | Fraction | Node
Cells = Sequence[Sequence[Cell]]


@dataclass(frozen=True)
class TableBlock(FencedBlock):
    name = "table"
    options: ClassVar = {"blank": flag}
    holds_prose = False
    is_public = True

    subject: str
    blank: bool

    @classmethod
    def subjects(cls) -> Collection[str]:
        return [*_TABLES, "values"]

    @classmethod
    def read(cls, fence: Fence) -> Self | ValueTable:
        if fence.subject == "values":
            return ValueTable.read(fence)
        fence.entries(())
        return cls(fence.subject, "blank" in fence.options)

    def fill(self, scope: Scope) -> Blocks:
        cells, printed = _TABLES[self.subject]
        header, *rows = (tuple(map(_prose, row)) for row in cells(scope))
        for name in printed:
            scope.prints(Name(name), key_only=self.blank)
            if self.blank and name in scope.particular.definitions:
                scope.findings.results.append((Name(name), scope.value(Name(name))))
        if self.blank and scope.for_students:
            rows = [(row[0], *[()] * (len(row) - 1)) for row in rows]
        return (Table(header, tuple(rows), tuple("center" for _ in header)),)


def _confusion(scope: Scope) -> Cells:
    def count(name: str) -> Cell:
        return scope.value(Name(name)) if name in scope.particular.definitions else Name(name)

    classes, cells = ["positive", "negative"], [["TP", "FN"], ["FP", "TN"]]
    if scope.settings.confusion_matrix == "negative-first":
        classes, cells = classes[::-1], [row[::-1] for row in cells[::-1]]
    header = ["", *(f"Predicted {name}" for name in classes)]
    pairs = zip(classes, cells, strict=True)
    rows: Cells = [[f"Actually {name}", *map(count, row)] for name, row in pairs]
    return [header, *rows]


def _scores(scope: Scope) -> Cells:
    """Across the page for a dozen examples, and down it for more."""
    examples = _examples(scope)
    rows: Cells = [
        ["Case", *range(1, len(examples.labels) + 1)],
        ["Label", *map(int, examples.labels)],
        ["Score", *map(_score_printer(examples), examples.scores)],
    ]
    fits_across = sum(len(repr(float(each))) + 2 for each in examples.scores) <= 72
    return rows if fits_across else list(zip(*rows, strict=True))


def _roc(scope: Scope) -> Cells:
    def rate(count: int, total: int) -> Fraction | str:
        return Fraction(count, total) if total else "undefined"

    examples = _examples(scope)
    curve, score = examples.curve, _score_printer(examples)
    rows: Cells = [
        [score(at), c.tp, c.fp, rate(c.tp, curve.positives), rate(c.fp, curve.negatives)]
        for at, c in curve
    ]
    return [["Threshold", "TP", "FP", "TPR", "FPR"], *rows]


def _examples(scope: Scope) -> Examples:
    if scope.data is None:
        raise Complaint("This table needs labels and scores. Add a `data` block.")
    if len(scope.data.examples.labels) > MAX_EXAMPLES:
        raise Complaint(f"A table prints at most {MAX_EXAMPLES} cases. Use `figure roc`.")
    return scope.data.examples


def _score_printer(examples: Examples) -> Callable[[float], Node]:
    """Gives every score as many decimals as the longest has, bar those with an exponent."""
    decimals = max(map(places_shown, examples.scores), default=0)
    return lambda score: from_python(float(score), decimals)


def _prose(cell: Cell) -> Prose:
    if isinstance(cell, str):
        return (Text(cell),) if cell else ()
    return (Formula(cell if isinstance(cell, Node) else from_python(cell)),)


# Each table's cells, and the names whose values they show.
_TABLES = {"confusion": (_confusion, COUNTS), "scores": (_scores, [CASES]), "roc": (_roc, [CASES])}


@dataclass(frozen=True)
class FigureBlock(FencedBlock):
    name = "figure"
    options: ClassVar = {"slider": flag, "blank": flag}
    holds_prose = False
    is_public = True

    subject: str
    parameters: Mapping[str, Any]  # a Node is computed for each paper
    caption: Phrase = ()
    alt: str = ""
    width: float | None = None
    slider: bool = False
    blank: bool = False
    own: OwnFigure | None = None  # of the sheet's formulas, in place of parameters

    @classmethod
    def subjects(cls) -> Collection[str]:
        return [*pictures.figure_parameters(), *OWN_FIGURES]

    @classmethod
    def read(cls, fence: Fence) -> Self:
        kind = OWN_FIGURES.get(fence.subject)
        defaults = kind.keys if kind else pictures.figure_parameters()[fence.subject]
        repeatable = [key for key, most in kind.keys.items() if most > 1] if kind else []
        faults_before = len(fence.faults)
        entries = fence.listed([*defaults, "caption", "alt", "width"], repeatable)
        parameters, shown = {}, dict(fence.options)
        for key, [*earlier, (text, location)] in entries.items():
            with fence.faults.catching(location):
                if key == "caption":
                    shown[key] = phrase_of(text, location, fence.faults)
                elif key in ("alt", "width"):
                    shown[key] = read_width(text) if key == "width" else text
                elif not kind:
                    parameters[key] = _argument(key, defaults[key], text, location)
                elif len(earlier) >= kind.keys[key]:
                    raise Complaint(f"This figure takes `{key}` at most {kind.keys[key]} times.")
        if kind and len(fence.faults) == faults_before:
            if "slider" in shown:
                raise Complaint("Only a figure of an ROC curve has a `slider`. Remove it.")
            shown["own"] = kind.read(entries)
        return cls(fence.subject, parameters, **shown)

    def fill(self, scope: Scope) -> Blocks:
        if self.own:
            picture = pictures.chart(self.subject, *self.own.chart(scope, self.blank))
        else:
            picture = self._from_catalogue(scope)
        caption = fill_phrase(self.caption, scope)
        return (replace(picture, caption=caption, alt=self.alt or picture.alt, width=self.width),)

    def _from_catalogue(self, scope: Scope) -> Picture:
        own = {
            key: scope.number(value) if isinstance(value, Node) else value
            for key, value in self.parameters.items()
        }
        parameters = self._supplied(scope) | own
        if self.blank:
            parameters["answers"] = not scope.for_students
        self._record(parameters, scope)
        return pictures.figure(self.subject, parameters, slider=self.slider or scope.in_solution)

    def _record(self, parameters: Mapping[str, Any], scope: Scope) -> None:
        """The values that it is drawn from, which students see unless it is an empty frame."""
        is_empty = self.subject in _FRAMES and (self.blank or parameters.get("answers") is False)
        formulas = [value for value in self.parameters.values() if isinstance(value, Node)]
        supplied = parameters.keys() - self.parameters.keys()
        formulas += [Name(name) for name in COUNTS if name.lower() in supplied]
        formulas += [Name(CASES)] if "scores" in supplied else []
        formulas += (
            [Name(THRESHOLD)] if THRESHOLD in supplied and parameters.get("answers", True) else []
        )
        for formula in formulas if self.blank or not is_empty else ():
            scope.prints(formula, key_only=is_empty)

    def _supplied(self, scope: Scope) -> dict[str, Any]:
        """The parameters that come from the problem's data and counts, and from the settings."""
        accepted = pictures.figure_parameters()[self.subject]
        unset = accepted.keys() - self.parameters.keys()
        found: dict[str, Any] = {
            name.lower(): scope.number(Name(name))
            for name in COUNTS
            if name.lower() in unset and name in scope.particular.definitions
        }
        if scope.data and {"labels", "scores"} <= unset:
            examples = scope.data.examples
            compares = "models" in accepted and len(examples.models) > 1
            scores = examples.models if compares else examples.scores
            found |= {"labels": examples.labels, "scores": scores}
            found["threshold"] = scope.data.threshold
        if (found or self.parameters.keys() & _ASKED_ABOUT) and not scope.in_solution:
            found["answers"] = False
        found["orientation"] = scope.settings.confusion_matrix
        return {key: value for key, value in found.items() if key in unset}


def _argument(name: str, default: object, text: str, location: Location) -> Any:
    if isinstance(default, bool):
        return read_switch(text)
    if isinstance(default, str):
        return text
    if name in _LISTS_OF_WORDS:
        return _read_names(text)
    return parse(f"({text})" if "," in text else text, location.line)


def _read_names(text: str) -> list[str]:
    """The items of `[cat, dog, "a, b"]`. The brackets may be round, or left out."""
    inside = text[1:-1] if text[0] + text[-1] in ("[]", "()") else text
    try:
        return [str(item) for item in yaml.load(f"[{inside}]", yaml.BaseLoader)]
    except yaml.YAMLError:
        raise Complaint('List the names in quotes, as in `["cat", "dog"]`.') from None
