"""An evaluation as text for a terminal, and as JSON."""

from __future__ import annotations

import json
import math
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

from derivations.engine import decimal_text
from derivations.scores import Confusion

from ..phrases import counted, listed, row_numbers
from . import (
    CLASS_METRICS,
    MAX_MODELS_COMPARED,
    BinaryResults,
    ClassResults,
    Value,
    about_comparison,
    in_full,
)
from .cases import Provenance

_DECIMALS = 4
_WIDTH = 100
_METRIC_NAMES = {
    "f1": "F1",
    "auc": "AUC",
    "average_precision": "average precision",
    "log_loss": "log loss (nats)",
}


def as_json(results: BinaryResults | ClassResults) -> str:
    source = results.source
    found: dict[str, Any] = {"rows": len(source.rows), "skipped": len(source.skipped)}
    if isinstance(results, BinaryResults):
        models = {m.name: asdict(m.counts) | _plain(m.metrics) for m in results.models}
        found |= {"positive": results.file.positive, "threshold": results.threshold}
        found["models"] = models
    else:
        counts = results.counts
        found |= {"classes": counts.classes, "columns": source.scores, "matrix": counts.matrix}
        found |= _plain({"accuracy": counts.accuracy, "cross_entropy": results.loss.mean})
        found["per_class"] = {
            name: asdict(own) | _plain(_class_metrics(own))
            for name, own in counts.per_class.items()
        }
        found["macro"] = _plain({metric: counts.macro(metric) for metric in CLASS_METRICS})
    return json.dumps(found, indent=2, allow_nan=False)


def as_text(results: BinaryResults | ClassResults) -> str:
    """For a terminal: what was read, the confusion matrix and the metrics."""
    blocks = _binary(results) if isinstance(results, BinaryResults) else _multiclass(results)
    text = "\n\n".join(filter(None, blocks))
    return "".join(letter if letter.isprintable() or letter == "\n" else "?" for letter in text)


def _binary(results: BinaryResults) -> Iterator[str]:
    file, positives = results.file, int(results.file.labels.sum())
    negative = f": {listed(file.negatives)}" if file.negatives else ""
    yield _reading(
        file.source,
        listed(file.source.scores),
        ("positive", f'{counted(positives, "case")}: "{file.positive}"'),
        ("negative", counted(len(file.labels) - positives, "case") + negative),
        ("threshold", f"scores of {in_full(results.threshold)} or more are called positive"),
    )
    for model in results.models:
        counts = model.counts
        yield _table(
            [model.name, "predicted positive", "predicted negative"],
            ["actual positive", f"TP = {counts.tp}", f"FN = {counts.fn}"],
            ["actual negative", f"FP = {counts.fp}", f"TN = {counts.tn}"],
        )
    metrics = [model.metrics for model in results.models]
    yield _table(
        ["", *file.models],
        *(
            [_METRIC_NAMES.get(key, key), *(_shown(own[key]) for own in metrics)]
            for key in metrics[0]
        ),
    )
    yield _paragraphs(_binary_notes(results))


def _binary_notes(results: BinaryResults) -> Iterator[str]:
    if not results.has_both_classes:
        yield "All the cases are of one class, so there is no ROC curve."
    for model in results.models:
        if model.loss.finding:
            yield f'The log loss of "{model.name}" {model.loss.finding}'
        if model.name in results.file.predicted:
            yield f'In "{model.name}" the positive class counts as a score of 1, any other as 0.'
        elif model.loss.mean is None and results.threshold == 0.5:
            yield (
                f'Check that 0.5 suits "{model.name}" as a threshold. '
                "For logits, pass --threshold 0."
            )
        if model.auc is not None and model.auc < 0.5:
            yield (
                f'"{model.name}" ranks worse than chance. If its high scores stand for the other '
                "class, name that class with --positive."
            )
    for (first, second), comparison in results.comparisons.items():
        yield about_comparison(f'"{first}"', f'"{second}"', comparison)
    if len(results.models) > MAX_MODELS_COMPARED:
        yield (
            f"The curves and the worksheet compare the first {MAX_MODELS_COMPARED} models. "
            "Choose others with --score."
        )


def _multiclass(results: ClassResults) -> Iterator[str]:
    counts, source = results.counts, results.source
    if not results.has_scores:
        scores = f"{listed(source.scores)} holds the predicted classes"
    else:
        pairs = zip(source.scores, counts.classes, strict=True)
        scores = ", ".join(f'"{column}" for "{name}"' for column, name in pairs)
    yield _reading(source, scores)
    yield _table(
        ["actual \\ predicted", *counts.classes],
        *([name, *map(str, row)] for name, row in zip(counts.classes, counts.matrix, strict=True)),
    )
    yield _table(
        ["", *(_METRIC_NAMES.get(metric, metric) for metric in CLASS_METRICS), "cases"],
        *(
            [name, *map(_shown, _class_metrics(own).values()), str(own.tp + own.fn)]
            for name, own in counts.per_class.items()
        ),
        ["macro mean", *(_shown(counts.macro(metric)) for metric in CLASS_METRICS), ""],
    )
    yield _table(
        ["accuracy", _shown(counts.accuracy)], ["cross-entropy (nats)", _shown(results.loss.mean)]
    )
    yield _paragraphs(_class_notes(results))


def _class_notes(results: ClassResults) -> Iterator[str]:
    if results.loss.finding:
        yield f"The cross-entropy {results.loss.finding}"
    counts = results.counts
    if unseen := [name for name, own in counts.per_class.items() if own.fp and not own.tp + own.fn]:
        advice = "" if results.has_scores else ' If the column holds scores, head it "score".'
        yield f"Predicted, but never the true class: {listed(unseen)}.{advice}"
    if results.tied_rows:
        where = row_numbers(results.tied_rows)
        yield f"Classes tie for the highest score in {where}; the first of them is the prediction."


def _reading(source: Provenance, scores: str, *more: tuple[str, str]) -> str:
    title = f"{source.path.name}: {counted(len(source.rows), 'row')} used"
    if skipped := source.skipped.tolist():
        title += f", {len(skipped):,} skipped for a missing score ({row_numbers(skipped)})"
    lines = [
        ("worksheet", source.worksheet and f'"{source.worksheet}", the first that is not empty'),
        ("labels", f'"{source.label}"'),
        ("scores", scores),
        ("not used", listed(source.unused)),
        *more,
    ]
    return "\n".join([title, *(f"  {key:<10} {text}" for key, text in lines if text)])


def _class_metrics(counts: Confusion) -> dict[str, Value]:
    return {metric: getattr(counts, metric) for metric in CLASS_METRICS}


def _plain(values: dict[str, Value]) -> dict[str, float | str | None]:
    return {
        key: None if value is None else "inf" if math.isinf(value) else float(value)
        for key, value in values.items()
    }


def _shown(value: Value) -> str:
    return decimal_text(value, _DECIMALS)


def _table(*rows: Sequence[str]) -> str:
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    lines = (
        "   ".join([name.ljust(first), *map(str.rjust, cells, widths)]) for name, *cells in rows
    )
    return "\n".join(line.rstrip() for line in lines)


def _paragraphs(notes: Iterator[str]) -> str:
    return "\n".join(textwrap.fill(note, _WIDTH, subsequent_indent="  ") for note in notes)
