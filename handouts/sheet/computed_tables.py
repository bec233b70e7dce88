"""The `table` block: a confusion matrix, scored examples or ROC points."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction

from derivations.engine.decimals import places
from derivations.formula.tree import Name

from ..document import Blocks, Formula, Prose, Table, Text
from ..errors import Complaint
from .data import COUNTS, MAX_EXAMPLES, Examples
from .facts import Fact
from .numbers import MAX_ZEROS_SHOWN, from_python
from .options import Fence, flag
from .scene import Scene


@dataclass(frozen=True)
class ComputedTable:
    kind: str
    blank: bool

    def fill(self, scene: Scene) -> Blocks:
        header, *rows = _TABLES[self.kind](scene)
        for name in _PRINTED[self.kind]:
            scene.prints(Name(name), key_only=self.blank)
        if self.blank and scene.for_students:
            rows = [[row[0], *[()] * (len(row) - 1)] for row in rows]
        return (Table(tuple(header), tuple(map(tuple, rows)), tuple("center" for _ in header)),)


def read_computed_table(fence: Fence) -> ComputedTable:
    kind, options = fence.named("table", _TABLES, {"blank": flag})
    fence.entries(())
    return ComputedTable(kind, "blank" in options)


def _confusion(scene: Scene) -> list[list[Prose]]:
    def count(name: str) -> Prose:
        has_value = name in scene.particular.definitions
        return (Formula(scene.value(Name(name)) if has_value else Name(name)),)

    classes = ["positive", "negative"]
    cells = [["TP", "FN"], ["FP", "TN"]]
    if scene.settings.confusion_matrix == "negative-first":
        classes, cells = classes[::-1], [row[::-1] for row in cells[::-1]]
    header = [(), *(_text(f"Predicted {name}") for name in classes)]
    rows = zip(classes, cells, strict=True)
    return [header, *([_text(f"Actually {name}"), *map(count, row)] for name, row in rows)]


def _scores(scene: Scene) -> list[list[Prose]]:
    """Across the page for a dozen examples, and down it for more."""
    examples = _examples(scene)
    score = _score_printer(examples)
    rows = [
        [_text("Case"), *(_number(n) for n in range(1, len(examples.labels) + 1))],
        [_text("Label"), *(_number(int(label)) for label in examples.labels)],
        [_text("Score"), *map(score, examples.scores)],
    ]
    fits_across = sum(len(repr(float(each))) + 2 for each in examples.scores) <= 72
    return rows if fits_across else [list(column) for column in zip(*rows, strict=True)]


def _roc(scene: Scene) -> list[list[Prose]]:
    def rate(count: int, total: int) -> Prose:
        return (Text("undefined"),) if not total else _number(Fraction(count, total))

    examples = _examples(scene)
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


def _examples(scene: Scene) -> Examples:
    if scene.data is None:
        raise Complaint("This table needs labels and scores. Add a `data` block.")
    if len(scene.data.examples.labels) > MAX_EXAMPLES:
        raise Complaint(f"A table prints at most {MAX_EXAMPLES} cases. Use `figure roc`.")
    return scene.data.examples


def _score_printer(examples: Examples) -> Callable[[float], Prose]:
    """Gives every score as many decimals as the longest has, bar those with an exponent."""
    typed = [Decimal(repr(float(score))).normalize() for score in examples.scores]
    decimals = max([0, *(places(each) for each in typed if each.adjusted() >= -MAX_ZEROS_SHOWN)])
    return lambda score: (Formula(from_python(float(score), decimals)),)


def _text(text: str) -> Prose:
    return (Text(text),)


def _number(value: int | Fraction) -> Prose:
    return (Formula(from_python(value)),)


_TABLES = {"confusion": _confusion, "scores": _scores, "roc": _roc}
_PRINTED = {"confusion": COUNTS, "scores": [Fact.DATA], "roc": [Fact.DATA]}
