"""Where a paper's values come from: draws by a seed, and a classifier's labels and scores."""

from __future__ import annotations

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property, partial, reduce
from hashlib import sha256
from typing import TYPE_CHECKING, Any, TypeVar

from derivations.engine import Binary, Call, Given, Negation, Node, from_python, parse
from derivations.topics.metrics import FORMULAS, definition

from ..errors import Complaint

if TYPE_CHECKING:
    from derivations.scores import Curve

MAX_EXAMPLES = 40
COUNTS = ("TP", "FP", "FN", "TN")
THRESHOLD = "threshold"
CASES = "labels and scores"  # as a name, it stands for all the cases of a `data` block

_METRICS = Given.read(map(definition, FORMULAS))
_NO_VALUE = parse("0/0")

Item = TypeVar("Item")
Choice = tuple[tuple[str, ...], int, int]  # a path, a count, and the number below it


def as_float(value: Fraction) -> float:
    """For a figure or for data, which are computed in floating point."""
    if abs(value) > 1e308:
        raise Complaint("A number here is too large: the limit is 1e308.")
    return float(value)


@dataclass(frozen=True)
class Seed:
    """A source of choices, named by a path such as (seed, student, problem, attempt, name).

    They come from a hash, so no machine, release or other problem can move them. Papers already
    handed out depend on every detail here and on the paths that callers use.
    """

    path: tuple[str, ...]
    made: list[Choice] | None = field(default=None, compare=False)  # if they are being noted

    def of(self, *steps: object) -> Seed:
        return Seed((*self.path, *map(str, steps)), self.made)

    def below(self, count: int) -> int:
        chosen = int.from_bytes(sha256(json.dumps(self.path).encode()).digest()) % count
        if self.made is not None:
            self.made.append((self.path, count, chosen))
        return chosen

    def choose(self, attempt: int, name: str, count: int) -> int:
        return self.of(attempt, name).below(count)

    def shuffled(self, items: Sequence[Item]) -> list[Item]:
        order = sorted(range(len(items)), key=lambda position: self.of(position).below(2**64))
        return [items[position] for position in order]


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
            Call("log", (score if label else Binary("-", from_python(1), score),))
            for label, score in zip(self.labels, scores, strict=True)
        ]
        return Negation(Binary("/", reduce(partial(Binary, "+"), logs), from_python(len(logs))))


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
