"""Metrics and curves from a classifier's labels and scores.

A score equal to the threshold is positive, tied scores move together, and 0/0 is None.

>>> auc([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8])
Fraction(3, 4)
"""

# ruff: noqa: F401
# What `__all__` leaves out is for `figures` and `handouts`, and is not public.

from .counts import ClassConfusion, Confusion, class_confusion, confusion
from .curves import Comparison, Curve, auc, average_precision, compare, roc_curve
from .inputs import Flags, Floats, Integers, binary
from .losses import (
    are_probabilities,
    case_losses,
    class_log_loss,
    class_losses,
    log_loss,
    sum_to_one,
)

__all__ = [
    "ClassConfusion",
    "Comparison",
    "Confusion",
    "Curve",
    "auc",
    "average_precision",
    "class_confusion",
    "class_log_loss",
    "compare",
    "confusion",
    "log_loss",
    "roc_curve",
]
