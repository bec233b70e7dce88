"""The lecture's ideal ROC curves: perfect, good and chance, and "which is better?"."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from derivations.topics import roc

from . import style
from .catalogue import Chosen, figure, with_answer
from .curves import roc_frame
from .style import DOT, GREY, INK, LINES, SQUARE, Axes

# Crowded near 0, where the curves rise steeply.
_FPR = np.linspace(0, 1, 200) ** 5


def _tpr(formula: str, fpr: Any = _FPR) -> Any:
    from derivations import to_numpy

    return to_numpy(formula, ["0 <= FPR <= 1"])(FPR=fpr)


def _area(name: str) -> str:
    """The last line of the derivation of a curve's area."""
    from derivations.engine import to_text

    return to_text(getattr(roc, f"area_of_{name.lower()}").steps[-1].formula).replace(" ", "")


def _plot(ax: Axes, curves: Mapping[str, str], answers: bool) -> None:
    chance = roc_frame(ax)
    entries = []
    for (name, formula), line in zip(curves.items(), LINES, strict=False):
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
    _plot(ax, roc.NESTED_CURVES, answers)
    return ax


def _describe_crossing(chosen: Chosen) -> str:
    text = "Two ROC curves, C and D. C is the higher on the left and D on the right."
    return with_answer(chosen, text, f"Their areas are {_area('C')} and {_area('D')}.")


@figure(SQUARE, _describe_crossing)
def roc_crossing(*, answers: bool = True, ax: Axes = None) -> Axes:
    """Two curves of equal area that cross. Without `answers`, only the two curves."""
    _plot(ax, roc.CROSSING_CURVES, answers)
    if answers:
        first, second = map(_tpr, roc.CROSSING_CURVES.values())
        for lead, line in ((first > second, LINES[0]), (first < second, LINES[1])):
            ax.fill_between(_FPR, first, second, lead, color=line["color"], alpha=0.15, linewidth=0)
        around = np.argmax(first < second) - np.arange(2)
        x, y = (np.interp(0, (first - second)[around], values[around]) for values in (_FPR, first))
        ax.plot(x, y, color=INK, **DOT)
        style.note(ax, f"they cross at\nFPR = {x:.2f}", (x, y), (-4, 4), ha="right", va="bottom")
    return ax
