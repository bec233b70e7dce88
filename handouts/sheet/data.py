"""The `data` block: a classifier's labels and scores, and the names that they give values to."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, partial, reduce
from pathlib import Path
from typing import TYPE_CHECKING, Any

from derivations.formula.given import Given
from derivations.formula.parser import parse
from derivations.formula.tree import Binary, Call, Name, Negation, Node, Tuple, number
from derivations.topics.metrics import FORMULAS, definition

from ..errors import Complaint, Fault, InputError, Location
from .lots import Lot
from .numbers import as_float, from_python, literal
from .options import Fence

if TYPE_CHECKING:
    from derivations.scores import Curve

    from .scene import Scene

MAX_EXAMPLES = 40
COUNTS = ("TP", "FP", "FN", "TN")
THRESHOLD = "threshold"

_SOURCES = (
    ("positives", "negatives"),
    ("labels", "scores"),
    ("file", "label", "score", "positive"),
)
_METRICS = Given.read(map(definition, FORMULAS))
_USUAL_THRESHOLD = 0.5
_NO_VALUE = parse("0/0")


@dataclass(frozen=True, eq=False)
class Examples:
    labels: Any  # a list or an array, as each model's scores are
    models: Mapping[str, Any]  # formulas and tables use the first

    @property
    def scores(self) -> Sequence[float]:
        return next(iter(self.models.values()))

    @cached_property
    def curve(self) -> Curve:
        from derivations.scores import roc_curve

        return roc_curve(self.labels, self.scores)

    @cached_property
    def summary(self) -> dict[str, Node]:
        """The figures that do not depend on a threshold."""
        areas = {"AUC": self.curve.auc, "AP": self.curve.average_precision}
        found = {name: _NO_VALUE if v is None else from_python(v) for name, v in areas.items()}
        return found | {"log_loss": self._log_loss()}

    def _log_loss(self) -> Node:
        """Exact for a few cases, so that a calculation by hand can be proved equal to it."""
        from derivations.scores import log_loss

        if not 0 <= self.curve.thresholds[-1] <= self.curve.thresholds[1] <= 1:
            return _NO_VALUE
        mean = float(log_loss(self.labels, self.scores))
        if len(self.scores) > MAX_EXAMPLES or math.isinf(mean):
            return from_python(mean)
        scores = (from_python(float(score)) for score in self.scores)
        logs: list[Node] = [
            Call("log", (score if label else Binary("-", number(1), score),))
            for label, score in zip(self.labels, scores, strict=True)
        ]
        return Negation(Binary("/", reduce(partial(Binary, "+"), logs), number(len(logs))))


@dataclass(frozen=True)
class Data:
    examples: Examples
    threshold: float
    is_drawn: bool
    threshold_formula: Node | None = None  # the block's own, if `threshold` names no other

    @cached_property
    def values(self) -> dict[str, Node]:
        counts = self.examples.curve.at(self.threshold)
        found = {name: getattr(counts, name.lower()) for name in COUNTS}
        found[THRESHOLD] = self.threshold
        return {name: from_python(value) for name, value in found.items()} | self.examples.summary

    def at(self, threshold: object, formula: Node | None = None) -> Data:
        if not isinstance(threshold, int | float):
            raise Complaint("The data's threshold is one number.")
        return replace(self, threshold=threshold, threshold_formula=formula)

    def values_beside(self, own: Given) -> dict[str, Node]:
        """The values of the names that the author has not defined."""
        return {name: value for name, value in self.values.items() if name not in own.definitions}

    def added_to(self, own: Given) -> Given:
        """A name that the author declares, as in `TP in counts`, keeps its whole range."""
        values = self.values_beside(own)
        return with_metrics(own).at({k: v for k, v in values.items() if k not in own.memberships})


def with_metrics(own: Given) -> Given:
    taken = own.definitions.keys() | own.memberships.keys()
    return own + Given(tuple(v for k, v in _METRICS.definitions.items() if k not in taken))


@dataclass(frozen=True)
class DataSource:
    threshold: Node | None
    examples: Examples | None = None
    sizes: tuple[int, int] = (0, 0)  # positives and negatives to draw

    @property
    def is_drawn(self) -> bool:
        return self.examples is None

    def realise(self, scene: Scene) -> Data:
        """Refuses to let a name have one value in the text and another in the data."""
        if name := next(filter(scene.has_own, COUNTS), None):
            raise Complaint(
                f"`{name}` has a value already, and the `data` block here would give it another. "
                "Move one of them to a part or a problem of its own."
            )
        named = Name(THRESHOLD) if scene.has_own(THRESHOLD) else None
        thresholds = [scene.number(each) for each in (self.threshold, named) if each]
        if thresholds[1:] and thresholds[0] != thresholds[1]:
            raise Complaint("`threshold` has a value already. Remove the data's, or rename it.")
        examples = self.examples or _drawn(*self.sizes, scene.lot.of("data"))
        data = Data(examples, _USUAL_THRESHOLD, self.is_drawn)
        return data.at(thresholds[0], None if named else self.threshold) if thresholds else data


def read_data(fence: Fence, find: Callable[[str], Path]) -> DataSource:
    fence.options({})
    entries = fence.entries([*(key for keys in _SOURCES for key in keys), THRESHOLD], "score")
    text, location = entries.pop(THRESHOLD, ("", fence.location))
    threshold = parse(text, location.line) if text else None
    drawn, written, in_file = map(set, _SOURCES)
    if entries.keys() == drawn:
        sizes = _size(*entries["positives"]), _size(*entries["negatives"])
        if sum(sizes) > MAX_EXAMPLES:
            raise Complaint(f"At most {MAX_EXAMPLES} cases can be drawn. Ask for fewer.")
        return DataSource(threshold, sizes=sizes)
    if entries.keys() == written:
        return DataSource(threshold, _written(entries))
    if "file" in entries and entries.keys() <= in_file:
        return DataSource(threshold, _from_file({k: v for k, (v, _) in entries.items()}, find))
    raise Complaint(
        "Data has one source: `positives:` and `negatives:`, `labels:` and `scores:`, or `file:`."
    )


def _size(text: str, location: Location) -> int:
    if text not in map(str, range(2, MAX_EXAMPLES - 1)):
        raise InputError(Fault(location, f"Give a whole number from 2 to {MAX_EXAMPLES - 2}."))
    return int(text)


def _written(entries: Mapping[str, tuple[str, Location]]) -> Examples:
    labels, scores = _numbers(*entries["labels"]), _numbers(*entries["scores"])
    if not set(labels) <= {0, 1}:
        raise Complaint("Each label is 1 for a positive or 0 for a negative.")
    if len(labels) != len(scores):
        raise Complaint(f"There are {len(labels)} labels but {len(scores)} scores. Give one each.")
    return Examples([label == 1 for label in labels], {"score": list(map(as_float, scores))})


def _numbers(text: str, location: Location) -> list[Fraction]:
    tree = parse(f"({text})", location.line)
    values = [literal(item) for item in tree.items] if isinstance(tree, Tuple) else [None]
    if None in values:
        raise InputError(Fault(location, "List two or more numbers, as in `(0.9, 0.6, 0.4)`."))
    return [value for value in values if value is not None]


def _from_file(entries: Mapping[str, str], find: Callable[[str], Path]) -> Examples:
    from ..evaluation.reading import read_scores

    columns = entries.get("score", "").splitlines()
    file = read_scores(
        find(entries["file"]), entries.get("label"), columns, entries.get("positive")
    )
    if not columns and len(file.models) > 1:
        raise Complaint(f"Say which scores to use, as in `score: {next(iter(file.models))}`.")
    return Examples(file.labels, file.models)


def _drawn(positives: int, negatives: int, lot: Lot) -> Examples:
    """Scores from a classifier that is better than chance and not perfect, highest first."""
    attempt = 0
    while True:
        label_of: dict[int, bool] = {}
        for example in range(positives + negatives):
            is_positive = example < positives
            unused = [score for score in range(1, 100) if score not in label_of]
            pair = [unused[lot.of(attempt, example, turn).below(len(unused))] for turn in (1, 2)]
            label_of[max(pair) if is_positive else min(pair)] = is_positive
        ranked = sorted(label_of, reverse=True)
        examples = Examples([label_of[s] for s in ranked], {"score": [s / 100 for s in ranked]})
        if Fraction(1, 2) < (examples.curve.auc or 0) < 1:
            return examples
        attempt += 1
