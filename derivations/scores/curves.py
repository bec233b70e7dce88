"""ROC and precision-recall curves, the areas under them, and which of two is the higher."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Literal

import numpy as np

from ..topics import metrics
from .counts import Confusion
from .inputs import Flags, Floats, Integers, binary, threshold_like

# An exact sum's denominator grows with every term.
_MAX_EXACT_POINTS = 1000


@dataclass(frozen=True, eq=False)
class Curve:
    """The counts at each distinct score, from the highest down. No point is dropped.

    The first threshold is infinity, where nothing is flagged. Rates are arrays of floats with nan
    for 0/0; iterating gives each threshold with its exact `Confusion`.
    """

    thresholds: Floats
    tp: Integers
    fp: Integers

    @property
    def positives(self) -> int:
        return int(self.tp[-1])

    @property
    def negatives(self) -> int:
        return int(self.fp[-1])

    @property
    def tpr(self) -> Floats:
        """The true positive rate, or recall."""
        return metrics.recall(self.tp, self.positives - self.tp)

    @property
    def fpr(self) -> Floats:
        return metrics.false_positive_rate(self.fp, self.negatives - self.fp)

    @property
    def precision(self) -> Floats:
        return metrics.precision(self.tp, self.fp)

    @property
    def f1(self) -> Floats:
        return metrics.f1(self.tp, self.fp, self.positives - self.tp)

    @property
    def auc(self) -> Fraction | None:
        """The area under the ROC curve, by trapezoids; None with only one class."""
        twice_the_area = int(np.diff(self.fp) @ (self.tp[1:] + self.tp[:-1]))
        return _share_of_pairs(twice_the_area, self.positives, self.negatives)

    @property
    def average_precision(self) -> Fraction | float | None:
        """Each gain in recall times the precision there; exact up to 1,000 distinct scores."""
        if not self.positives:
            return None
        gains = np.diff(self.tp)
        if len(gains) > _MAX_EXACT_POINTS:
            return float((gains * self.precision[1:]).sum() / self.positives)
        steps = zip(gains.tolist(), self.tp[1:].tolist(), self.fp[1:].tolist(), strict=True)
        return sum(gain * metrics.precision(tp, fp) for gain, tp, fp in steps) / self.positives

    def at(self, threshold: Any) -> Confusion:
        """The counts at any threshold."""
        return self._counts(self.point_at(threshold))

    def point_at(self, threshold: Any) -> int:
        """The index of the point that flags the same cases as any threshold."""
        reached = self.thresholds >= threshold_like(self.thresholds, threshold)
        return int(np.count_nonzero(reached)) - 1

    def __len__(self) -> int:
        return len(self.thresholds)

    def __iter__(self) -> Iterator[tuple[float, Confusion]]:
        return ((float(score), self._counts(point)) for point, score in enumerate(self.thresholds))

    def _counts(self, point: int) -> Confusion:
        tp, fp = int(self.tp[point]), int(self.fp[point])
        return Confusion(tp=tp, fp=fp, fn=self.positives - tp, tn=self.negatives - fp)


def roc_curve(labels: Any, scores: Any, *, positive: Any = None) -> Curve:
    """Every point of the ROC curve, which are also those of the precision-recall curve.

    >>> roc_curve([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8]).tpr.tolist()
    [0.0, 0.5, 0.5, 1.0, 1.0]
    """
    falling, is_positive = _falling(*_sorted_by_class(labels, scores, positive))
    # A point's index is the number of cases that it flags; tied cases are flagged together.
    flagged = np.flatnonzero(np.append(falling[:-1] != falling[1:], True))
    tp = np.cumsum(is_positive, dtype=np.int64)[flagged]
    return Curve(thresholds=falling[flagged], tp=tp, fp=flagged - tp)


def auc(labels: Any, scores: Any, *, positive: Any = None) -> Fraction | None:
    """The exact share of positive-negative pairs ranked rightly, a tie counting a half."""
    positives, negatives = _sorted_by_class(labels, scores, positive)
    if not len(negatives):
        return None
    below = np.searchsorted(negatives, positives)
    tied = negatives.take(below, mode="clip") == positives
    ties = np.searchsorted(negatives, positives[tied], side="right") - below[tied]
    return _share_of_pairs(2 * int(below.sum()) + int(ties.sum()), len(positives), len(negatives))


def average_precision(labels: Any, scores: Any, *, positive: Any = None) -> Fraction | float | None:
    """The step sum under the precision-recall curve; None with no positives.

    >>> average_precision([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8])
    Fraction(5, 6)
    """
    return roc_curve(labels, scores, positive=positive).average_precision


@dataclass(frozen=True)
class Comparison:
    """`leader` is the curve that is higher where they first part; None if they never do.

    With no `crossings`, the leader dominates. Each is an (FPR, TPR) at which the lead changes.
    """

    leader: Literal["first", "second"] | None
    crossings: tuple[tuple[float, float], ...]


def compare(first: Curve, second: Curve) -> Comparison:
    """Compare the ROC curves of two classifiers on the same cases."""
    if (first.positives, first.negatives) != (second.positives, second.negatives):
        raise ValueError("The two curves must come from the same cases.")
    if not (first.positives and first.negatives):
        raise ValueError("An ROC curve needs both positive and negative cases.")

    # A curve has vertical stretches, but TP is a function of the number of cases flagged.
    flagged = np.union1d(first.tp + first.fp, second.tp + second.fp)
    tp, other_tp = (np.interp(flagged, curve.tp + curve.fp, curve.tp) for curve in (first, second))
    lead = tp - other_tp
    # A true lead is at least 1/cases; anything less is rounding.
    lead[np.abs(lead) < 0.5 / flagged[-1]] = 0
    apart = np.flatnonzero(lead)
    if not len(apart):
        return Comparison(None, ())

    before = apart[:-1][np.diff(np.sign(lead[apart])) != 0]
    share = lead[before] / (lead[before] - lead[before + 1])
    flagged_there = flagged[before] + share * (flagged[before + 1] - flagged[before])
    tp_there = np.interp(flagged_there, flagged, tp)
    fpr, tpr = (flagged_there - tp_there) / first.negatives, tp_there / first.positives
    crossings = tuple(zip(fpr.tolist(), tpr.tolist(), strict=True))
    return Comparison("first" if lead[apart[0]] > 0 else "second", crossings)


def _sorted_by_class(labels: Any, scores: Any, positive: Any) -> tuple[Floats, Floats]:
    # Sorting values is several times faster than sorting indices.
    actual, values = binary(labels, scores, positive)
    positives, negatives = values.compress(actual), values.compress(~actual)
    positives.sort()
    negatives.sort()
    return positives, negatives


def _falling(positives: Floats, negatives: Floats) -> tuple[Floats, Flags]:
    """Infinity and then every score from the highest down, and which are the positives'."""
    both = np.concatenate([positives, negatives, np.full(1, np.inf, positives.dtype)])
    # A stable sort merges the sorted runs in linear time.
    order = np.argsort(both, kind="stable")[::-1]
    return both[order], order < len(positives)


def _share_of_pairs(half_pairs: int, positives: int, negatives: int) -> Fraction | None:
    return Fraction(half_pairs, 2 * positives * negatives) if positives and negatives else None
