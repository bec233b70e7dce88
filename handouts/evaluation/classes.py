"""The classes in a column of labels, and which of them is positive."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from derivations.formula.errors import did_you_mean
from derivations.scores.inputs import Integers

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
