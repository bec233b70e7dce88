"""Confusion matrices and their metrics: of two classes at one threshold, and of K classes."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from ..topics import metrics
from .inputs import binary, class_names, class_positions, label_array, score_rows, threshold_like


@dataclass(frozen=True, kw_only=True)
class Confusion:
    """The four counts. Each metric is exact, or None where it is 0/0."""

    tp: int
    fp: int
    fn: int
    tn: int

    @property
    def accuracy(self) -> Fraction | None:
        return metrics.accuracy(tp=self.tp, fp=self.fp, fn=self.fn, tn=self.tn)

    @property
    def precision(self) -> Fraction | None:
        return metrics.precision(self.tp, self.fp)

    @property
    def recall(self) -> Fraction | None:
        return metrics.recall(self.tp, self.fn)

    @property
    def specificity(self) -> Fraction | None:
        return metrics.specificity(self.tn, self.fp)

    @property
    def false_positive_rate(self) -> Fraction | None:
        return metrics.false_positive_rate(self.fp, self.tn)

    @property
    def f1(self) -> Fraction | None:
        return metrics.f1(self.tp, self.fp, self.fn)

    def matrix(self, order: str = "positive-first") -> list[list[int]]:
        """A row for each actual class. scikit-learn's order is "negative-first"."""
        if order == "positive-first":
            return [[self.tp, self.fn], [self.fp, self.tn]]
        if order == "negative-first":
            return [[self.tn, self.fp], [self.fn, self.tp]]
        raise ValueError(f'The order is "positive-first" or "negative-first", not {order!r}.')


def confusion(labels: Any, scores: Any, *, threshold: Any = 0.5, positive: Any = None) -> Confusion:
    """The counts when every score at or above `threshold` is called positive.

    >>> confusion([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8], threshold=0.4)
    Confusion(tp=1, fp=1, fn=1, tn=1)
    """
    actual, values = binary(labels, scores, positive)
    flagged = values >= threshold_like(values, threshold)
    tp, alarms, positives = (
        int(np.count_nonzero(cases)) for cases in (actual & flagged, flagged, actual)
    )
    fp = alarms - tp
    return Confusion(tp=tp, fp=fp, fn=positives - tp, tn=len(actual) - positives - fp)


@dataclass(frozen=True)
class ClassConfusion:
    """`matrix[i][j]` counts the cases of class i that were predicted to be of class j."""

    classes: tuple[Any, ...]
    matrix: tuple[tuple[int, ...], ...]

    @property
    def accuracy(self) -> Fraction:
        right = sum(row[k] for k, row in enumerate(self.matrix))
        return Fraction(right, sum(map(sum, self.matrix)))

    @property
    def per_class(self) -> dict[Any, Confusion]:
        """Each class against all the others."""
        cases = sum(map(sum, self.matrix))
        counts = {}
        for k, (name, row) in enumerate(zip(self.classes, self.matrix, strict=True)):
            tp, predicted = row[k], sum(other[k] for other in self.matrix)
            fn = sum(row) - tp
            counts[name] = Confusion(tp=tp, fp=predicted - tp, fn=fn, tn=cases - predicted - fn)
        return counts

    def macro(self, metric: str) -> Fraction | None:
        """The plain mean over the classes of "precision", "f1", ...; None if any is undefined."""
        values = [getattr(counts, metric) for counts in self.per_class.values()]
        return None if None in values else sum(values) / Fraction(len(values))


def class_confusion(
    labels: Any, predictions: Any, *, classes: Sequence[Any] | None = None
) -> ClassConfusion:
    """Count predicted classes, or a row of scores for each case, against the labels.

    `classes` orders the matrix and names the scores' columns; by default it is the sorted labels.
    The highest score is the prediction, and the first of them on a tie.

    >>> class_confusion(["cat", "dog", "dog"], ["cat", "cat", "dog"]).matrix
    ((1, 0), (1, 1))
    """
    labels = label_array(labels)
    if np.ndim(predictions) == 2:
        names = class_names(classes, labels)
        predicted = score_rows(predictions, len(labels), len(names)).argmax(axis=1)
    else:
        predictions = label_array(predictions)
        if len(predictions) != len(labels):
            raise ValueError(f"There are {len(labels)} labels but {len(predictions)} predictions.")
        names = class_names(classes, labels, predictions)
        predicted = class_positions(predictions, names)
    size = len(names)
    cells = np.bincount(class_positions(labels, names) * size + predicted, minlength=size * size)
    return ClassConfusion(names, tuple(map(tuple, cells.reshape(size, size).tolist())))
