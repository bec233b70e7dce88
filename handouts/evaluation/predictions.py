"""Tells a column of predicted classes from one of scores that happen to be whole numbers."""

from __future__ import annotations

import re
from typing import Literal

import numpy as np

from ..errors import Complaint
from ..inputs.headers import MISSING
from ..wording import listed
from .classes import NO_CLASS, Classes, classes_of, usual_pair
from .columns import Column

_SCORE_NAME = re.compile(r"score|prob|logit|rating|rank|vote|confidence|margin", re.I)
_PREDICTION_NAME = re.compile(r"pred|assigned|guess|hat$", re.I)
_CLASS_NAME = re.compile(r"class(?!ifier)|label|category", re.I)
_FEW_CLASSES = 10


def holds_predictions(column: Column, labels: Classes) -> bool:
    return _meaning(column, labels) == "classes"


def is_named_a_score(column: Column) -> bool:
    return bool(_SCORE_NAME.search(column.heading or ""))


def is_named_an_output(column: Column) -> bool:
    return is_named_a_score(column) or bool(_PREDICTION_NAME.search(column.heading or ""))


def refuse_unclear_numbers(column: Column, labels: Classes) -> None:
    if _meaning(column, labels) == "either" and (own := classes_of(column)):
        raise Complaint(
            f'"{column.name}" holds {listed(own.names)}, which could be scores or predicted '
            f'classes. For scores, pass --score "{column.name}". For classes, head the column '
            '"predicted_class".'
        )


def is_unrelated(column: Column, decisions: Column) -> bool:
    """Whether neither its heading nor thresholds on its values tie it to the predicted classes."""
    own = classes_of(decisions)
    if own is None or is_named_an_output(column) or not is_named_an_output(decisions):
        return False
    known = ~np.isnan(column.values) & (own.of_rows != NO_CLASS)
    predicted = own.of_rows[known][np.argsort(column.values[known])]
    return bool(np.count_nonzero(np.diff(predicted)) >= len(own.keys))


def _meaning(column: Column, labels: Classes) -> Literal["classes", "either", "other"]:
    """Cells that are all labels settle it. Beside a number that is no label, the heading must."""
    own, heading = classes_of(column), column.heading or ""
    is_predicted = bool(_PREDICTION_NAME.search(heading))
    if own is None or not column.is_whole or (column.is_index and not is_predicted):
        return "other"
    keys, true = set(own.keys), set(labels.keys)
    if keys <= true or (len(keys | true) == 2 and usual_pair([*keys, *true])):
        return "classes"
    share = own.sizes[np.isin(own.keys, labels.keys)].sum() / own.sizes.sum()
    is_named_a_class = bool(_CLASS_NAME.search(heading))
    # Every prediction may be wrong, but "yes" beside labels 0 and 1 is another way to write them.
    is_written_alike = column.is_numeric == any(key.isdigit() for key in true)
    if share == 0 and not (is_predicted and is_named_a_class and is_written_alike):
        return "other"
    if not column.is_numeric:
        return "classes"
    if is_named_a_score(column) or _are_coded_alike(keys - MISSING, true):
        return "other"
    if is_named_a_class or (share >= 0.5 and (is_predicted or len(true) > 2)):
        return "classes"
    return "either" if share >= 0.5 or len(keys) <= _FEW_CLASSES else "other"


def _are_coded_alike(*columns: set[str]) -> bool:
    """0 and 1 in one, -1 and 1 in the other: two ways to write the same two classes."""
    return all(keys <= {"0", "1"} or keys <= {"-1", "1"} for keys in columns)
