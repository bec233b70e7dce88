"""The classes in a column, which is positive, and whether a column predicts them or scores them."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from derivations.engine import did_you_mean
from derivations.scores import Integers

from ..errors import Complaint
from ..inputs.headers import MISSING
from ..wording import listed
from .columns import Column, printable, read_number

MAX_CLASSES = 100
NO_CLASS = -1
# Each positive label, with the negative ones that go with it.
_OPPOSITES = {
    "1": ("0", "-1"),
    "true": ("false",),
    "t": ("f",),
    "yes": ("no",),
    "y": ("n",),
    "positive": ("negative",),
    "pos": ("neg",),
    "+": ("-",),
    # Excel saves true and false in its own language.
    "wahr": ("falsch",),
    "vrai": ("faux",),
    "verdadero": ("falso",),
}
_NOT_A_LABEL = MISSING - {"none", "-"}
_SCORE_NAME = re.compile(r"score|prob|logit|rating|rank|vote|confidence|margin", re.I)
_PREDICTION_NAME = re.compile(r"pred|assigned|guess|hat$", re.I)
_CLASS_NAME = re.compile(r"class(?!ifier)|label|category", re.I)
_FEW_CLASSES = 10


def class_key(cell: str) -> str:
    """The same for every spelling of a class: Yes and YES; 1, +1 and 1.0."""
    value = read_number(cell)
    if math.isnan(value):
        return printable(cell).casefold()
    return str(int(value)) if value.is_integer() else repr(value)


@dataclass(frozen=True, eq=False)
class Classes:
    """Sorted classes, each as it is first spelt, and each row's position among them."""

    names: tuple[str, ...]
    of_rows: Integers

    @property
    def keys(self) -> list[str]:
        return [class_key(name) for name in self.names]

    @property
    def sizes(self) -> Integers:
        return np.bincount(self.of_rows[self.of_rows != NO_CLASS], minlength=len(self.names))

    def among(self, keys: Sequence[str]) -> Integers:
        """Each row's position among other keys, or NO_CLASS."""
        positions = [keys.index(key) if key in keys else NO_CLASS for key in self.keys]
        return np.array([*positions, NO_CLASS])[self.of_rows]

    def joined(self, predictions: Sequence[Column]) -> Classes:
        """With the classes that these columns predict and no row has."""
        predicted = [name for own in map(classes_of, predictions) if own for name in own.names]
        names = {class_key(name): name for name in (*predicted, *self.names)}
        if len(names) == len(self.names):
            return self
        keys = sorted(names, key=sort_order)
        return Classes(tuple(names[key] for key in keys), self.among(keys))


def classes_of(column: Column) -> Classes | None:
    """None if the column has too many different values, or none."""
    names: dict[str, str] = {}
    for cell in column.spellings or ():
        if printable(cell).casefold() not in _NOT_A_LABEL:
            key = class_key(cell)
            names.setdefault(key, printable(cell) if math.isnan(read_number(cell)) else key)
    if not 0 < len(names) <= MAX_CLASSES:
        return None
    keys = sorted(names, key=sort_order)
    position = {key: k for k, key in enumerate(keys)}
    of_codes = np.array(
        [position.get(class_key(cell), NO_CLASS) for cell in column.spellings or ()]
    )
    return Classes(tuple(names[key] for key in keys), of_codes.astype(np.int16)[column.codes])


def sort_order(key: str) -> tuple[float, str]:
    value = read_number(key)
    return math.inf if math.isnan(value) else value, key


def usual_pair(keys: Sequence[str]) -> tuple[str, str] | None:
    """A positive and a negative among the keys: 1 and 0, yes and no, spam and not spam."""
    for positive in keys:
        for negative in keys:
            negated = re.fullmatch(rf"(non|not|no)[-_ ]?{re.escape(positive)}", negative)
            if negative in _OPPOSITES.get(positive, ()) or (negated and len(positive) > 2):
                return positive, negative
    return None


def positive_class(classes: Classes, wanted: str | None) -> tuple[str, int]:
    """The positive class's name, and its position: NO_CLASS if every case is negative."""
    keys = classes.keys
    if wanted is not None:
        key = class_key(wanted)
        if key in keys:
            return classes.names[keys.index(key)], keys.index(key)
        # A file of one class may have no positive case, but a near miss is a misspelling.
        if len(keys) == 1 and key and (usual_pair([key, *keys]) or not did_you_mean(key, keys)):
            return printable(wanted), NO_CLASS
        raise Complaint(
            f'No label is "{wanted}". Pass --positive with one of {listed(classes.names)}.'
        )
    pair = usual_pair(keys)
    if pair and len(keys) == 2:
        return positive_class(classes, pair[0])
    if len(keys) == 1:
        for positive, negatives in _OPPOSITES.items():
            if keys[0] in (positive, *negatives):
                return positive_class(classes, positive)
    opening = "The labels are" if len(keys) > 1 else "Every label is"
    raise Complaint(
        f"{opening} {listed(classes.names)}, and it is not clear which class is positive. "
        "Pass --positive VALUE with the class that high scores stand for."
    )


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
