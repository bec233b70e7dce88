"""All that the threshold slider shows. The page's script only copies it."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise

from derivations.engine import decimal_text

from ...document import Histogram, OperatingPoint, Picture

# The plots in `html/slider.html`, whose y runs downwards.
_WIDTH, _CURVE_HEIGHT, _HISTOGRAM_HEIGHT = 200, 200, 120


def positions(picture: Picture, decimals: int) -> list[dict[str, str]]:
    """From the lowest threshold up."""
    return [
        {
            "threshold": point.threshold,
            "tp": str(point.tp),
            "fp": str(point.fp),
            "fn": str(point.fn),
            "tn": str(point.tn),
            "tpr": _share(point.tp, point.fn, decimals),
            "fpr": _share(point.fp, point.tn, decimals),
            "precision": _share(point.tp, point.fp, decimals),
            "x": f"{_WIDTH * point.fp / max(point.fp + point.tn, 1):.1f}",
            "y": f"{_CURVE_HEIGHT * point.fn / max(point.tp + point.fn, 1):.1f}",
        }
        | (_line(point, picture.histogram) if picture.histogram else {})
        for point in reversed(picture.sweep)
    ]


def _share(part: int, rest: int, decimals: int) -> str:
    return decimal_text(Fraction(part, part + rest) if part + rest else None, decimals)


def _line(point: OperatingPoint, histogram: Histogram) -> dict[str, str]:
    """The room on each side of the threshold's line."""
    left = _across(float(point.threshold.replace("∞", "inf").replace("−", "-")), histogram)
    return {"left": f"{left:.1f}", "right": f"{_WIDTH - left:.1f}"}


def _across(score: float, histogram: Histogram) -> float:
    low, high = histogram.ticks[0], histogram.ticks[-1]
    return _WIDTH * min(max((score - low) / (high - low), 0), 1)


@dataclass(frozen=True)
class Cases:
    """Those that a threshold is the highest to flag."""

    position: int
    score: str
    positives: int
    negatives: int


def cases(picture: Picture) -> list[Cases]:
    """From the highest score down."""
    rows = (
        Cases(len(picture.sweep) - 1 - row, at.threshold, at.tp - above.tp, at.fp - above.fp)
        for row, (above, at) in enumerate(pairwise(picture.sweep), 1)
    )
    return [row for row in rows if row.positives or row.negatives]


@dataclass(frozen=True)
class Bars:
    """A histogram as the outline of each class, and the places of its axes' numbers."""

    positives: str
    negatives: str
    ticks: list[tuple[str, str]]
    tallest: int


def bars(histogram: Histogram) -> Bars:
    tallest = max(1, *histogram.positives, *histogram.negatives)
    edges = [f"{_across(edge, histogram):.1f}" for edge in histogram.edges]
    positives, negatives = (
        f"M{edges[0]} {_HISTOGRAM_HEIGHT}"
        + "".join(
            f"V{_HISTOGRAM_HEIGHT * (1 - count / tallest):.1f}H{edge}"
            for count, edge in zip(counts, edges[1:], strict=True)
        )
        + f"V{_HISTOGRAM_HEIGHT}"
        for counts in (histogram.positives, histogram.negatives)
    )
    named = [(f"{tick:g}".replace("-", "−"), tick) for tick in histogram.ticks]
    if any(len(name) > 4 for name, _ in named):  # more would run together
        named = [named[0], named[-1]]
    ticks = [(name, f"{_across(tick, histogram):.1f}") for name, tick in named]
    return Bars(positives, negatives, ticks, tallest)
