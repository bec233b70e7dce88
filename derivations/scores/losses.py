"""The mean cross-entropy of predicted probabilities, in nats. Nothing is clipped."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from .inputs import Flags, Floats, binary, class_names, class_positions, label_array, score_rows

# Probabilities saved with two decimals seldom sum to exactly 1.
_SLACK_PER_CLASS = 0.00501
_MAX_SLACK = 0.0501


def log_loss(labels: Any, probabilities: Any, *, positive: Any = None) -> float:
    """The mean of -log(the probability given to the true class); inf if that is ever 0.

    >>> round(log_loss([1, 0, 0, 1], [0.9, 0.1, 0.2, 0.65]), 5)
    0.21616
    """
    return float(case_losses(labels, probabilities, positive=positive).mean())


def case_losses(labels: Any, probabilities: Any, *, positive: Any = None) -> Floats:
    """Each case's loss."""
    actual, values = binary(labels, probabilities, positive)
    _require_probabilities(values)
    values = values.astype(float, copy=False)
    with np.errstate(divide="ignore"):
        return 0.0 - np.where(actual, np.log(values), np.log1p(-values))


def are_probabilities(scores: Floats) -> bool:
    return bool(scores.min() >= 0 and scores.max() <= 1)


def _require_probabilities(scores: Floats) -> None:
    if not are_probabilities(scores):
        index = np.argwhere((scores < 0) | (scores > 1))[0]
        raise ValueError(
            "Log loss needs probabilities from 0 to 1, "
            f"but the score at index {index[0]} is {scores[tuple(index)]}."
        )


def class_log_loss(
    labels: Any, probabilities: Any, *, classes: Sequence[Any] | None = None
) -> float:
    """The mean cross-entropy in nats, from a column of probabilities for each class."""
    return float(class_losses(labels, probabilities, classes=classes).mean())


def class_losses(
    labels: Any, probabilities: Any, *, classes: Sequence[Any] | None = None
) -> Floats:
    """Each case's loss. Rows are never renormalised."""
    labels = label_array(labels)
    names = class_names(classes, labels)
    rows = score_rows(probabilities, len(labels), len(names))
    _require_probabilities(rows)
    if not (fine := sum_to_one(rows)).all():
        index = fine.argmin()
        raise ValueError(f"The probabilities at index {index} sum to {rows[index].sum():g}, not 1.")
    of_true_class = rows[np.arange(len(rows)), class_positions(labels, names)].astype(float)
    with np.errstate(divide="ignore"):
        return 0.0 - np.log(of_true_class)


def sum_to_one(rows: Floats) -> Flags:
    return np.abs(rows.sum(axis=1) - 1) <= min(_SLACK_PER_CLASS * rows.shape[1], _MAX_SLACK)
