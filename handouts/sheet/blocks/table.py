"""The `table` block: a confusion matrix, scored examples or ROC points."""

from __future__ import annotations

from collections.abc import Callable, Collection
from dataclasses import dataclass
from fractions import Fraction
from typing import ClassVar, Self

from derivations.engine import Name, from_python, places_shown

from ...document import Blocks, Formula, Prose, Table, Text
from ...errors import Complaint
from ..markup import Fence, FencedBlock, flag
from ..scope import Scope
from ..values import CASES, COUNTS, MAX_EXAMPLES, Examples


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
        return _TABLES

    @classmethod
    def read(cls, fence: Fence) -> Self:
        fence.entries(())
        return cls(fence.subject, "blank" in fence.options)

    def fill(self, scope: Scope) -> Blocks:
        cells, printed = _TABLES[self.subject]
        header, *rows = cells(scope)
        for name in printed:
            scope.prints(Name(name), key_only=self.blank)
        if self.blank and scope.for_students:
            rows = [[row[0], *[()] * (len(row) - 1)] for row in rows]
        return (Table(tuple(header), tuple(map(tuple, rows)), tuple("center" for _ in header)),)


def _confusion(scope: Scope) -> list[list[Prose]]:
    def count(name: str) -> Prose:
        has_value = name in scope.particular.definitions
        return (Formula(scope.value(Name(name)) if has_value else Name(name)),)

    classes = ["positive", "negative"]
    cells = [["TP", "FN"], ["FP", "TN"]]
    if scope.settings.confusion_matrix == "negative-first":
        classes, cells = classes[::-1], [row[::-1] for row in cells[::-1]]
    header = [(), *(_text(f"Predicted {name}") for name in classes)]
    rows = zip(classes, cells, strict=True)
    return [header, *([_text(f"Actually {name}"), *map(count, row)] for name, row in rows)]


def _scores(scope: Scope) -> list[list[Prose]]:
    """Across the page for a dozen examples, and down it for more."""
    examples = _examples(scope)
    score = _score_printer(examples)
    rows = [
        [_text("Case"), *(_number(n) for n in range(1, len(examples.labels) + 1))],
        [_text("Label"), *(_number(int(label)) for label in examples.labels)],
        [_text("Score"), *map(score, examples.scores)],
    ]
    fits_across = sum(len(repr(float(each))) + 2 for each in examples.scores) <= 72
    return rows if fits_across else [list(column) for column in zip(*rows, strict=True)]


def _roc(scope: Scope) -> list[list[Prose]]:
    def rate(count: int, total: int) -> Prose:
        return (Text("undefined"),) if not total else _number(Fraction(count, total))

    examples = _examples(scope)
    curve, score = examples.curve, _score_printer(examples)
    rows = [
        [
            score(threshold),
            _number(counts.tp),
            _number(counts.fp),
            rate(counts.tp, curve.positives),
            rate(counts.fp, curve.negatives),
        ]
        for threshold, counts in curve
    ]
    return [list(map(_text, ("Threshold", "TP", "FP", "TPR", "FPR"))), *rows]


def _examples(scope: Scope) -> Examples:
    if scope.data is None:
        raise Complaint("This table needs labels and scores. Add a `data` block.")
    if len(scope.data.examples.labels) > MAX_EXAMPLES:
        raise Complaint(f"A table prints at most {MAX_EXAMPLES} cases. Use `figure roc`.")
    return scope.data.examples


def _score_printer(examples: Examples) -> Callable[[float], Prose]:
    """Gives every score as many decimals as the longest has, bar those with an exponent."""
    decimals = max(map(places_shown, examples.scores), default=0)
    return lambda score: (Formula(from_python(float(score), decimals)),)


def _text(text: str) -> Prose:
    return (Text(text),)


def _number(value: int | Fraction) -> Prose:
    return (Formula(from_python(value)),)


# Each table's cells, and the names whose values they show.
_TABLES = {"confusion": (_confusion, COUNTS), "scores": (_scores, [CASES]), "roc": (_roc, [CASES])}
