"""From a file of a classifier's scores to its metrics and a worksheet about them."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ..errors import Fault, InputError, refusal
from .cases import ClassFile, read_cases
from .columns import forget_columns
from .report import as_json, as_text
from .results import BinaryResults, ClassResults, binary_results, class_results
from .worksheet import as_sheet


@dataclass(frozen=True)
class Evaluation:
    results: BinaryResults | ClassResults

    def json(self) -> str:
        return as_json(self.results)

    def report(self) -> str:
        """For a terminal: what was read, the confusion matrix and the metrics."""
        return as_text(self.results)

    def sheet_text(self) -> str:
        """A worksheet with solutions, to be built as a sheet beside the file of scores."""
        return as_sheet(self.results)


def evaluate(
    path: Path | str,
    label: str | None = None,
    scores: Sequence[str] = (),
    positive: str | None = None,
    threshold: float | None = None,
) -> Evaluation:
    """Evaluate the models in a file. What is not named is chosen only if nothing else fits."""
    if threshold is not None and not math.isfinite(threshold):
        raise InputError(Fault(None, f"--threshold must be a finite number, not {threshold}."))
    file = read_cases(path, label, scores, positive)
    if not isinstance(file, ClassFile):
        return Evaluation(binary_results(file, 0.5 if threshold is None else threshold))
    if threshold is not None:
        message = (
            f"With {len(file.classes)} classes the highest score wins, so there is no threshold. "
            "Leave out --threshold, or pass --positive VALUE to set one class against the rest."
        )
        raise refusal(Path(path), message)
    forget_columns()  # this worksheet holds its own numbers
    return Evaluation(class_results(file))
