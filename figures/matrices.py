"""Confusion matrices, with both axes labelled."""

from __future__ import annotations

from typing import Any

import numpy as np

from derivations.scores import Confusion

from . import style
from .catalogue import Chosen, figure
from .inputs import count, items, short_names
from .style import BLUE, FONT, INK, RED, SMALL, Axes, Size

MAX_CLASSES = 30
_LONGEST_CLASS_NAME = 15
_LAYOUT = "with a row for each actual class and a column for each predicted class"
_CELL_NAMES = [
    ["true positive (TP)", "false negative (FN)\ntype II error"],
    ["false positive (FP)\ntype I error", "true negative (TN)"],
]


def _grid(ax: Axes, names: list[str], shades: Any) -> None:
    """Right predictions are blue and errors red, darker for a greater shade from 0 to 1."""
    from matplotlib.colors import to_rgb

    size = len(names)
    full = np.where(np.eye(size, dtype=bool)[..., None], to_rgb(BLUE), to_rgb(RED))
    edges = np.arange(size + 1) - 0.5
    colours = 1 - np.asarray(shades)[..., None] * (1 - full)
    ax.pcolormesh(edges, edges, colours, edgecolors="white", linewidth=1.5 if size < 12 else 0.5)
    ax.set(xlim=edges[[0, -1]], ylim=edges[[-1, 0]])
    ax.set_xticks(range(size), names, **style.as_typed(names))
    ax.set_yticks(range(size), names, **style.as_typed(names))
    ax.tick_params(length=0, bottom=False, labelbottom=False, labeltop=True)
    for label in ax.get_xticklabels():
        label.set(**style.as_typed(names))
    ax.xaxis.set_label_position("top")
    ax.set_xlabel("predicted class", labelpad=6, **FONT)
    ax.set_ylabel("actual class", **FONT)
    ax.spines[:].set_visible(False)


def _cells(tp: Any, fp: Any, fn: Any, tn: Any, orientation: str) -> list[list[int]]:
    given = {"tp": tp, "fp": fp, "fn": fn, "tn": tn}
    return Confusion(**{name: count(n, name) for name, n in given.items()}).matrix(orientation)


def _describe_binary(chosen: Chosen) -> str:
    cells = _cells(chosen.tp, chosen.fp, chosen.fn, chosen.tn, chosen.orientation)
    if not chosen.answers:
        return f"An empty confusion matrix {_LAYOUT}."
    (tp, fn), (fp, tn) = cells if chosen.orientation == "positive-first" else np.flip(cells)
    return (
        f"Confusion matrix {_LAYOUT}: {tp} true positives, {fn} false negatives, "
        f"{fp} false positives and {tn} true negatives."
    )


@figure(Size(2.7, 1.5, left=0.85, right=0.05, bottom=0.05, top=0.48), _describe_binary)
def confusion_matrix(
    tp: Any = 40,
    fp: Any = 10,
    fn: Any = 20,
    tn: Any = 130,
    *,
    orientation: str = "positive-first",
    answers: bool = True,
    ax: Axes = None,
) -> Axes:
    """The four counts, turned either way. Without `answers`, the cells are empty."""
    cells = _cells(tp, fp, fn, tn, orientation)
    turn = 1 if orientation == "positive-first" else -1
    _grid(ax, ["positive", "negative"][::turn], np.full((2, 2), 0.16))
    for row, column in np.ndindex(2, 2) if answers else ():
        at, name = (column, row), _CELL_NAMES[::turn][row][::turn][column]
        style.note(ax, style.number(cells[row][column]), at, (0, 11), ha="center", fontsize=14)
        style.note(ax, name, at, (0, 0), ha="center", va="top")
    return ax


def _matrix_and_names(matrix: Any, classes: Any) -> tuple[Any, list[str]]:
    rows = items(matrix, "matrix", 2, MAX_CLASSES)
    size = len(rows)
    cells = [[count(n, "matrix") for n in items(row, "each row", size, size)] for row in rows]
    names = range(1, size + 1) if classes is None else items(classes, "classes", size, size)
    return np.array(cells), short_names(names, _LONGEST_CLASS_NAME)


def _cell_inches(names: list[str]) -> float:
    """As wide as the names above it, if the page has room for that."""
    widest, name = 4.3 / len(names), style.inches(names) + 0.08
    return min(widest, max(0.6, name if name <= widest else 0))


def _names_stand_upright(names: list[str]) -> bool:
    return style.inches(names) > _cell_inches(names)


def _size(chosen: Chosen) -> Size:
    _, names = _matrix_and_names(chosen.matrix, chosen.classes)
    cell, name = _cell_inches(names), style.inches(names)
    width, height = cell * len(names), min(cell, 0.42) * len(names)
    top = 0.4 + name if _names_stand_upright(names) else 0.48
    return Size(width, height, left=0.35 + name, right=0.05, bottom=0.05, top=top)


def _describe_classes(chosen: Chosen) -> str:
    cells, names = _matrix_and_names(chosen.matrix, chosen.classes)
    if not chosen.answers:
        return f"An empty confusion matrix {_LAYOUT}: {', '.join(names)}."
    rows = (f"{name}: {', '.join(map(str, row))}." for name, row in zip(names, cells, strict=True))
    return f"Confusion matrix {_LAYOUT}. {' '.join(rows)}"


@figure(_size, _describe_classes)
def class_matrix(
    matrix: Any = ((42, 5, 3), (8, 35, 7), (1, 4, 45)),
    classes: Any = None,
    *,
    answers: bool = True,
    ax: Axes = None,
) -> Axes:
    """A K-by-K matrix, shaded by each cell's share of its row. Without `answers`, it is empty."""
    cells, names = _matrix_and_names(matrix, classes)
    shares = cells / np.maximum(cells.sum(axis=1, keepdims=True), 1)
    _grid(ax, names, 0.05 + 0.5 * np.sqrt(shares if answers else np.zeros_like(shares)))
    if _names_stand_upright(names):
        ax.tick_params(axis="x", labelrotation=90)
    # A digit is half as wide as the font's size, and a point is 1/72 inch.
    size = min(FONT["fontsize"], 0.85 * _cell_inches(names) * 72 * 2 / len(str(cells.max())))
    for (row, column), n in np.ndenumerate(cells) if answers else ():
        if n or len(names) <= 10:
            options = SMALL | {"fontsize": size, "color": INK if n else style.GREY}
            ax.text(column, row, str(n), ha="center", va="center_baseline", **options)
    return ax
