"""Turns a caller's labels and scores into arrays, or says what is wrong with them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Integers = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]

_CLASSES_SHOWN = 6


def binary(labels: Any, scores: Any, positive: Any = None) -> tuple[Flags, Floats]:
    """Which cases are positive, and their scores."""
    actual, values = positive_cases(labels, positive), finite_scores(scores)
    if values.ndim != 1:
        raise ValueError(
            f"Give one score for each case, not an array of shape {values.shape}. "
            "Of `predict_proba`, pass the positive class's column: `probabilities[:, 1]`."
        )
    if len(actual) != len(values):
        raise ValueError(f"There are {len(actual)} labels but {len(values)} scores.")
    return actual, values


def label_array(labels: Any) -> NDArray[Any]:
    array = np.asarray(labels)
    if array.ndim != 1:
        raise ValueError(f"Give one label for each case, not an array of shape {array.shape}.")
    if not array.size:
        raise ValueError("There are no cases to evaluate.")
    if array.dtype.kind in "fO" and (missing := (array != array) | np.equal(array, None)).any():  # type: ignore[call-overload]
        raise ValueError(f"The label at index {missing.argmax()} is missing.")
    return array


def positive_cases(labels: Any, positive: Any = None) -> Flags:
    """With no `positive`, labels must be 0 and 1, -1 and 1, or False and True."""
    array = label_array(labels)
    if positive is None and array.dtype == bool:
        return array
    actual = array == (1 if positive is None else positive)
    negative = array[actual.argmin()]
    if not actual.all():
        two_classes = (actual | (array == negative)).all()
        if positive is not None and not two_classes and not actual.any():
            raise ValueError(f"No label is {positive!r}: the labels are {_listed(array)}.")
        if not two_classes and len(set(array.tolist())) > 2:
            raise ValueError(
                f"The labels have more than two classes: {_listed(array)}. "
                "Pass `labels == one_class`, or use `class_confusion`."
            )
        if positive is None and not (two_classes and negative in (0, -1)):
            raise ValueError(f"Which of {_listed(array)} is positive? Pass `positive=`.")
    return actual


def finite_scores(scores: Any) -> Floats:
    """Floats keep their precision, so that a float32 0.7 still equals a threshold of 0.7."""
    given = np.asarray(scores)
    try:
        values = given if given.dtype.kind == "f" else given.astype(float)
    except (TypeError, ValueError) as error:
        raise ValueError(f"Scores must be numbers: {error}.") from None
    finite = np.isfinite(values)
    if not finite.all():
        index = np.argwhere(~finite)[0]
        raise ValueError(f"The score at index {index[0]} is {values[tuple(index)]}, not finite.")
    if given.dtype.kind in "iuO" and _merges_scores(given, values):
        raise ValueError("Some scores differ by less than a float can hold. Pass their ranks.")
    return values


def _merges_scores(given: NDArray[Any], values: Floats) -> bool:
    if given.dtype.kind != "O" and np.abs(values).max(initial=0) < 2**53:
        return False
    return len(set(given.ravel().tolist())) > len(np.unique(values))


def threshold_like(scores: Floats, threshold: Any) -> Any:
    """The threshold in the scores' own precision."""
    if np.isnan(float(threshold)):
        raise ValueError("The threshold must be a number, not nan.")
    with np.errstate(over="ignore"):
        return scores.dtype.type(float(threshold))


def class_names(classes: Sequence[Any] | None, *seen: Any) -> tuple[Any, ...]:
    if classes is None:
        try:
            return tuple(sorted(set().union(*(labels.tolist() for labels in seen))))
        except TypeError:
            raise ValueError("The classes mix numbers and text. Use one kind.") from None
    names = tuple(classes.tolist() if isinstance(classes, np.ndarray) else classes)
    if len(set(names)) < len(names):
        raise ValueError(f"A class is named twice in {names}.")
    return names


def class_positions(labels: Any, classes: tuple[Any, ...]) -> Integers:
    position = {name: k for k, name in enumerate(classes)}
    try:
        return np.array([position[label] for label in labels.tolist()], dtype=np.int64)
    except KeyError as error:
        raise ValueError(f"{error} is not among the classes {classes}.") from None


def score_rows(scores: Any, cases: int, classes: int) -> Floats:
    rows = finite_scores(scores)
    if rows.shape != (cases, classes):
        raise ValueError(
            f"{cases} labels of {classes} classes need scores of shape {(cases, classes)}, "
            f"not {rows.shape}. If a class has no case, pass `classes=`."
        )
    return rows


def _listed(labels: NDArray[Any]) -> str:
    classes = [repr(label) for label in dict.fromkeys(labels.tolist())]
    return ", ".join(classes[:_CLASSES_SHOWN]) + (", ..." if classes[_CLASSES_SHOWN:] else "")
