"""ROC and precision-recall curves: of real scores, and the lecture's ideal ones."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from operator import attrgetter
from typing import Any

import numpy as np

from derivations.engine import decimal_text
from derivations.scores import Curve, Floats, Integers
from derivations.topics import roc as lecture

from . import style
from .catalogue import Chosen, figure, with_answer
from .inputs import any_threshold, curves, only_curve, shown_models
from .style import BLUE, DOT, FIFTHS, GREY, GUIDE, INK, LINES, SQUARE, Axes, Size

_MAX_MARKED_THRESHOLDS = 40
_CELLS = 300  # across a plot, so each is about a hundredth of an inch wide
# Crowded near 0, where the curves rise steeply.
_FPR = np.linspace(0, 1, 200) ** 5


def visible(x: Floats, y: Floats) -> Integers:
    """The points that shape a line in the unit square, where x never turns back.

    Of each narrow column these are the first, last, lowest and highest.
    """
    if len(x) <= 4 * _CELLS:
        return np.arange(len(x))
    starts = np.flatnonzero(np.diff(np.floor(x * _CELLS), prepend=np.inf))
    kept = []
    for start, end in zip(starts, [*starts[1:], len(x)], strict=True):
        column = np.nan_to_num(y[start:end], nan=1)
        kept += [start, start + column.argmin(), start + column.argmax(), end - 1]
    return np.unique(np.array(kept))


def roc_frame(ax: Axes, grid: bool = True) -> Any:
    """The unit square with its chance diagonal, which is returned."""
    style.frame(ax, "false positive rate", "true positive rate", FIFTHS, FIFTHS, grid)
    ax.set_aspect("equal")
    return ax.plot([0, 1], [0, 1], **GUIDE)[0]


def plot_roc(ax: Axes, curve: Curve, line: dict[str, Any], shaded: bool = False) -> Any:
    fpr, tpr = curve.fpr, curve.tpr
    kept = visible(fpr, tpr)
    if shaded:
        ax.fill_between(fpr[kept], tpr[kept], color=line["color"], alpha=0.08, linewidth=0)
    return ax.plot(fpr[kept], tpr[kept], clip_on=False, zorder=3, **line)[0]


def _room_for_legend(chosen: Chosen) -> Size:
    names = [name for name, _ in shown_models(chosen.scores, chosen.models)]
    if len(names) == 1:
        return SQUARE
    labels = [_label(name, "AUC", 0, chosen.answers) for name in names]
    return replace(SQUARE, right=0.55 + style.inches(["threshold 0.12345", *labels]))


def _label(name: str, measure: str, value: Any, answers: bool) -> str:
    parts = [name, f"{measure} {decimal_text(value)}" if answers else ""]
    return ", ".join(filter(None, parts)) or "classifier"


def _describe(chosen: Chosen, kind: str, measure: str, words: str) -> str:
    found = curves(chosen.labels, chosen.scores, chosen.models)
    sentences = [kind]
    for name, curve in found.items():
        value = decimal_text(getattr(curve, measure))
        finding = f"has {words} {value}" if chosen.answers else "is shown"
        sentences.append(f"{name or 'The classifier'} {finding}.")
    text = " ".join(sentences)
    if chosen.threshold is None:
        return text
    threshold = style.number(any_threshold(chosen.threshold))
    return with_answer(chosen, text, f"A dot marks threshold {threshold}.")


def _describe_roc(chosen: Chosen) -> str:
    kind = "ROC plot of true positive rate against false positive rate, with the chance diagonal."
    return _describe(chosen, kind, "auc", "an area under the curve of")


def _describe_precision_recall(chosen: Chosen) -> str:
    kind = "Plot of precision against recall."
    return _describe(chosen, kind, "average_precision", "an average precision of")


def _mark(ax: Axes, found: dict[str, Curve], threshold: Any, *metrics: str) -> tuple[Any, str]:
    """A dot on each curve, placed by two metrics, and their entry in the legend."""
    for curve, line in zip(found.values(), LINES, strict=False):
        x, y = attrgetter(*metrics)(curve.at(threshold))
        if y is not None:
            ax.plot(float(x), float(y), color=line["color"], **DOT)
    colour = BLUE if len(found) == 1 else GREY
    sample = ax.plot([], [], color=colour, **DOT | {"clip_on": True})[0]
    return sample, f"threshold {style.number(threshold)}"


@figure(_room_for_legend, _describe_roc, sweeps=True)
def roc(
    labels: Any = None,
    scores: Any = None,
    *,
    threshold: Any = None,
    models: Any = None,
    answers: bool = True,
    ax: Axes = None,
) -> Axes:
    """ROC curves. Without `answers`, no area and no dot at the threshold.

    `scores` may map names to scores, of which `models=2` shows only the first two.
    """
    found = curves(labels, scores, models)
    chance = roc_frame(ax)
    entries = [
        (plot_roc(ax, curve, line, len(found) == 1), _label(name, "AUC", curve.auc, answers))
        for (name, curve), line in zip(found.items(), LINES, strict=False)
    ]
    entries.append((chance, "chance"))
    if threshold is not None and answers:
        entries.append(_mark(ax, found, threshold, "false_positive_rate", "recall"))
    style.legend(ax, entries, "lower right" if len(found) == 1 else "beside", plain=True)
    return ax


@figure(_room_for_legend, _describe_precision_recall)
def precision_recall(
    labels: Any = None,
    scores: Any = None,
    *,
    threshold: Any = None,
    models: Any = None,
    answers: bool = True,
    ax: Axes = None,
) -> Axes:
    """Precision-recall curves, as the steps whose area is the average precision (AP)."""
    found = curves(labels, scores, models)
    style.frame(ax, "recall", "precision", FIFTHS, FIFTHS, grid=True)
    ax.set_aspect("equal")
    entries = []
    for (name, curve), line in zip(found.items(), LINES, strict=False):
        recall, precision = curve.tpr, curve.precision
        precision[0] = precision[1]  # the first step starts at the axis
        kept = visible(recall, precision)
        steps = recall[kept], precision[kept]
        if len(found) == 1:
            ax.fill_between(*steps, step="pre", color=BLUE, alpha=0.08, linewidth=0)
        (drawn,) = ax.step(*steps, where="pre", clip_on=False, zorder=3, **line)
        entries.append((drawn, _label(name, "AP", curve.average_precision, answers)))
    entries.append((ax.axhline(precision[-1], **GUIDE), "chance"))
    if threshold is not None and answers:
        entries.append(_mark(ax, found, threshold, "recall", "precision"))
    corner = "lower left" if precision[-1] > 0.25 else "best"
    style.legend(ax, entries, corner if len(found) == 1 else "beside", plain=True)
    return ax


def _describe_staircase(chosen: Chosen) -> str:
    curve = only_curve(chosen.labels, chosen.scores)
    if len(curve) - 1 > _MAX_MARKED_THRESHOLDS:
        raise ValueError(
            f"A staircase marks at most {_MAX_MARKED_THRESHOLDS} thresholds. Use the figure `roc`."
        )
    if not chosen.answers:
        return "An empty grid for true positive rate against false positive rate."
    rates = zip(curve.fpr.round(2), curve.tpr.round(2), strict=True)
    points = ", ".join(f"({x:g}, {y:g})" for x, y in rates)
    return f"ROC staircase through {points}, with an area of {decimal_text(curve.auc)} under it."


def _room_for_thresholds(chosen: Chosen) -> Size:
    return replace(SQUARE, right=0.35, top=0.42) if chosen.answers else SQUARE


@figure(_room_for_thresholds, _describe_staircase, sweeps=True)
def roc_staircase(
    labels: Any = lecture.HAND_LABELS,
    scores: Any = lecture.HAND_SCORES,
    *,
    answers: bool = True,
    ax: Axes = None,
) -> Axes:
    """A small ROC curve with each point's threshold. Without `answers`, a grid to draw it on."""
    curve = only_curve(labels, scores)
    roc_frame(ax, grid=False).set_visible(answers)
    # A cell for each pair of a positive and a negative, so that the area can be counted.
    for rule, cells in ((ax.vlines, curve.negatives), (ax.hlines, curve.positives)):
        steps = np.linspace(0, 1, (cells if cells <= _MAX_MARKED_THRESHOLDS else 5) + 1)
        rule(steps[1:], 0, 1, color="#D0D0D0", linewidth=0.5, zorder=0, clip_on=False)
    if not answers:
        return ax
    plot_roc(ax, curve, LINES[0], shaded=True)
    ax.plot(curve.fpr, curve.tpr, color=BLUE, **DOT)
    size = 9 if max(curve.positives, curve.negatives) <= 6 else 7
    for point in range(1, len(curve)):  # the first is at infinity
        x, y = curve.fpr[point], curve.tpr[point]
        text = style.in_full(style.short_threshold(curve.thresholds, point))
        if y == 1:
            style.note(ax, text, (x, y), (0, 4), ha="center", va="bottom", fontsize=size)
        elif y == 0:  # Below the point are the axis's own numbers.
            style.note(ax, text, (x, y), (3, 3), va="bottom", fontsize=size)
        else:
            style.note(ax, text, (x, y), (3, -3), va="top", fontsize=size)
    key = f"each point with its threshold; AUC = {decimal_text(curve.auc)}"
    style.note(ax, key, (0.5, 1), (0, 18), ha="center", va="bottom")
    return ax


