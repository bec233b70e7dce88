"""A figure as plain data: lines, dots and labels. A sheet makes these from its own formulas.

Each paper of an exam may have its own, so they are drawn without matplotlib's Axes and Text,
which take several times as long as all the rest.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from math import nan
from typing import Any

import numpy as np

from .catalogue import own_settings, saved
from .style import FAINT, FONT, GREY, INK, SMALL, as_typed, number, ticks

Point = tuple[float, float]

_POINT = 1 / 72
_TICK, _GAP = 3 * _POINT, 0.08
_KEY_LINE, _KEY_ROW = 0.3, 0.23  # the length of a legend's sample, and the height of its row
_WIDEST_WORDS, _DIGIT_HEIGHT = 19, 0.66  # in ems
# Ours, and those that matplotlib knows.
_SPELLINGS = {r"\lvert": "|", r"\rvert": "|", r"\lVert": r"\Vert", r"\rVert": r"\Vert"}
_SPELLINGS |= {r"\le": r"\leq", r"\ge": r"\geq", r"\ne": r"\neq", r"\_": r"\mathtt{\_}"}
_THROUGH_ZERO, _TINT = "#B8B8B8", "#ECECEC"


@dataclass(frozen=True)
class Words:
    """Text with `$mathematics$`, and what to write if matplotlib cannot set that."""

    typeset: str
    plain: str


@dataclass(frozen=True)
class Axis:
    name: Words
    low: float
    high: float
    is_widened: bool = False  # to round numbers


@dataclass(frozen=True)
class Stroke:
    """A line, which a nan interrupts, or dots. One with a name is in the legend."""

    x: tuple[float, ...]
    y: tuple[float, ...]
    style: Mapping[str, Any]
    name: Words | None = None

    @classmethod
    def through(
        cls, points: Iterable[Sequence[float]], style: Mapping[str, Any], name: Words | None = None
    ) -> Stroke:
        x, y = zip(*points, strict=True)
        return cls(tuple(map(float, x)), tuple(map(float, y)), style, name)


@dataclass(frozen=True)
class Label:
    words: Words
    at: Point
    offset: Point = (0, 0)  # in points
    size: float = SMALL["fontsize"]
    colour: str = INK
    is_backed: bool = False  # by a tint, so that the line under it is not taken for a minus sign


@dataclass(frozen=True)
class Chart:
    """The size is that of the plot, in inches. Without axes, places are in inches too."""

    size: tuple[float, float]
    axes: tuple[Axis, Axis] | None
    strokes: tuple[Stroke, ...]
    labels: tuple[Label, ...] = ()
    has_grid: bool = True

    def render(self, suffix: str) -> bytes:
        with own_settings():
            return saved(_Drawing(self).canvas, suffix)


class _Drawing:
    """Places on the canvas are in inches from the plot's lower left corner."""

    def __init__(self, chart: Chart) -> None:
        from matplotlib.figure import Figure
        from matplotlib.transforms import Affine2D, Bbox, BboxTransform, TransformedBbox

        self.width, self.height = chart.size
        named = [stroke for stroke in chart.strokes if stroke.name]
        self.ticks = [_ticks(axis) for axis in chart.axes or ()]
        left = bottom = right = top = 0.04
        if chart.axes:
            numbers = max(len(number(value)) for value in self.ticks[1][2])
            left, bottom, right, top = 0.42 + 0.065 * numbers, 0.48, 0.2, 0.16
        if named:
            widest = max(_outline(each.name)[1] for each in named if each.name) * 9 * _POINT
            right = 3 * _GAP + _KEY_LINE + widest + 0.04
        self.canvas = Figure((left + self.width + right, bottom + self.height + top))
        self.inches = Affine2D().translate(left, bottom) + self.canvas.dpi_scale_trans
        frame = Bbox.from_bounds(0, 0, *chart.size)
        self.data = self.inches
        if chart.axes:
            (x0, x1, _), (y0, y1, _) = self.ticks
            self.data = BboxTransform(Bbox.from_extents(x0, y0, x1, y1), frame) + self.inches
            self._frame(chart.axes, chart.has_grid, left)
        clip = {"clip_box": TransformedBbox(frame.padded(0.01), self.inches)}
        for stroke in chart.strokes:
            self._line(stroke.x, stroke.y, self.data, clip | dict(stroke.style))
        for label in chart.labels:
            x, y = (self.data - self.inches).transform(label.at)
            x, y = x + _POINT * label.offset[0], y + _POINT * label.offset[1]
            hold = (1 - float(np.sign(label.offset[0]))) / 2, 0.5
            self._words(label.words, (x, y), label.size, hold, 0, label.colour, label.is_backed)
        self._legend(named)

    def _frame(self, axes: tuple[Axis, Axis], has_grid: bool, left: float) -> None:
        (x0, x1, xs), (y0, y1, ys) = self.ticks
        across = [self.width * (x - x0) / (x1 - x0) for x in xs]
        up = [self.height * (y - y0) / (y1 - y0) for y in ys]

        whole = self.width, self.height
        if has_grid:
            self._rules(across, up, whole, FAINT)
            zero_across = [at for at, x in zip(across, xs, strict=True) if not x]
            zero_up = [at for at, y in zip(up, ys, strict=True) if not y]
            self._rules(zero_across, zero_up, whole, _THROUGH_ZERO)
        self._rules([0], [0], whole, GREY)
        self._rules(across, up, (-_TICK, -_TICK), GREY)
        for at, value in zip(across, xs, strict=True):
            self._words(_figure(value), (at, -0.15))
        for at, value in zip(up, ys, strict=True):
            self._words(_figure(value), (-0.09, at), hold=(1, 0.5))
        size = FONT["fontsize"]
        self._words(axes[0].name, (self.width / 2, -0.35), size)
        self._words(axes[1].name, (0.16 - left, self.height / 2), size, turn=90)

    def _rules(self, across: list[float], up: list[float], ends: Point, colour: str) -> None:
        """From each of those places on an axis, at a right angle to it."""
        lines = [((x, 0), (x, ends[1])) for x in across] + [((0, y), (ends[0], y)) for y in up]
        points = [point for line in lines for point in (*line, (nan, nan))]
        style = {"color": colour, "linewidth": 0.6, "zorder": 1}
        self._line([x for x, _ in points], [y for _, y in points], self.inches, style)

    def _legend(self, strokes: list[Stroke]) -> None:
        start = self.width + 2 * _GAP
        for row, stroke in enumerate(strokes):
            y = self.height / 2 + _KEY_ROW * ((len(strokes) - 1) / 2 - row)
            x = [start + _KEY_LINE / 2] if "marker" in stroke.style else [start, start + _KEY_LINE]
            self._line(x, [y] * len(x), self.inches, stroke.style)
            assert stroke.name
            self._words(stroke.name, (start + _KEY_LINE + _GAP, y), hold=(0, 0.5))

    def _line(self, x: Any, y: Any, transform: Any, style: Mapping[str, Any]) -> None:
        from matplotlib.lines import Line2D

        self.canvas.add_artist(Line2D(x, y, transform=transform, **style))

    def _words(
        self,
        words: Words,
        at: Point,
        size: float = 9,
        hold: Point = (0.5, 0.5),
        turn: float = 0,
        colour: str = INK,
        is_backed: bool = False,
    ) -> None:
        """`hold` is the spot of theirs that is put there, in shares of their width and height."""
        from matplotlib.patches import PathPatch, Rectangle
        from matplotlib.transforms import Affine2D

        if not words.plain:
            return
        outline, width = _outline(words)
        height = _DIGIT_HEIGHT
        placed = Affine2D().translate(-hold[0] * width, -hold[1] * height).scale(size * _POINT)
        common: dict[str, Any] = {
            "transform": placed.rotate_deg(turn).translate(*at) + self.inches,
            "linewidth": 0,
            "zorder": 6,
        }
        if is_backed:
            self.canvas.add_artist(
                Rectangle((-0.25, -0.22), width + 0.5, height + 0.44, color=_TINT, **common)
            )
        self.canvas.add_artist(PathPatch(outline, color=colour, **common))


