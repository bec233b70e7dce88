"""From a file of a classifier's scores to its metrics, which `report` and `worksheet` present."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import combinations
from pathlib import Path

import numpy as np

from derivations.engine import decimal_text
from derivations.scores import (
    ClassConfusion,
    Comparison,
    Confusion,
    Curve,
    Floats,
    Integers,
    are_probabilities,
    case_losses,
    class_confusion,
    class_losses,
    compare,
    roc_curve,
    sum_to_one,
)

from ..errors import Fault, InputError, refusal
from ..phrases import row_numbers, series
from .cases import ClassFile, Provenance, ScoreFile, read_cases
from .columns import forget_columns

Value = Fraction | float | None
MAX_MODELS_COMPARED = 6
CLASS_METRICS = ("precision", "recall", "specificity", "f1")
_MAX_NUMBERS = 5


@dataclass(frozen=True, eq=False)
class Loss:
    """The mean log loss in nats or why there is none, and the rows that make it infinite."""

    mean: float | None
    infinite_rows: tuple[int, ...] = ()
    why_none: str = ""

    @property
    def finding(self) -> str:
        """Why the loss is not a number, to follow its name; or nothing."""
        if self.infinite_rows:
            where = row_numbers(self.infinite_rows)
            return f"is infinite: the model is certain and wrong in {where}."
        return f"is undefined: {self.why_none}." if self.mean is None else ""


_NO_PROBABILITIES = Loss(None, why_none="there are only predicted classes, and no probabilities")


@dataclass(frozen=True, eq=False)
class Model:
    name: str
    counts: Confusion
    auc: Fraction | None
    average_precision: Value
    loss: Loss

    @property
    def metrics(self) -> dict[str, Value]:
        return {
            **{name: getattr(self.counts, name) for name in ("accuracy", *CLASS_METRICS)},
            "auc": self.auc,
            "average_precision": self.average_precision,
            "log_loss": self.loss.mean,
        }


@dataclass(frozen=True, eq=False)
class BinaryResults:
    file: ScoreFile
    threshold: float
    models: Sequence[Model]

    @property
    def source(self) -> Provenance:
        return self.file.source

    @property
    def has_both_classes(self) -> bool:
        return self.models[0].auc is not None

    def curve(self, model: Model) -> Curve:
        """Found anew each time: a curve takes three times the memory of its scores."""
        return roc_curve(self.file.labels, self.file.models[model.name])

    @cached_property
    def comparisons(self) -> Mapping[tuple[str, str], Comparison]:
        models = self.models[:MAX_MODELS_COMPARED] if self.has_both_classes else ()
        pairs = combinations(models, 2)
        return {(a.name, b.name): compare(self.curve(a), self.curve(b)) for a, b in pairs}


@dataclass(frozen=True, eq=False)
class ClassResults:
    source: Provenance
    has_scores: bool  # or only predicted classes
    counts: ClassConfusion
    loss: Loss
    tied_rows: tuple[int, ...]  # where the highest score is shared


def evaluate(
    path: Path | str,
    label: str | None = None,
    scores: Sequence[str] = (),
    positive: str | None = None,
    threshold: float | None = None,
) -> BinaryResults | ClassResults:
    """Evaluate the models in a file. What is not named is chosen only if nothing else fits."""
    if threshold is not None and not math.isfinite(threshold):
        raise InputError(Fault(None, f"--threshold must be a finite number, not {threshold}."))
    file = read_cases(path, label, scores, positive)
    if not isinstance(file, ClassFile):
        threshold = 0.5 if threshold is None else threshold
        return BinaryResults(
            file, threshold, [_model(file, name, threshold) for name in file.models]
        )
    if threshold is not None:
        message = (
            f"With {len(file.classes)} classes the highest score wins, so there is no threshold. "
            "Leave out --threshold, or pass --positive VALUE to set one class against the rest."
        )
        raise refusal(Path(path), message)
    forget_columns()  # this worksheet holds its own numbers
    return _class_results(file)


def _class_results(file: ClassFile) -> ClassResults:
    positions, rows = range(len(file.classes)), file.source.rows
    matrix = class_confusion(file.labels, file.predictions, classes=positions).matrix
    counts = ClassConfusion(file.classes, matrix)
    if file.predictions.ndim == 1:
        return ClassResults(file.source, False, counts, _NO_PROBABILITIES, ())
    scores = np.asarray(file.predictions, dtype=float)
    tied = (scores == scores.max(axis=1, keepdims=True)).sum(axis=1) > 1
    if not are_probabilities(scores):
        loss = _out_of_range(scores, rows)
    elif not (fine := sum_to_one(scores)).all():
        row, total = rows[fine.argmin()], scores[fine.argmin()].sum()
        loss = Loss(None, why_none=f"the scores in row {row} sum to {total:.4g}, not 1")
    else:
        loss = _mean(class_losses(file.labels, scores, classes=positions), rows)
    return ClassResults(file.source, True, counts, loss, tuple(rows[tied].tolist()))


def _model(file: ScoreFile, name: str, threshold: float) -> Model:
    scores, rows = file.models[name], file.source.rows
    if name in file.predicted:
        loss = _NO_PROBABILITIES
    elif are_probabilities(scores):
        loss = _mean(case_losses(file.labels, scores), rows)
    else:
        loss = _out_of_range(scores, rows)
    curve = roc_curve(file.labels, scores)
    return Model(name, curve.at(threshold), curve.auc, curve.average_precision, loss)


def _out_of_range(scores: Floats, rows: Integers) -> Loss:
    first = np.unravel_index(((scores < 0) | (scores > 1)).argmax(), scores.shape)
    example = f"row {rows[first[0]]} has {float(scores[first])}"
    return Loss(None, why_none=f"the scores are not probabilities from 0 to 1 ({example})")


def _mean(losses: Floats, rows: Integers) -> Loss:
    return Loss(float(losses.mean()), tuple(rows[np.isinf(losses)].tolist()))


def in_full(value: float) -> str:
    """With every digit that it has, so that a score that looks equal to it is equal."""
    return repr(float(value)).removesuffix(".0")


def about_comparison(first: str, second: str, comparison: Comparison) -> str:
    """The names come with their quotation marks."""
    if comparison.leader is None:
        return f"{first} and {second} have the same ROC curve."
    leader, other = (first, second) if comparison.leader == "first" else (second, first)
    if not comparison.crossings:
        return f"{leader} dominates {other}: its ROC curve is never lower and sometimes higher."
    places = [decimal_text(fpr) for fpr, _ in comparison.crossings]
    times = {1: "once", 2: "twice"}.get(len(places), f"{len(places):,} times")
    where = f"at FPR {series(places, _MAX_NUMBERS)}"
    if len(places) > _MAX_NUMBERS:
        where = f"between FPR {places[0]} and {places[-1]}"
    last = f"and {other} on the right" if len(places) % 2 else "and again on the right"
    return (
        f"Neither {first} nor {second} dominates: their ROC curves cross {times}, {where}. "
        f"{leader} is higher on the left, {last}."
    )
