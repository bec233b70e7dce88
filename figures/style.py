"""The look of every figure. It is set on each artist, so no matplotlib setting changes."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import ROUND_FLOOR, Context
from typing import Any

# matplotlib's Axes. It is not named here, so that describing a figure loads no matplotlib.
Axes = Any

# Okabe and Ito's colours, which readers with any kind of colour blindness can tell apart.
BLUE, RED, GREEN, PURPLE, ORANGE, SKY = (
    "#0072B2",
    "#D55E00",
    "#009E73",
    "#CC79A7",
    "#E69F00",
    "#56B4E9",
)
INK, GREY, FAINT = "#1A1A1A", "#707070", "#E6E6E6"

_DASHES = [(), (4, 1.6), (5, 1.4, 1, 1.4), (1, 1.2), (8, 2), (3, 1.2, 1, 1.2, 1, 1.2)]
LINES: list[dict[str, Any]] = [
    {"color": colour, "linestyle": (0, dashes) if dashes else "-", "linewidth": 1.5}
    for colour, dashes in zip([BLUE, RED, GREEN, PURPLE, ORANGE, SKY], _DASHES, strict=True)
]
GUIDE: dict[str, Any] = {"color": GREY, "linestyle": (0, (1, 2)), "linewidth": 0.8}
DOT: dict[str, Any] = {
    "marker": "o",
    "markersize": 5.5,
    "markeredgecolor": "white",
    "markeredgewidth": 0.6,
    "linestyle": "none",
    "clip_on": False,
    "zorder": 5,
}

FONT: dict[str, Any] = {
    "fontfamily": ["cmr10", "STIXGeneral"],
    "math_fontfamily": "cm",
    "fontsize": 10,
    "color": INK,
}
SMALL = FONT | {"fontsize": 9}
# cmr10 has TeX's encoding: it would print `_` as a dot and `<` as `¡`.
_SET_BY_CMR10 = re.compile(r"[A-Za-z0-9 !#$%&'()*+,\-./:;=?@\[\]−]*")
WIDER_FONTS = ["STIXGeneral", "DejaVu Sans"]

QUARTERS = (0, 0.25, 0.5, 0.75, 1)
FIFTHS = (0, 0.2, 0.4, 0.6, 0.8, 1)

_HALF_GAP = 0.07  # between two panels, as a share of their width
_BESIDE_A_PANEL = 0.22  # inches, for its last number and the end of its legend
_THRESHOLD_DIGITS = range(4, 18)  # significant ones; the last are enough for any float


@dataclass(frozen=True)
class Size:
    """The printed size of the axes and their margins, in inches."""

    width: float
    height: float
    left: float = 0.6
    right: float = 0.15
    bottom: float = 0.48
    top: float = 0.12
    split: float | None = None  # for two panels: the share of the width at which they part

    @property
    def seam(self) -> float | None:
        """The share of the whole picture at which it can be cut into its two panels."""
        if self.split is None:
            return None
        cut = self.left + (self.split - _HALF_GAP) * self.width + _BESIDE_A_PANEL
        return cut / (self.left + self.width + self.right)

    def axes_on(self, canvas: Any) -> Axes:
        width, height = self.left + self.width + self.right, self.bottom + self.height + self.top
        canvas.set_size_inches(width, height)
        box = (self.left / width, self.bottom / height, self.width / width, self.height / height)
        return canvas.add_axes(box)


SINGLE = Size(3.6, 2.1)
SQUARE = Size(2.3, 2.3)
PAIR = Size(5.35, 2.0, split=0.5)


def frame(
    ax: Axes, x: str, y: str, xticks: Sequence[float], yticks: Sequence[float], grid: bool = False
) -> None:
    """Label the axes and run each from its first tick to its last."""
    for axis, label, values in ((ax.xaxis, x, xticks), (ax.yaxis, y, yticks)):
        axis.set_label_text(label, **FONT)
        axis.set_ticks(values, [number(value) for value in values], **SMALL)
    ax.set(xlim=(xticks[0], xticks[-1]), ylim=(yticks[0], yticks[-1]), axisbelow=True)
    ax.tick_params(length=3, width=0.6, color=GREY)
    ax.spines[["top", "right"]].set_visible(False)
    ax.spines[["left", "bottom"]].set(linewidth=0.6, color=GREY, zorder=1)
    if grid:
        ax.grid(color=FAINT, linewidth=0.5)


def ticks(low: float, high: float, most: int = 6, whole: bool = False) -> list[float]:
    """Round numbers from `low` or less to `high` or more."""
    from matplotlib.ticker import MaxNLocator

    locator = MaxNLocator(most, steps=[1, 2, 5, 10], integer=whole)
    if low == high:
        low, high = low - max(1, abs(low)), high + max(1, abs(high))
    values = locator.tick_values(low, high)
    return [float(value) for value in values]


def panels(ax: Axes, share: float = 0.5) -> tuple[Axes, Axes]:
    """Two axes side by side: the pair that was given, or one split at `share` of its width."""
    if not hasattr(ax, "inset_axes"):
        left, right = ax
        return left, right
    ax.set_axis_off()
    return (
        ax.inset_axes((0, 0, share - _HALF_GAP, 1)),
        ax.inset_axes((share + _HALF_GAP, 0, 1 - share - _HALF_GAP, 1)),
    )


def note(ax: Axes, text: str, at: Any, offset: Any = (0, 0), **options: Any) -> None:
    """Write `text`, `offset` points away from a place in the plot."""
    options = SMALL | {"ha": "left", "va": "center", "annotation_clip": False} | options
    ax.annotate(text, at, offset, textcoords="offset points", **options)


def legend(
    ax: Axes, entries: Iterable[tuple[Any, str]], where: str, plain: bool = False, **options: Any
) -> None:
    """`where` is a corner, "above" or "beside". With `plain`, labels are never mathematics."""
    handles, labels = zip(*entries, strict=True)
    outside: dict[str, dict[str, Any]] = {
        "above": {"loc": "lower center", "bbox_to_anchor": (0.5, 1), "ncols": len(labels)},
        "beside": {"loc": "center left", "bbox_to_anchor": (1.02, 0.5)},
    }
    layout = {"handlelength": 2.2, "handletextpad": 0.5, "columnspacing": 1.2, "labelspacing": 0.35}
    options = layout | {"borderaxespad": 0.3} | outside.get(where, {"loc": where}) | options
    box = ax.legend(handles, labels, frameon=False, fontsize=SMALL["fontsize"], **options)
    for text in box.get_texts():
        text.set(**(as_typed(labels) if plain else SMALL))


def as_typed(texts: Iterable[str]) -> dict[str, Any]:
    """Text options under which every character of a user's names stands for itself."""
    font = {} if all(map(_SET_BY_CMR10.fullmatch, texts)) else {"fontfamily": WIDER_FONTS}
    return SMALL | font | {"parse_math": False}


def inches(texts: Iterable[str]) -> float:
    """Room enough for the longest of them, in the small font."""
    return max(sum(0.1 if c.isupper() or c in "mw" else 0.062 for c in text) for text in texts)


def number(value: Any) -> str:
    value = float(value) + 0.0
    digits = f"{value:,.0f}" if 10_000 <= abs(value) < 1e7 and value % 1 == 0 else f"{value:.10g}"
    return digits.replace("-", "−")


def short_threshold(scores: Any, position: int) -> float:
    """A short number that flags the same cases as one of the distinct, falling `scores`.

    It is rounded down, since any number above a score would leave that case out.
    """
    # Through text, so that a float32 0.7 is 0.7.
    score, *lower = map(str, scores[position : position + 2])
    for digits in _THRESHOLD_DIGITS:
        short = float(Context(digits, ROUND_FLOOR).create_decimal(score))
        if not lower or short > float(lower[0]):
            break
    return short


def in_full(value: float) -> str:
    """Every digit that it needs."""
    return repr(value + 0.0).removesuffix(".0").replace("inf", "∞").replace("-", "−")
