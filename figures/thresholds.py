"""What moving the threshold does: to the two classes' scores, the ROC point and the metrics."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from derivations.engine import decimal_text
from derivations.scores import Floats, are_probabilities, confusion

from . import style
from .catalogue import Chosen, Parameters, entry, figure
from .curves import plot_roc, roc, roc_frame, visible
from .inputs import any_threshold, cases, only_curve, shown_models
from .style import DOT, FIFTHS, GUIDE, INK, LINES, Axes, Size

_WIDE = Size(4.2, 2.0, left=0.75, right=0.35, top=0.32)
_SCORES_SHARE = 0.577  # of the width, beside the ROC curve
_SLIDER_STOPS = 200

Stop = tuple[float, int, int, int, int]  # a threshold, TP, FP, FN and TN


def _score_ticks(scores: Floats, threshold: float) -> list[float]:
    both = np.array([scores.min(), scores.max(), threshold], dtype=float)
    return list(FIFTHS) if are_probabilities(both) else style.ticks(both.min(), both.max(), 5)


def _draw_threshold(ax: Axes, threshold: float) -> tuple[Any, str]:
    line = ax.axvline(threshold, color=INK, linewidth=0.9, linestyle=(0, (1, 1.2)), zorder=4)
    return line, f"threshold {style.number(threshold)}"


def _counts_in_words(chosen: Chosen) -> str:
    threshold = any_threshold(chosen.threshold)
    counts = confusion(*cases(chosen.labels, chosen.scores), threshold=threshold)
    words = f"A line marks threshold {style.number(threshold)}."
    if chosen.answers:
        words += (
            f" At or above it are {counts.tp} of the {counts.tp + counts.fn} positives"
            f" and {counts.fp} of the {counts.fp + counts.tn} negatives."
        )
    return words


def _describe_distributions(chosen: Chosen) -> str:
    return f"Histograms of the positives' and the negatives' scores. {_counts_in_words(chosen)}"


@figure(_WIDE, _describe_distributions)
def score_distributions(
    labels: Any = None,
    scores: Any = None,
    *,
    threshold: Any = 0.5,
    answers: bool = True,
    ax: Axes = None,
) -> Axes:
    """A histogram of each class's scores. The errors are shaded, if `answers` are shown."""
    actual, values = cases(labels, scores)
    threshold = float(threshold)
    xticks = _score_ticks(values, threshold)
    edges = _bin_edges(xticks[0], xticks[-1], threshold, len(values))
    entries, tallest = [], 1
    classes = [("positives", actual, LINES[0], False), ("negatives", ~actual, LINES[1], True)]
    for name, members, line, wrong_if_flagged in classes:
        heights = _heights(values[members], edges)
        wrong = ((edges[:-1] >= threshold) == wrong_if_flagged) & answers
        for shown, alpha in ((heights, 0.1), (heights * wrong, 0.4)):
            ax.stairs(shown, edges, fill=True, color=line["color"], alpha=alpha, linewidth=0)
        outline = np.concatenate([[0], heights, [0]])
        (drawn,) = ax.step([edges[0], *edges], outline, where="post", **line | {"linewidth": 1.2})
        entries.append((drawn, name))
        tallest = max(tallest, heights.max())
    style.frame(ax, "score", "number of cases", xticks, style.ticks(0, tallest * 1.02, 5, True))
    entries.append(_draw_threshold(ax, threshold))
    style.legend(ax, entries, "above", handlelength=1.6, columnspacing=0.9)
    return ax


def _heights(scores: Floats, edges: Floats) -> Any:
    return np.histogram(scores, edges.astype(scores.dtype))[0]


def _bin_edges(low: float, high: float, threshold: float, size: int) -> Floats:
    """Bins of one width, one of which starts at the threshold, that cover `low` to `high`."""
    width = (high - low) / (10 if size < 100 else 20 if size < 5000 else 50)
    below, above = np.ceil(np.round([(threshold - low) / width, (high - threshold) / width], 6))
    edges = threshold + width * np.arange(-below, max(above, 1) + 1)
    # Round numbers stay round, so that a score of 0.3 falls in the bin that starts at 0.3.
    edges = np.round(edges, 9 - int(np.floor(np.log10(width))))
    edges[int(below)] = threshold
    edges[0], edges[-1] = min(edges[0], low), max(edges[-1], high)
    return edges


def _describe_threshold_roc(chosen: Chosen) -> str:
    only_curve(chosen.labels, chosen.scores)
    dot = ", with a dot where this threshold falls" if chosen.answers else ""
    return f"{_describe_distributions(chosen)} Beside them is the ROC curve{dot}."