def _figure(value: float) -> Words:
    return Words(number(value), number(value))


@lru_cache(maxsize=256)
def _ticks(axis: Axis) -> tuple[float, float, list[float]]:
    """Its ends, and the round numbers between them."""
    low, high = axis.low, axis.high
    if axis.is_widened and high - low < 1e-7 * abs(high):
        high = low = round(high, 9)
    values = ticks(low, high, most=8)
    if axis.is_widened:  # and a little more, so that no curve lies on the frame
        margin = 0.03 * (values[-1] - values[0])
        low, high = values[0] - margin, values[-1] + margin
    slack = 1e-9 * (high - low)
    inside = (value for value in values if low - slack <= value <= high + slack)
    return low, high, [value if abs(value) > slack else 0 for value in inside]


@lru_cache(maxsize=1024)
def _outline(words: Words) -> tuple[Any, float]:
    """The shapes of its letters at a size of 1, and its width. Papers share most of their words."""
    from matplotlib.font_manager import FontProperties
    from matplotlib.path import Path
    from matplotlib.textpath import text_to_path

    def outlined(text: str, is_math: bool) -> tuple[Any, float]:
        family = as_typed(text.split("$")[:: 1 + is_math])["fontfamily"]
        font = FontProperties(family=family, size=1, math_fontfamily="cm")
        vertices, codes = text_to_path.get_text_path(font, text, is_math)
        width, _, _ = text_to_path.get_text_width_height_descent(text, font, is_math)
        return Path(np.divide(vertices, text_to_path.FONT_SCALE), codes), width

    spelt = re.sub(r"\\([a-zA-Z]+|_)", lambda name: _SPELLINGS.get(name[0], name[0]), words.typeset)
    with suppress(ValueError):  # matplotlib sets only a part of LaTeX
        if (found := outlined(spelt, "$" in words.typeset))[1] <= _WIDEST_WORDS:
            return found
    return outlined(words.plain, False)
