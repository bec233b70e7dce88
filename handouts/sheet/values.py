"""Where a paper's values come from: draws by a seed, and a classifier's labels and scores."""

from __future__ import annotations

import json
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, lru_cache, partial, reduce
from hashlib import sha256
from itertools import product
from typing import TYPE_CHECKING, Any, TypeVar

from derivations import FormulaError
from derivations.engine import (
    Binary,
    Call,
    Given,
    Membership,
    Name,
    Names,
    Negation,
    Node,
    Range,
    Relation,
    Set,
    did_you_mean,
    exact,
    from_python,
    holds,
    literal,
    meaning,
    parse,
    to_text,
)
from derivations.topics.metrics import FORMULAS, definition

from ..errors import Complaint

if TYPE_CHECKING:
    from derivations.scores import Curve

MAX_TRIES = 10_000
MAX_EXAMPLES = 40
COUNTS = ("TP", "FP", "FN", "TN")
THRESHOLD = "threshold"
CASES = "labels and scores"  # as a name, it stands for all the cases of a `data` block

_METRICS = Given.read(map(definition, FORMULAS))
_NO_VALUE = parse("0/0")

Item = TypeVar("Item")


def names_in(formula: Node) -> set[str]:
    """The names as they are typed."""
    return {node.name for node in formula.walk() if isinstance(node, Name)}


@lru_cache(maxsize=4096)
def free_names(formula: Node, given: Given) -> frozenset[str]:
    """The names that the formula depends on once definitions are unfolded."""
    return meaning(formula, given).free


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

    def of(self, *steps: object) -> Seed:
        return Seed((*self.path, *map(str, steps)))

    def below(self, count: int) -> int:
        return int.from_bytes(sha256(json.dumps(self.path).encode()).digest()) % count

    def shuffled(self, items: Sequence[Item]) -> list[Item]:
        order = sorted(range(len(items)), key=lambda position: self.of(position).below(2**64))
        return [items[position] for position in order]


def drawn_values(
    lines: Sequence[Node], domain: Given, outer: Mapping[str, Node], seed: Seed
) -> dict[str, Node]:
    """Values for the names that `lines` draw, meeting every condition of `domain` on them."""
    sources = _sources(lines, outer)
    conditions = _conditions(tuple(lines), domain, frozenset(sources), frozenset(outer))
    failed: dict[tuple[Node, ...], Node] = {}
    for attempt in range(MAX_TRIES):
        values: dict[str, Node] = {}
        for name, source in sources.items():
            so_far = partial(domain.at, {**outer, **values})  # put off, as few sources need it
            value = _pick(source, so_far, seed.of(attempt, name))
            if value is None:
                failed[tuple(values.values())] = source
                break
            values[name] = value
        if (key := tuple(values.values())) in failed:
            continue
        given = domain.at({**outer, **values})
        unmet = next((each for each in conditions if not holds(each, given)), None)
        if unmet is None:
            return values
        failed[key] = unmet
    culprits = list(failed.values())
    culprit = max(dict.fromkeys(culprits), key=culprits.count)
    why = "is empty" if isinstance(culprit, Range) else "fails"
    raise FormulaError(
        f"None of {MAX_TRIES:,} draws meets the conditions: most often `{to_text(culprit)}` {why}. "
        "Loosen it, widen the ranges, or compute one value from the others with `:=`.",
        culprit.place,
    )


def _sources(lines: Sequence[Node], outer: Mapping[str, Node]) -> dict[str, Node]:
    sources: dict[str, Node] = {}
    for line in lines:
        if isinstance(line, Membership):
            for name in map(to_text, line.members):
                if name in sources or name in outer:
                    raise FormulaError(f"`{name}` already has a value. Rename one.", line.place)
                sources[name] = line.domain
    for position, source in enumerate(sources.values()):
        if not_yet_drawn := names_in(source).intersection(list(sources)[position:]):
            name = min(not_yet_drawn)
            raise FormulaError(f"`{name}` has no value yet. Draw it on a line above.", source.place)
    return sources


def _pick(source: Node, given: Callable[[], Given], seed: Seed) -> Node | None:
    if isinstance(source, Set):
        item = source.items[seed.below(len(source.items))]
        return exact(item, given()) if names_in(item) - {"pi"} else item
    first, last = (_whole_number(end, given) for end in source.children())
    return from_python(first + seed.below(last - first + 1)) if first <= last else None


def _whole_number(formula: Node, given: Callable[[], Given]) -> int:
    value = literal(formula)
    if value is None:
        value = literal(exact(formula, given()))
    if value is None or value.denominator > 1:
        raise FormulaError(
            f"A range runs over whole numbers, and `{to_text(formula)}` is not one. "
            "List the values instead: `p in {0.1, 0.2, 0.3}`.",
            formula.place,
        )
    return int(value)


@lru_cache(maxsize=256)
def _conditions(
    own: tuple[Node, ...], domain: Given, drawn: frozenset[str], outer: frozenset[str]
) -> list[Relation]:
    """The comparisons that this draw decides, whether they stand in it or in a `given` block."""
    found = []
    for line in domain.lines:
        for comparison in _comparisons(line):
            names = frozenset().union(*(free_names(side, domain) for side in comparison.operands))
            missing = sorted(names - drawn - outer)
            if missing and line in own:
                raise FormulaError(
                    f"`{missing[0]}` is not drawn.{did_you_mean(missing[0], drawn)} Draw it from "
                    "a range or a set, as `p in {0.1, 0.2}`, or move this line to a `given` block.",
                    line.place,
                )
            if not missing and (names & drawn or line in own):
                found.append(comparison)
    return found


def _comparisons(line: Node) -> Iterator[Relation]:
    """`0 < p, q` is `0 < p` and `0 < q`."""
    if isinstance(line, Relation):
        groups = [side.items if isinstance(side, Names) else (side,) for side in line.operands]
        for operands in product(*groups):
            yield Relation(operands, line.operators, place=line.place)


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