def _tpr(formula: str) -> Any:
    from derivations import to_numpy

    return to_numpy(formula, ["0 <= FPR <= 1"])(FPR=_FPR)


def _area(name: str) -> str:
    """The last line of the derivation of a curve's area."""
    from derivations.engine import to_text

    return to_text(getattr(lecture, f"area_of_{name.lower()}").steps[-1].formula).replace(" ", "")


def _plot_formulas(ax: Axes, formulas: Mapping[str, str], answers: bool) -> None:
    chance = roc_frame(ax)
    entries = []
    for (name, formula), line in zip(formulas.items(), LINES, strict=False):
        (drawn,) = ax.plot(_FPR, _tpr(formula), clip_on=False, zorder=3, **line)
        entries.append((drawn, f"{name}, AUC = {_area(name)}" if answers else name))
    chance.set_visible(answers)
    style.legend(ax, [*entries, (chance, "chance")] if answers else entries, "lower right")


def _describe_reference(chosen: Chosen) -> str:
    names = (" (perfect)", " (good)", " (chance)") if chosen.answers else ("", "", "")
    return (
        "Three ROC curves. Curve 1 runs up the left edge and along the top{}, "
        "2 bows towards the top left corner{}, and 3 is the diagonal{}."
    ).format(*names)


@figure(SQUARE, _describe_reference)
def roc_reference(*, answers: bool = True, ax: Axes = None) -> Axes:
    """A perfect, a good and a guessing classifier. Without `answers`, they are only numbered."""
    roc_frame(ax).remove()
    shapes = [([0, 0, 1], [0, 1, 1]), (_FPR, _tpr("1 - (1 - FPR)^5")), ([0, 1], [0, 1])]
    names = ["1: perfect", "2: good", "3: chance"] if answers else "123"
    lines = [LINES[0], LINES[1], LINES[3] | {"color": GREY}]
    drawn = [
        ax.plot(*shape, clip_on=False, zorder=3, **line)[0]
        for shape, line in zip(shapes, lines, strict=True)
    ]
    if answers:
        ax.plot(0, 1, color=LINES[0]["color"], **DOT)
        style.note(ax, "no errors", (0, 1), (5, -5), va="top")
    style.legend(ax, zip(drawn, names, strict=True), "lower right")
    return ax


