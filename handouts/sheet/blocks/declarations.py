"""The blocks that bring in names: `given`, `draw`, and `data` for labels and scores."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from itertools import chain
from typing import ClassVar, Self, TypeVar

from derivations.engine import Name, Node, Tuple, literal, parse, parse_draw, parse_given
from derivations.topics import LIBRARY

from ...document import Blocks, Conditions
from ...errors import Complaint, Fault, InputError, Location
from ..markup import Fence, FencedBlock, flag, library_name
from ..scope import Scope
from ..values import COUNTS, MAX_EXAMPLES, THRESHOLD, Data, Examples, Seed, as_float

_SOURCES = (
    ("positives", "negatives"),
    ("labels", "scores"),
    ("file", "label", "score", "positive"),
)
_USUAL_THRESHOLD = 0.5

Read = TypeVar("Read")


@dataclass(frozen=True)
class GivenBlock(FencedBlock):
    name = "given"
    options: ClassVar = {"show": flag, "from": library_name}
    holds_prose = False
    declares_names = True

    lines: tuple[Node, ...]

    @classmethod
    def read(cls, fence: Fence) -> Self | None:
        theirs = LIBRARY[fence.options["from"]].given.lines if "from" in fence.options else ()
        lines = (*theirs, *_statements(fence, parse_given))
        fence.passage.given += lines
        return cls(lines) if "show" in fence.options and lines else None

    def fill(self, scope: Scope) -> Blocks:
        return (Conditions(scope.for_print(*map(scope.as_drawn, self.lines))),)


class DrawBlock(FencedBlock):
    name = "draw"
    holds_prose = False
    declares_names = is_for_questions = True

    @classmethod
    def read(cls, fence: Fence) -> None:
        fence.passage.draws += chain.from_iterable(_statements(fence, parse_draw))


def _statements(fence: Fence, read: Callable[[str, int | None], Read]) -> list[Read]:
    statements = []
    for text, location in fence.lines():
        with fence.faults.catching(location):
            statements.append(read(text.partition("#")[0], location.line))
    return statements


@dataclass(frozen=True)
class DataBlock(FencedBlock):
    name = "data"
    holds_prose = False
    is_public = declares_names = is_for_questions = True

    threshold: Node | None
    examples: Examples | None = None
    sizes: tuple[int, int] = (0, 0)  # positives and negatives to draw

    @classmethod
    def read(cls, fence: Fence) -> None:
        if fence.passage.data:
            raise Complaint("There is a `data` block here already. Start a part for this one.")
        fence.passage.data = _source(fence)

    @property
    def is_drawn(self) -> bool:
        return self.examples is None

    def realise(self, scope: Scope) -> Data:
        """Refuses to let a name have one value in the text and another in the data."""
        if name := next(filter(scope.has_own, COUNTS), None):
            raise Complaint(
                f"`{name}` has a value already, and the `data` block here would give it another. "
                "Move one of them to a part or a problem of its own."
            )
        named = Name(THRESHOLD) if scope.has_own(THRESHOLD) else None
        thresholds = [scope.number(each) for each in (self.threshold, named) if each]
        if thresholds[1:] and thresholds[0] != thresholds[1]:
            raise Complaint("`threshold` has a value already. Remove the data's, or rename it.")
        examples = self.examples or _drawn(*self.sizes, scope.seed.of("data"))
        data = Data(examples, _USUAL_THRESHOLD, self.is_drawn)
        return data.at(thresholds[0], None if named else self.threshold) if thresholds else data


def _source(fence: Fence) -> DataBlock:
    entries = fence.entries([*(key for keys in _SOURCES for key in keys), THRESHOLD], "score")
    text, location = entries.pop(THRESHOLD, ("", fence.location))
    threshold = parse(text, location.line) if text else None
    drawn, written, in_file = map(set, _SOURCES)
    if entries.keys() == drawn:
        sizes = _size(*entries["positives"]), _size(*entries["negatives"])
        if sum(sizes) > MAX_EXAMPLES:
            raise Complaint(f"At most {MAX_EXAMPLES} cases can be drawn. Ask for fewer.")
        return DataBlock(threshold, sizes=sizes)
    if entries.keys() == written:
        return DataBlock(threshold, _written(entries))
    if "file" in entries and entries.keys() <= in_file:
        return DataBlock(threshold, _from_file({k: v for k, (v, _) in entries.items()}, fence))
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


def _from_file(entries: Mapping[str, str], fence: Fence) -> Examples:
    from ...evaluation.cases import read_scores

    columns = entries.get("score", "").splitlines()
    file = read_scores(
        fence.find(entries["file"]), entries.get("label"), columns, entries.get("positive")
    )
    if not columns and len(file.models) > 1:
        raise Complaint(f"Say which scores to use, as in `score: {next(iter(file.models))}`.")
    return Examples(file.labels, file.models)


def _drawn(positives: int, negatives: int, seed: Seed) -> Examples:
    """Scores from a classifier that is better than chance and not perfect, highest first."""
    attempt = 0
    while True:
        label_of: dict[int, bool] = {}
        for example in range(positives + negatives):
            is_positive = example < positives
            unused = [score for score in range(1, 100) if score not in label_of]
            pair = [unused[seed.of(attempt, example, turn).below(len(unused))] for turn in (1, 2)]
            label_of[max(pair) if is_positive else min(pair)] = is_positive
        ranked = sorted(label_of, reverse=True)
        examples = Examples([label_of[s] for s in ranked], {"score": [s / 100 for s in ranked]})
        if Fraction(1, 2) < (examples.curve.auc or 0) < 1:
            return examples
        attempt += 1
