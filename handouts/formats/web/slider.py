"""Everything that the threshold slider shows, computed here so that the script only copies it."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction

from derivations.engine.decimals import decimal_text

from ...document import OperatingPoint


def positions(sweep: Sequence[OperatingPoint], decimals: int) -> list[dict[str, str]]:
    """One entry for each position of the slider, from the lowest threshold up."""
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
            # The plot is 200 units square, and its y runs downwards.
            "x": f"{200 * point.fp / max(point.fp + point.tn, 1):.1f}",
            "y": f"{200 * point.fn / max(point.tp + point.fn, 1):.1f}",
        }
        for point in reversed(sweep)
    ]


def _share(part: int, rest: int, decimals: int) -> str:
    return decimal_text(Fraction(part, part + rest) if part + rest else None, decimals)