def _describe_dominance(chosen: Chosen) -> str:
    text = "Two ROC curves, A and B, that rise steeply and level off. A runs above B."
    return with_answer(chosen, text, f"Their areas are {_area('A')} and {_area('B')}.")


@figure(SQUARE, _describe_dominance)
def roc_dominance(*, answers: bool = True, ax: Axes = None) -> Axes:
    """TPR = FPR^0.1 against TPR = FPR^0.2. Without `answers`, only the two curves."""
    _plot_formulas(ax, lecture.NESTED_CURVES, answers)
    return ax


def _describe_crossing(chosen: Chosen) -> str:
    text = "Two ROC curves, C and D. C is the higher on the left and D on the right."
    return with_answer(chosen, text, f"Their areas are {_area('C')} and {_area('D')}.")


@figure(SQUARE, _describe_crossing)
def roc_crossing(*, answers: bool = True, ax: Axes = None) -> Axes:
    """Two curves of equal area that cross. Without `answers`, only the two curves."""
    _plot_formulas(ax, lecture.CROSSING_CURVES, answers)
    if answers:
        first, second = map(_tpr, lecture.CROSSING_CURVES.values())
        for lead, line in ((first > second, LINES[0]), (first < second, LINES[1])):
            ax.fill_between(_FPR, first, second, lead, color=line["color"], alpha=0.15, linewidth=0)
        around = np.argmax(first < second) - np.arange(2)
        x, y = (np.interp(0, (first - second)[around], values[around]) for values in (_FPR, first))
        ax.plot(x, y, color=INK, **DOT)
        style.note(ax, f"they cross at\nFPR = {x:.2f}", (x, y), (-4, 4), ha="right", va="bottom")
    return ax
