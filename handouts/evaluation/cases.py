"""A file's cases, each a true class with scores or a predicted class, and how they are read."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from derivations.scores import Flags, Floats, Integers

from ..errors import Complaint, InputError, refusal
from ..inputs.tables import Table, read_table
from ..phrases import listed
from . import selection
from .columns import MAX_CLASSES, NO_CLASS, Classes, Column, class_key, read_columns
from .selection import holds_predictions, positive_class, usual_pair


@dataclass(frozen=True, eq=False)
class Provenance:
    """Where the cases came from. Rows are numbered as a spreadsheet shows them."""

    path: Path
    worksheet: str
    label: str
    scores: tuple[str, ...]
    unused: tuple[str, ...]
    rows: Integers
    skipped: Integers


@dataclass(frozen=True, eq=False)
class ScoreFile:
    """Two classes: which cases are positive, and each model's scores by column."""

    source: Provenance
    positive: str
    negatives: tuple[str, ...]
    labels: Flags
    models: Mapping[str, Floats]
    # The models that gave classes: 1 stands for the positive, 0 for any other.
    predicted: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class ClassFile:
    """More classes. `predictions` holds a row of scores, or a class's position, for each case."""

    source: Provenance
    classes: tuple[str, ...]
    labels: Integers
    predictions: Floats | Integers


def read_scores(
    path: Path | str,
    label: str | None = None,
    scores: Sequence[str] = (),
    positive: str | None = None,
) -> ScoreFile:
    """A binary classifier's labels and scores. Rows that lack any model's score are skipped."""
    file = read_cases(path, label, scores, positive)
    if isinstance(file, ClassFile):
        message = f"The classes are {listed(file.classes)}. Say which is positive."
        raise refusal(Path(path), message)
    return file


def read_cases(
    path: Path | str, label: str | None, scores: Sequence[str], positive: str | None
) -> ScoreFile | ClassFile:
    table = read_table(path, spaces_separate=True)
    try:
        return _Reader(table, label, [scores] if isinstance(scores, str) else scores).read(positive)
    except Complaint as complaint:
        raise refusal(table.path, str(complaint)) from None