@figure(
    Size(5.3, 1.9, left=0.7, top=0.32, split=_SCORES_SHARE), _describe_threshold_roc, sweeps=True
)
def threshold_roc(
    labels: Any = None,
    scores: Any = None,
    *,
    threshold: Any = 0.5,
    answers: bool = True,
    ax: Axes = None,
) -> Axes:
    """Score distributions with a threshold, beside the point that it gives on the ROC curve."""
    left, right = style.panels(ax, share=_SCORES_SHARE)
    score_distributions(labels, scores, threshold=threshold, answers=answers, ax=left)
    curve = only_curve(labels, scores)
    roc_frame(right, grid=False)
    plot_roc(right, curve, LINES[0], shaded=True)
    if answers:
        counts = curve.at(threshold)
        rates: Any = counts.false_positive_rate, counts.recall
        x, y = map(float, rates)
        right.plot([0, x, x], [y, y, 0], **GUIDE)
        right.plot(x, y, color=INK, **DOT)
        text = "FPR = {}\nTPR = {}".format(*map(decimal_text, rates))
        style.note(right, text, (1, 0), (-3, 4), ha="right", va="bottom", linespacing=1.4)
    return ax


def _describe_effect(chosen: Chosen) -> str:
    only_curve(chosen.labels, chosen.scores)
    return f"Precision, recall and F1 against the threshold. {_counts_in_words(chosen)}"


@figure(_WIDE, _describe_effect)
def threshold_effect(
    labels: Any = None,
    scores: Any = None,
    *,
    threshold: Any = 0.5,
    answers: bool = True,
    ax: Axes = None,
) -> Axes:
    """Precision, recall and F1 at every threshold. With `answers`, dots at the given one."""
    curve = only_curve(labels, scores)
    xticks = _score_ticks(curve.thresholds[1:], float(threshold))
    low, high = xticks[0], xticks[-1]
    style.frame(ax, "threshold", "value of the metric", xticks, FIFTHS, grid=True)
    # Each point's counts hold from its own threshold down to the next.
    x = np.concatenate([[high], curve.thresholds[1:], [low]])
    counts = curve.at(threshold)
    metrics = [
        ("precision", curve.precision, counts.precision),
        ("recall", curve.tpr, counts.recall),
        ("$F_1$", curve.f1, counts.f1),
    ]
    entries = []
    for (name, values, chosen), line in zip(metrics, LINES, strict=False):
        y = np.append(values, values[-1])
        kept = visible((x - low) / (high - low), y)
        (drawn,) = ax.step(x[kept], y[kept], where="post", clip_on=False, zorder=3, **line)
        entries.append((drawn, name))
        if answers and chosen is not None:
            ax.plot(float(threshold), float(chosen), color=line["color"], **DOT)
    style.legend(ax, [*entries, _draw_threshold(ax, float(threshold))], "above")
    return ax


def sweep(name: str, parameters: Parameters | None = None) -> list[Stop]:
    """The stops of the slider that moves a figure's threshold on a web page.

    They are up to 200 points of its curve from infinity down, and its own threshold.
    It is empty unless the figure shows the ROC curve of exactly one classifier.
    """
    listing = entry(name)
    chosen = listing.choose(parameters or {})
    models = shown_models(chosen.scores, getattr(chosen, "models", None)) if listing.sweeps else []
    if len(models) != 1:
        return []
    curve = only_curve(chosen.labels, models[0][1])
    points = np.linspace(0, len(curve) - 1, min(len(curve), _SLIDER_STOPS)).round().astype(int)
    stops = {style.short_threshold(curve.thresholds, point): point for point in points.tolist()}
    if (own := getattr(chosen, "threshold", None)) is not None:
        point = curve.point_at(own)
        stops = {at: other for at, other in stops.items() if other != point or at > float(own)}
        stops[float(own)] = point
    counts = {at: (int(curve.tp[point]), int(curve.fp[point])) for at, point in stops.items()}
    return [
        (at, tp, fp, curve.positives - tp, curve.negatives - fp)
        for at, (tp, fp) in sorted(counts.items(), reverse=True)
    ]


class Backdrop(NamedTuple):
    """What a slider needs to stand in for a figure that marks a threshold."""

    first_stop: int
    ticks: list[float]
    edges: list[float]
    positives: list[int]  # in each bin
    negatives: list[int]
    area: str  # under the ROC curve, if the figure states it


def backdrop(name: str, parameters: Parameters, stops: Sequence[Stop]) -> Backdrop | None:
    """None if the figure has no threshold, or no slider."""
    chosen = entry(name).choose(parameters)
    if getattr(chosen, "threshold", None) is None or not stops:
        return None
    [(_, scores)] = shown_models(chosen.scores, getattr(chosen, "models", None))
    actual, values = cases(chosen.labels, scores)
    threshold = float(chosen.threshold)
    ticks = _score_ticks(values, threshold)
    edges = _bin_edges(ticks[0], ticks[-1], threshold, len(values))
    positives, negatives = (_heights(values[each], edges).tolist() for each in (actual, ~actual))
    states_area = entry(name).function is roc and chosen.answers
    area = decimal_text(only_curve(actual, values).auc) if states_area else ""
    first_stop = [at for at, *_ in stops].index(threshold)
    return Backdrop(first_stop, ticks, edges.tolist(), positives, negatives, area)
