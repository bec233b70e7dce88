"""The points to draw of a function: closer where it bends, and parted where it breaks."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from derivations.scores import Floats

Function = Callable[..., Floats]

_SAMPLES, _ROUNDS, _MAX_POINTS = 240, 14, 20_000  # each round cuts a segment in four
_BEND = 1e-3  # that shows, as a share of the height
_GAP = 5e-3  # that makes a jump
# Shares of the width. A side that still moves between the first two has no limit.
_NEAREST, _NEAR, _BESIDE_A_POLE = 1e-9, 1e-6, 0.04
_GRID, _LEVELS = 81, 9


@dataclass(frozen=True)
class Jump:
    at: float
    limits: tuple[float, ...]  # from the left and from the right


@dataclass(frozen=True)
class Trace:
    x: Floats
    y: Floats  # nan where the curve is parted
    poles: list[float]
    jumps: list[Jump]

    def rises_at(self, x: float) -> bool:
        before, after = np.interp(x + np.ptp(self.x) * np.array([-0.02, 0.02]), self.x, self.y)
        return bool(after > before)

    @property
    def heights(self) -> Floats:
        """The values that the axis should reach, which those beside a pole are not."""
        distances = abs(self.x[:, None] - self.poles).min(axis=1, initial=np.inf)
        is_shown = np.isfinite(self.y) & (distances > _BESIDE_A_POLE * np.ptp(self.x))
        return self.y[is_shown if is_shown.any() else np.isfinite(self.y)]


def trace(function: Function, low: float, high: float) -> Trace | None:
    """None if the function has no value there."""

    def values(x: Floats) -> Floats:
        y = np.asarray(function(x), float)
        return np.where(abs(y) < 1e300, y, np.nan)

    x = np.linspace(low, high, _SAMPLES + 1)
    if np.isnan(y := values(x)).all():
        return None
    bottom, middle, top = np.nanpercentile(y, [5, 50, 95])
    height = top - bottom or np.nanmax(y) - np.nanmin(y) or 1.0
    height = max(height, 1e-9 * abs(middle))  # below which a constant's rounding errors lie
    for _ in range(_ROUNDS):
        # On this scale a pole needs a few new points in each round, and not ever more.
        rough = _rough(x, np.arcsinh((y - middle) / height))
        if not rough.size or x.size > _MAX_POINTS:
            return Trace(x, y, [], [])
        new = (x[rough, None] + np.diff(x)[rough, None] * [0.25, 0.5, 0.75]).ravel()
        x, order = np.unique(np.concatenate([x, new]), return_index=True)
        y = np.concatenate([y, values(new)])[order]
    width, poles, jumps = high - low, [], []
    sharpest = np.sort(new)
    for group in np.split(sharpest, np.flatnonzero(np.diff(sharpest) > _NEAR * width) + 1):
        at = _break_in(group, x, y, width)
        sides = [side for side, end in ((-1, low), (1, high)) if side * (end - at) > _NEAR * width]
        nearest, near = (values(at + np.multiply(sides, d * width)) for d in (_NEAREST, _NEAR))
        if (abs(nearest - near) > 10 * _GAP * height).any() and (
            abs(nearest - middle) > height
        ).any():
            poles.append(at)
        elif np.ptp(nearest) > _GAP * height:
            jumps.append(Jump(at, tuple(map(float, nearest))))
        else:  # a kink, a hole, or an end of the domain
            continue
        y[abs(x - at) < _NEAREST * width] = np.nan
    return Trace(x, y, poles, jumps)


def _rough(x: Floats, y: Floats) -> np.ndarray:
    """The segments beside a point that is off its neighbours' chord, or that reach no value."""
    share = (x[1:-1] - x[:-2]) / (x[2:] - x[:-2])
    is_bent = abs(y[:-2] + share * (y[2:] - y[:-2]) - y[1:-1]) > _BEND
    is_rough = np.diff(np.isnan(y))
    is_rough[:-1] |= is_bent
    is_rough[1:] |= is_bent
    return np.flatnonzero(is_rough)


def _break_in(group: Floats, x: Floats, y: Floats, width: float) -> float:
    """Where the values change fastest, as a short decimal if that is as good."""
    first, last = np.searchsorted(x, [group[0], group[-1]])
    near = slice(max(first - 1, 0), last + 2)
    changes = abs(np.diff(y[near]))
    at = float(
        x[near][np.argmax(np.where(np.diff(np.isnan(y[near])), np.inf, np.nan_to_num(changes)))]
    )
    short = round(at, 6 - int(np.log10(width))) + 0.0
    return short if abs(short - at) < _NEAREST * width / 2 else at


def level_lines(
    function: Function,
    across: tuple[float, float],
    up: tuple[float, float],
    level: float | None = None,
) -> Floats:
    """Points where a function of two has that level, or with none its evenly spaced contours."""
    from contourpy import contour_generator

    x, y = np.meshgrid(np.linspace(*across, _GRID), np.linspace(*up, _GRID))
    z = np.ma.masked_invalid(function(x, y))
    if not z.count():
        return np.empty((0, 2))
    # The area inside a contour grows as the square of its size.
    shares = np.linspace(0, 1, _LEVELS + 2)[1:-1] ** 2
    levels = [level] if level is not None else np.unique(np.quantile(z.compressed(), shares))
    lines: Any = contour_generator(x, y, z, line_type="ChunkCombinedNan").multi_lines(levels)
    parted = [part for ([line],) in lines if line is not None for part in (line, [[np.nan] * 2])]
    return np.concatenate([np.empty((0, 2)), *parted])