class _Reader:
    def __init__(self, table: Table, label: str | None, scores: Sequence[str]) -> None:
        self.table = table
        self.rows, self.columns = read_columns(table)
        if len(self.columns) < 2:
            raise Complaint(
                "There is only one column, and labels and scores need one each. "
                "Separate them with commas, semicolons, tabs or spaces."
            )
        self.asked = list(
            dict.fromkeys(selection.named(self.columns, s, "--score") for s in scores)
        )
        free = [column for column in self.columns if column not in self.asked]
        self.label = (
            selection.label_column(free)
            if label is None
            else selection.named(self.columns, label, "--label")
        )
        if self.label in self.asked:
            raise Complaint(f'"{self.label.name}" cannot be both the --label and a --score.')
        self.candidates = self.asked or [column for column in free if column is not self.label]
        classes = self.label.classes
        if classes is None:
            raise Complaint(
                f'"{self.label.name}" does not hold from 1 to {MAX_CLASSES} classes. '
                "Pass --label COL with the column of true classes."
            )
        self.labels = classes
        self.classes = classes.joined(self._predictions_in_use())

    def _predictions_in_use(self) -> list[Column]:
        """Unless they are asked for, predicted classes give way to fractions."""
        if not self.asked and any(c.is_numeric and not c.is_whole for c in self.candidates):
            return []
        return [c for c in self.candidates if holds_predictions(c, self.labels)]

    def read(self, positive: str | None) -> ScoreFile | ClassFile:
        per_class = self._class_columns()
        is_multiclass = len(per_class or self.classes.names) > 2
        if is_multiclass and positive is None:
            return self._multiclass(per_class)
        others = [column for column in self.columns if column is not self.label]
        if is_multiclass and not (per_class or selection.class_columns(others, self.classes)):
            self._refuse_stray_labels(positive)
        name, position = positive_class(self.classes, positive)
        own = [column for each, column in per_class.items() if class_key(each) == class_key(name)]
        columns = own or self.asked or selection.model_columns(self.candidates, self.labels, name)
        return self._binary(columns, name, position)

    def _class_columns(self) -> dict[str, Column]:
        """Each class's column, by its heading. Of the columns asked for, it is all or none."""
        found = selection.class_columns(self.candidates, self.classes)
        covers_labels = set(map(class_key, found)) >= set(self.classes.keys)
        if self.asked and not (covers_labels and len(found) == len(self.asked)):
            return {}
        if found:
            fix = "Correct it, or pass --score with a column for each class in sorted order."
            self._refuse_labels_outside(list(found), fix)
        return found

    def _binary(self, columns: list[Column], positive: str, position: int) -> ScoreFile:
        models, predicted = {}, []
        for column in columns:
            if decisions := self._decisions(column, positive):
                scores = [key == class_key(positive) for key in decisions.keys]
                models[column.name] = np.array([*scores, np.nan])[decisions.of_rows]
                predicted.append(column.name)
            else:
                models[column.name] = self._numbers(column)
        kept = _complete(list(models.values()))
        return ScoreFile(
            self._source(columns, kept),
            positive,
            tuple(name for k, name in enumerate(self.classes.names) if k != position),
            self.classes.of_rows[kept] == position,
            {name: _only(values, kept) for name, values in models.items()},
            tuple(predicted),
        )

    def _decisions(self, column: Column, positive: str) -> Classes | None:
        """Its predicted classes, unless they serve as scores as they are: 1 against 0 or -1."""
        keys = self.classes.keys
        are_scores = class_key(positive) == "1" and keys in (["0", "1"], ["-1", "1"])
        if column.is_numeric and (are_scores or len(keys) == 1):
            return None
        return column.classes if holds_predictions(column, self.labels) else None

    def _numbers(self, column: Column) -> Floats:
        if faults := column.faults_as_scores(self.table.path):
            raise InputError(*faults)
        return column.values

    def _multiclass(self, per_class: dict[str, Column]) -> ClassFile:
        names = self.classes.names
        if not per_class and selection.are_class_scores(self.asked, self.classes):
            per_class = dict(zip(names, self.asked, strict=True))
        if per_class:
            columns = [self._numbers(column) for column in per_class.values()]
            scores, kept = np.column_stack(columns), _complete(columns)
            labels = self.classes.among([class_key(name) for name in per_class])
            source = self._source(list(per_class.values()), kept)
            return ClassFile(source, tuple(per_class), labels[kept], _only(scores, kept))
        decisions = [c for c in self.candidates if holds_predictions(c, self.labels)]
        if len(decisions) == 1 >= len(self.asked) and (predicted := decisions[0].classes):
            return self._predicted(decisions[0], predicted)
        self._refuse_stray_labels()
        raise Complaint(
            f"There are {len(names)} classes: {listed(names)}. Pass --score with a column for "
            "each, in that order, or with one column of predicted classes. To set one class "
            "against the rest, pass --positive VALUE."
        )

    def _predicted(self, column: Column, predicted: Classes) -> ClassFile:
        kept = predicted.of_rows != NO_CLASS
        self._refuse_a_word_among_numbers(kept)
        # A label in a skipped row, such as a footnote, is no class.
        actual = [self.classes.names[k] for k in np.unique(self.classes.of_rows[kept]) if k >= 0]
        labels = self.classes.with_names([*predicted.names, *actual])
        source, predictions = self._source([column], kept), predicted.among(labels.keys)
        return ClassFile(source, labels.names, labels.of_rows[kept], predictions[kept])

    def _refuse_stray_labels(self, positive: str | None = None) -> None:
        """Beside one score, a rare third class is likelier a slip of the keyboard than a class."""
        keys, sizes = self.classes.keys, self.classes.sizes
        commonest = sorted(np.argsort(-sizes, kind="stable")[:2])
        pair, others = [keys[k] for k in commonest], np.delete(sizes, commonest)
        if positive is not None and class_key(positive) not in pair:
            return
        if others.max() == 1 or (usual_pair(pair) and others.sum() < 0.1 * sizes.sum()):
            names = [self.classes.names[k] for k in commonest]
            self._refuse_labels_outside(names, "Correct it or remove the row.")

    def _refuse_a_word_among_numbers(self, kept: Flags) -> None:
        """In one row alone it is a line of units or a spreadsheet's error, and no class."""
        words = np.flatnonzero(kept & np.isnan(self.label.values))
        if len(words) == 1 and (position := self.classes.of_rows[words[0]]) != NO_CLASS:
            name = self.classes.names[position]
            message = f'"{name}" is the only label that is no number. Correct it or remove the row.'
            raise self._row_error(words[0], message)

    def _refuse_labels_outside(self, names: list[str], fix: str) -> None:
        positions = self.classes.among([class_key(name) for name in names])
        stray = (positions == NO_CLASS) & (self.classes.of_rows != NO_CLASS)
        if stray.any():
            name = self.classes.names[self.classes.of_rows[stray.argmax()]]
            message = f'"{name}" is not one of the classes {listed(names)}. {fix}'
            raise self._row_error(stray.argmax(), message)

    def _source(self, scores: list[Column], kept: Flags) -> Provenance:
        unlabelled = kept & (self.classes.of_rows == NO_CLASS)
        if unlabelled.any():
            more = f" {n:,} more rows lack one." if (n := unlabelled.sum() - 1) else ""
            message = f"the label is missing. Fill it in or remove the row.{more}"
            raise self._row_error(unlabelled.argmax(), message)
        if not kept.any():
            raise Complaint(f"No row has a score in {listed(c.name for c in scores)}.")
        unused = [c for c in self.columns if c not in (self.label, *scores) and not c.is_index]
        return Provenance(
            self.table.path,
            self.table.source.worksheet,
            self.label.name,
            tuple(column.name for column in scores),
            tuple(column.name for column in unused),
            _only(self.rows, kept),
            self.rows[~kept],
        )

    def _row_error(self, index: np.intp, message: str) -> InputError:
        row = int(self.rows[index])
        where = f'Row {row}, column "{self.label.name}"'
        return refusal(self.table.path, f"{where}: {message}", row)


def _only(values: NDArray[Any], kept: Flags) -> NDArray[Any]:
    """Without a copy where nothing is dropped; read-only, as the columns are remembered."""
    values = values if kept.all() else values[kept]
    values.flags.writeable = False
    return values


def _complete(columns: list[Floats]) -> Flags:
    """Which rows have every score."""
    return ~np.any([np.isnan(column) for column in columns], axis=0)
